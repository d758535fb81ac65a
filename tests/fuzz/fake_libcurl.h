#pragma once

// Stands in for libcurl and Kerberos, so that the real clients run with no socket.

#include <string_view>

namespace tezlens::test {

/// The next requests get these replies, whatever they ask. Form feeds stand between them. Each is a
/// line with its status, lines of headers, an empty line and a body. One whose first line ends in
/// '!' breaks off after its body. When none is left, the server is not trusted, which is final.
void AnswerWith(std::string_view replies);

}  // namespace tezlens::test

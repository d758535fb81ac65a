#pragma once

#include <string_view>

namespace tezlens {

/// The size of the first line of `text`, with the following lines that are part of its error:
/// exceptions, their frames, YARN's account of a container, and the lines between those.
size_t StackTraceSize(std::string_view text);

}  // namespace tezlens

#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

namespace tezlens {

/// Prints `text` through Printable. It keeps the line breaks, and adds more between words.
void PrintWrapped(std::ostream& out, const std::string& text, std::string_view indent);

}  // namespace tezlens

#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

namespace tezlens {

/// Prints `text` through Printable. It keeps the line breaks, and adds more between words.
void PrintWrapped(std::ostream& out, const std::string& text, std::string_view indent);

/// Wraps the first line alone. The others are statements and commands, and stay whole to be pasted.
void PrintAdvice(std::ostream& out, const std::string& advice, std::string_view indent);

}  // namespace tezlens

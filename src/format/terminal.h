#pragma once

#include <string>
#include <string_view>

#include "parsers/error.h"

namespace tezlens {

/// Makes outside text safe to print on one line: control characters become visible escapes, line
/// breaks and tabs become spaces, and invalid UTF-8 is replaced.
std::string Printable(std::string_view text);

/// Printable, with runs of white space folded and at most `width` characters.
std::string Abridged(std::string_view text, size_t width);

/// The number of characters in valid UTF-8, not counting colour codes.
size_t DisplayWidth(std::string_view text);

enum class Style { kBold, kDim, kGood, kWarning, kBad };

/// Colours `text` if stdout is a terminal and NO_COLOR is unset.
std::string Styled(std::string_view text, Style style);

/// Both write to stderr, and pass their text through Printable.
void PrintError(const Error& error);
void PrintNote(std::string_view note);

}  // namespace tezlens

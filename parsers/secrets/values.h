#pragma once

// Where a value starts and ends. All results are views into the text that was given.

#include <optional>
#include <string_view>
#include <vector>

namespace tezlens {

/// The parts of one text that are to be replaced.
using Secrets = std::vector<std::string_view>;

struct Quoted {
  std::string_view value;  ///< Between the quotes; to the end of the text if none closes it.
  size_t size = 0;         ///< With the quotes.
};

/// The string that `text` starts with. Its quotes may be escaped, to any depth, by the strings
/// around it: \", \\\", '' or &quot;.
std::optional<Quoted> QuotedAt(std::string_view text);

/// The unquoted value that `text` starts with. It ends before a blank, the next `name=` of a list,
/// or the punctuation that closes what it stands in. `with_blanks` makes it run on over blanks.
std::string_view BareValueAt(std::string_view text, bool with_blanks = false);

/// The items of the list in parentheses that `text` starts with, trimmed.
std::vector<std::string_view> ArgumentsAt(std::string_view text);

}  // namespace tezlens

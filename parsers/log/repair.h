#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

class Scanner;

/// Larger blocks hold one huge record, and are read as they stand.
constexpr size_t kMaxRepairBytes = 8 << 20;

/// Where a text's lines were broken.
struct Margin {
  size_t width = 0;  ///< 0 if they were not, or it is not known.
  bool inside_words = false;
};

struct RepairedText {
  std::string text;
  std::vector<int32_t> lines;  ///< For each line of `text`, the line of the original it starts in.
  std::vector<int32_t> unreadable;  ///< Lines of the original that were left out.
  bool held_export = false;         ///< Rows of an export were left out.

  static RepairedText WithRoomFor(std::string_view text) {
    RepairedText empty;
    empty.text.reserve(text.size() + 1);
    return empty;
  }
  /// `line` must hold no line break.
  void Add(std::string_view line, int32_t original) {
    text.append(line) += '\n';
    lines.push_back(original);
  }
  /// Adds a line as the lines that it was made of.
  void AddParts(std::string_view line, int32_t original);
};

/// A quick look at whether RepairText would change the block. Of a large block it sees a sample.
bool LooksPasted(std::string_view block);

/// Undoes what terminals, editors, tickets and search tools do to a log: CRLF, colour codes,
/// no-break spaces, prefixes or JSON of their own, lost line breaks and wrapping. A clean log is
/// unchanged. `margin` is that of the text before the block.
RepairedText RepairText(std::string_view block, Scanner& scanner, Margin margin = {});

}  // namespace tezlens

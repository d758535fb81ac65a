#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

class Scanner;

/// Larger blocks hold one huge record, and are read as they stand.
constexpr size_t kMaxRepairBytes = 8 << 20;

struct RepairedText {
  std::string text;
  std::vector<int32_t> lines;  ///< For each line of `text`, the line of the original it starts in.
  std::vector<int32_t> unreadable;  ///< Lines of the original that were left out.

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
};

/// A quick look at whether RepairText would change the block. Of a large block it sees a sample.
bool LooksPasted(std::string_view block);

/// Undoes what terminals, editors, tickets and search tools do to a log: CRLF, colour codes,
/// no-break spaces, prefixes or JSON of their own, lost line breaks and wrapping. A clean log is
/// unchanged.
RepairedText RepairText(std::string_view block, Scanner& scanner);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

class MessageMatcher;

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

}  // namespace tezlens

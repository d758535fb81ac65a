#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "parsers/input/input.h"

namespace tezlens {

/// Reads one decoded file by lines or by bytes. A view lasts until the next call.
class TextReader {
 public:
  explicit TextReader(Member member) : member_(std::move(member)) {}

  /// The next line without its ending, or nothing at the end.
  std::optional<std::string_view> NextLine();
  /// All that is buffered: at least `size` bytes, unless the file ends first.
  std::string_view Ahead(size_t size);
  void Skip(size_t size) { start_ += size; }

  const std::string& name() const { return member_.name; }
  /// "FILE:LINE" of the last line returned.
  std::string position() const { return name() + ":" + std::to_string(line_); }

 private:
  Member member_;
  std::string buffer_;
  size_t start_ = 0;
  int64_t line_ = 0;
  bool ended_ = false;
};

/// Calls `read` for the file at `path` ("-" is stdin), or for each file packed inside it.
void ForEachText(const std::string& path, const std::function<void(TextReader&)>& read);

/// The lines of a saved file that were not understood.
struct UnreadLines {
  int64_t count = 0;
  std::string first;  ///< Its position and start.

  void Add(const TextReader& reader, std::string_view line);
};

std::string_view WithoutLeadingBlanks(std::string_view text);
std::string_view WithoutTrailingBlanks(std::string_view text);

}  // namespace tezlens

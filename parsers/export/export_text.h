#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "parsers/export/row.h"
#include "parsers/flaw.h"
#include "parsers/text.h"

namespace tezlens {

/// The text of an export, taken from the front, with its lines counted.
class ExportText {
 public:
  /// As Stream::Read.
  using Read = std::function<size_t(char*, size_t)>;

  /// `read` gives what follows `head`.
  explicit ExportText(std::string_view head, Read read = nullptr)
      : ahead_(head), read_(std::move(read)) {}

  std::string_view ahead() const { return ahead_; }
  /// The line that `ahead` starts in, from 0.
  int64_t line() const { return line_; }

  /// The key that an earlier JSON value held the log's text under, if it is of no known name.
  std::string& text_key() { return text_key_; }

  /// Makes `ahead` longer. False at the end. Throws Flaw if it already holds more than a row
  /// may.
  bool More() {
    if (!read_) return false;
    if (ahead_.size() > kMaxRowBytes) throw TooLong();
    std::string longer(ahead_);
    const size_t kept = longer.size();
    longer.resize(kept + std::max<size_t>(kept, 64 << 10));
    longer.resize(kept + read_(longer.data() + kept, longer.size() - kept));
    buffer_ = std::move(longer);
    ahead_ = buffer_;
    if (ahead_.size() == kept) read_ = nullptr;
    return ahead_.size() > kept;
  }

  void Skip(size_t size) {
    line_ += std::count(ahead_.begin(), ahead_.begin() + size, '\n');
    ahead_.remove_prefix(size);
  }

  /// Takes the rest of this line. Call only if AtEnd is false.
  ExportRow TakeLine() {
    while (!Contains(ahead_, "\n") && More()) {
    }
    ExportRow row{.text = std::string(ahead_.substr(0, ahead_.find('\n'))), .line = line_};
    Skip(std::min(row.text.size() + 1, ahead_.size()));
    return row;
  }

  bool AtEnd() { return ahead_.empty() && !More(); }

  Flaw TooLong() const {
    return {"the row at line " + std::to_string(line_ + 1) +
                " has over 8 MiB, or a quote that is never closed; those before it were read",
            "export it again, or give the log itself"};
  }

 private:
  std::string buffer_;
  std::string_view ahead_;
  Read read_;
  std::string text_key_;
  int64_t line_ = 0;
};

}  // namespace tezlens

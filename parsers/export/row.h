#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace tezlens {

/// A longer row, string or line of an export is refused.
constexpr size_t kMaxRowBytes = 8 << 20;

/// One line or record of a log, as a shipper or a search service holds it.
struct ExportRow {
  std::string text;
  int64_t line = 0;          ///< Where `text` starts in the export, from 0.
  bool spans_lines = false;  ///< Its line breaks are the export's own, and not escaped.
  bool partial = false;      ///< The next row is the rest of its line.
  std::string source;        ///< The file or stream that it was read from.
  std::string host;
  std::string stamp;  ///< The export's own time for it.
};

using RowVisitor = std::function<void(ExportRow&&)>;

/// What a column or a key holds.
/// An "event" is the text only where nothing else is: beside a message, it names a kind of event.
enum class Role : uint8_t { kOther, kText, kEvent, kStamp, kThread, kPath, kStream, kHost };

/// `name` is a column's, or a path of keys joined by dots.
Role RoleOf(std::string_view name);

/// The names of the keys that may hold a log's text, as alternatives for a regex.
std::string TextKeys();

/// Gathers a row from its columns or keys.
class RowFields {
 public:
  void Set(Role role, std::string_view value, int64_t line);
  /// Nothing if no field held the log's text.
  std::optional<ExportRow> Take();

 private:
  ExportRow row_;
  std::string thread_;
  bool has_text_ = false;
  bool text_is_event_ = false;
};

}  // namespace tezlens

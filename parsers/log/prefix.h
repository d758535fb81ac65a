#pragma once

#include <cstdint>
#include <string_view>

#include "parsers/event/event.h"

namespace tezlens {

/// The families of line layout, by how a line starts.
enum class Layout : uint8_t {
  kBare,      ///< The message alone.
  kTimeless,  ///< No date: Beeline, or lines trimmed by hand.
  kElapsed,   ///< Milliseconds since the program started.
  kShortDate,
  kIsoDate,
  kRfc5424,
};

/// What stands before a message.
struct Prefix {
  Layout layout = Layout::kBare;
  int64_t time = kNoTime;
  std::string_view thread;
  std::string_view query_id;  ///< Only RFC 5424 lines have it.
};

/// Starts a line that RepairText made of the file name in grep's prefix.
constexpr std::string_view kGrepFileMark = "\002grep file:";

/// What `yarn logs` prints after each file.
constexpr std::string_view kEndOfFileMark = "End of LogType:";

/// A line that RepairText puts where a record's further lines end.
constexpr std::string_view kEndOfRecord = "INFO";

/// The layout of the line that `text` starts with.
Layout LayoutOf(std::string_view text);

/// Reads the text between the start of a line and its message.
Prefix ParsePrefix(std::string_view text, bool with_thread = true);

/// True if `text` ends as a prefix does, so that a message may start after it.
bool EndsPrefix(std::string_view text);

/// True if a line that starts with `text` cannot continue the record before it.
bool StartsRecord(std::string_view text);

/// True if `text` starts with a date, a time and a level, as no other text does.
bool StartsDatedRecord(std::string_view text);
/// Where the first such start is in `line`, or npos.
size_t FindDatedRecord(std::string_view line);

/// True for the first line of a record that ends in a query's text.
bool QuotesQuery(std::string_view line);

/// A quick look for a time of day in `text`, from its first colon on.
bool HoldsTime(std::string_view text);

/// The offset of the first record that starts inside `line` because a line break was lost, or npos.
size_t FindGluedRecord(std::string_view line);

}  // namespace tezlens

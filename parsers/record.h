#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/fields.h"
#include "parsers/kind.h"
#include "parsers/tez_id.h"

namespace tezlens {

/// Raise it when the same bytes would give other records, so that known files are read again.
constexpr int kParserVersion = 3;

constexpr int64_t kNoTime = -1;

/// The kind of source, the most trusted first. The numbers are stored.
enum class Origin : uint8_t { kAmLog, kHistory, kTaskLog, kClient };

/// One parsed message. Its text belongs to the batch or blob that it came from.
struct Record {
  Kind kind = Kind::kIgnored;
  Origin origin = Origin::kAmLog;
  /// It runs up to the end of its input, so a longer copy of the input may hold more of it.
  bool open = false;
  /// An earlier release stored it, with `***` for what may be more than a secret. Reading its line
  /// again replaces it.
  bool redacted_earlier = false;
  int64_t time = kNoTime;  ///< The line's clock, in milliseconds since 1970 as if it were UTC.
  int64_t line = 0;        ///< From 0, within its block; once stored, from 1 within its source.
  TezId id;
  std::string_view thread;
  Fields fields;
};

/// The records of one block of text, in order.
class RecordBatch {
 public:
  /// Copies the record's thread and fields.
  void Add(const Record& record);
  /// Forgets the records from `size` on.
  void Truncate(size_t size) { records_.resize(size); }

  std::vector<Record>& records() { return records_; }
  const std::vector<Record>& records() const { return records_; }
  size_t memory() const { return memory_ + records_.capacity() * sizeof(Record); }

 private:
  std::string_view Keep(std::string_view text);

  std::vector<Record> records_;
  std::vector<std::unique_ptr<char[]>> chunks_;
  char* free_ = nullptr;
  size_t free_size_ = 0;
  size_t memory_ = 0;
};

}  // namespace tezlens

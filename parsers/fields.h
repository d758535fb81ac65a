#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parsers/varint.h"

namespace tezlens {

/// The values that a record can hold. As with Kind, the numbers are stored, and the range is the
/// type. A value outside its type is refused, so later arithmetic can rely on it.
enum class Field : uint8_t {
  // Java ints; booleans are 0 and 1.
  kTasks = 1,
  kPrevious,
  kMemoryMb,
  kHeadroomMb,
  kSlots,
  kSplits,
  kFiles,
  kDirectories,
  kBucket,
  kEstimate,
  kDesired,
  kRequested,
  kProposed,
  kLocations,
  kPerLocation,
  kInGroup,
  kGroups,
  kMinTasks,
  kSink,
  kSourceIndex,
  kFailedAttempts,
  kLocalhost,
  kByLength,
  kByCount,
  kNodeLocal,
  kEnabled,
  kTaskAttempt,

  // Longs, not negative.
  kLength = 64,
  kTotalLength,
  kMinSize,
  kMaxSize,
  kBytes,
  kTargetBytes,
  kBytesRead,
  kSplitBytes,
  kRecordsProcessed,  ///< Only in databases of earlier releases. It is no count of rows.
  kOutputBytes,
  kShuffleBytes,
  kCpuMs,
  kGcMs,
  kTableRows,
  kRecordsRead,
  kDurationMs,

  // Epoch milliseconds, from 1970 to 9999. Tez's 0 for "never" is outside.
  kInitRequestedAt = 96,
  kInitedAt,
  kScheduledAt,
  kStartedAt,
  kFinishedAt,

  // Text.
  kVertex = 128,
  kInput,
  kClass,
  kWaves,
  kState,
  kSource,
  kVersion,
  kQueryId,
  kUser,
  kQueue,
  kKey,
  kValue,

  // Free text, which may hold secrets.
  kName = 192,
  kSql,
  kDiagnostics,
  kPath,
  kFilter,
};

constexpr bool IsText(Field field) { return field >= Field::kVertex; }

/// The field that a regex group of this name fills: "memory_mb" for kMemoryMb.
std::optional<Field> FieldNamed(std::string_view name);

/// A record's values, packed. A view of bytes that something else owns.
class Fields {
 public:
  Fields() = default;
  explicit Fields(std::string_view packed) : packed_(packed) {}

  std::optional<int64_t> Number(Field field) const {
    std::string_view value = Find(field);
    if (value.empty()) return std::nullopt;
    return TakeNumber(value);
  }
  /// Empty if absent.
  std::string_view Text(Field field) const;
  /// The bits of all fields that are there. Several fields share a bit.
  uint64_t Presence() const;
  static constexpr uint64_t Bit(Field field) {
    return uint64_t{1} << (static_cast<unsigned>(field) * 5 / 4 % 64);
  }
  std::string_view packed() const { return packed_; }

 private:
  /// The packed bytes from the field's value on, or nothing.
  std::string_view Find(Field field) const;

  std::string_view packed_;
};

class FieldWriter {
 public:
  /// False, with nothing written, for a value outside the field's type.
  bool Set(Field field, int64_t number);
  /// Text is trimmed and made valid UTF-8, and secrets and stack frames are taken out. For a field
  /// that is not text, `text` is read as a number or a boolean; for kDurationMs, as seconds.
  bool Set(Field field, std::string_view text);
  void Clear() { size_ = 0; }
  Fields fields() const { return Fields({packed_.data(), size_}); }

 private:
  /// Starts a field, and returns where a value of up to `bytes` can go.
  char* Open(Field field, size_t bytes);
  void SetText(Field field, std::string_view text);

  std::string packed_;  ///< With room to spare after `size_`.
  size_t size_ = 0;
};

}  // namespace tezlens

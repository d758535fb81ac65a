#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "parsers/varint.h"

namespace tezlens {

/// The values that an event can hold. As with EventKind, the numbers are stored, and the range is
/// the type. A value outside its type is refused, so later arithmetic can rely on it.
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
  kExitStatus,

  // Longs, not negative.
  kLength = 64,
  kTotalLength,
  kMinSize,
  kMaxSize,
  kBytes,
  kTargetBytes,
  kBytesRead,
  kSplitBytes,
  kOutputBytes = 73,
  kShuffleBytes,
  kCpuMs,
  kGcMs,
  kTableRows,
  kRecordsRead,
  kDurationMs,
  kCounterNames,  ///< The id of a PairList.

  // Epoch milliseconds, from 1970 to 9999. Tez's 0 for "never" is outside.
  kInitRequestedAt = 96,
  kInitedAt,
  kScheduledAt,
  kStartedAt,
  kFinishedAt,
  kSubmittedAt,
  kAllocatedAt,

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
  kCounterValues,  ///< A JSON array, in the order of kCounterNames.
  kSettings,       ///< A JSON array of the ids of PairLists.
  kContainer,
  kHost,
  kTerminationCause,
  kMovement,
  kCausedBy,    ///< An attempt's id.
  kDataEvents,  ///< For each, its time, the id of the attempt that sent it if any, and a space.

  // Free text, which may hold secrets.
  kName = 192,
  kSql,
  kDiagnostics,
  kPath,
  kFilter,
};

/// What a regex group or a sample calls each field.
inline constexpr std::pair<std::string_view, Field> kFieldNames[] = {
    {"tasks", Field::kTasks},
    {"previous", Field::kPrevious},
    {"memory_mb", Field::kMemoryMb},
    {"headroom_mb", Field::kHeadroomMb},
    {"slots", Field::kSlots},
    {"splits", Field::kSplits},
    {"files", Field::kFiles},
    {"directories", Field::kDirectories},
    {"bucket", Field::kBucket},
    {"estimate", Field::kEstimate},
    {"desired", Field::kDesired},
    {"requested", Field::kRequested},
    {"proposed", Field::kProposed},
    {"locations", Field::kLocations},
    {"per_location", Field::kPerLocation},
    {"in_group", Field::kInGroup},
    {"groups", Field::kGroups},
    {"min_tasks", Field::kMinTasks},
    {"sink", Field::kSink},
    {"source_index", Field::kSourceIndex},
    {"failed_attempts", Field::kFailedAttempts},
    {"localhost", Field::kLocalhost},
    {"by_length", Field::kByLength},
    {"by_count", Field::kByCount},
    {"node_local", Field::kNodeLocal},
    {"enabled", Field::kEnabled},
    {"task_attempt", Field::kTaskAttempt},
    {"length", Field::kLength},
    {"total_length", Field::kTotalLength},
    {"min_size", Field::kMinSize},
    {"max_size", Field::kMaxSize},
    {"bytes", Field::kBytes},
    {"target_bytes", Field::kTargetBytes},
    {"bytes_read", Field::kBytesRead},
    {"split_bytes", Field::kSplitBytes},
    {"output_bytes", Field::kOutputBytes},
    {"shuffle_bytes", Field::kShuffleBytes},
    {"cpu_ms", Field::kCpuMs},
    {"gc_ms", Field::kGcMs},
    {"table_rows", Field::kTableRows},
    {"records_read", Field::kRecordsRead},
    {"seconds", Field::kDurationMs},
    {"init_requested_at", Field::kInitRequestedAt},
    {"inited_at", Field::kInitedAt},
    {"scheduled_at", Field::kScheduledAt},
    {"started_at", Field::kStartedAt},
    {"finished_at", Field::kFinishedAt},
    {"vertex", Field::kVertex},
    {"input", Field::kInput},
    {"class", Field::kClass},
    {"waves", Field::kWaves},
    {"state", Field::kState},
    {"source", Field::kSource},
    {"version", Field::kVersion},
    {"query_id", Field::kQueryId},
    {"user", Field::kUser},
    {"queue", Field::kQueue},
    {"key", Field::kKey},
    {"value", Field::kValue},
    {"name", Field::kName},
    {"sql", Field::kSql},
    {"diagnostics", Field::kDiagnostics},
    {"path", Field::kPath},
    {"filter", Field::kFilter},
    {"exit_status", Field::kExitStatus},
    {"counter_names", Field::kCounterNames},
    {"counter_values", Field::kCounterValues},
    {"submitted_at", Field::kSubmittedAt},
    {"allocated_at", Field::kAllocatedAt},
    {"settings", Field::kSettings},
    {"container", Field::kContainer},
    {"host", Field::kHost},
    {"termination_cause", Field::kTerminationCause},
    {"movement", Field::kMovement},
    {"caused_by", Field::kCausedBy},
    {"data_events", Field::kDataEvents},
};

constexpr bool IsText(Field field) { return field >= Field::kVertex; }

constexpr int64_t kYear10000 = 253'402'300'800'000;

constexpr bool Fits(Field field, int64_t number) {
  if (field >= Field::kInitRequestedAt) return number > 0 && number < kYear10000;
  if (field >= Field::kLength) return number >= 0;
  return number == static_cast<int32_t>(number);
}

/// The field that a regex group of this name fills: "memory_mb" for kMemoryMb.
std::optional<Field> FieldNamed(std::string_view name);

/// An event's values, packed. A view of bytes that something else owns.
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
  std::string_view packed() const { return packed_; }

  /// The packed bytes from the field's value on, or nothing.
  std::string_view Find(Field field) const;

 private:
  std::string_view packed_;
};

/// Where each of an event's values starts, for a reader that asks for many, most of them absent.
class FieldIndex {
 public:
  FieldIndex() = default;
  explicit FieldIndex(Fields fields);

  /// As Fields::Find, given the fields that this was made of.
  std::string_view Find(Fields fields, Field field) const {
    const uint64_t wanted = kEveryByte * static_cast<uint8_t>(field);
    for (size_t first = 0; first < count_; first += sizeof wanted) {
      // The lowest byte that is zero gets its high bit set.
      const uint64_t other = Load<uint64_t>(&fields_[first]) ^ wanted;
      const uint64_t same = (other - kEveryByte) & ~other & kEveryByte * 0x80;
      if (same == 0) continue;
      const size_t start = starts_[first + std::countr_zero(same) / 8];
      return {fields.packed().data() + start, fields.packed().size() - start};
    }
    return whole_ ? std::string_view() : fields.Find(field);
  }

 private:
  static constexpr size_t kMost = 15;

  std::array<uint8_t, kMost + 1> fields_ = {};  ///< Two words.
  std::array<uint16_t, kMost> starts_ = {};
  uint8_t count_ = 0;
  bool whole_ = false;
};

/// `text` without the credentials that a field of this kind may hold.
std::string WithoutSecrets(Field field, std::string_view text);

class FieldWriter {
 public:
  /// False, with nothing written, for a value outside the field's type.
  bool Set(Field field, int64_t number) {
    if (!Fits(field, number)) return false;
    size_ = PutNumber(Open(field, kLongestNumber), number) - packed_.data();
    return true;
  }
  /// Text is trimmed and made valid UTF-8, and secrets and stack frames are taken out. For a field
  /// that is not text, `text` is read as a number or a boolean; for kDurationMs, as seconds.
  bool Set(Field field, std::string_view text);
  /// For text that a decoder has made itself.
  void SetVerbatim(Field field, std::string_view text);
  void Clear() { size_ = 0; }
  Fields fields() const { return Fields({packed_.data(), size_}); }

 private:
  /// Starts a field, and returns where a value of up to `bytes` can go.
  char* Open(Field field, size_t bytes) {
    constexpr size_t kUsual = 256;
    if (size_ + 1 + bytes > packed_.size()) packed_.resize(2 * size_ + bytes + kUsual);
    packed_[size_] = static_cast<char>(field);
    return &packed_[size_ + 1];
  }
  void SetText(Field field, std::string_view text);

  std::string packed_;  ///< With room to spare after `size_`.
  size_t size_ = 0;
};

}  // namespace tezlens

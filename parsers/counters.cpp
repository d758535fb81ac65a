#include "parsers/counters.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "parsers/places.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr std::pair<std::string_view, Field> kCounters[] = {
    {"INPUT_SPLIT_LENGTH_BYTES", Field::kSplitBytes},
    {"OUTPUT_BYTES", Field::kOutputBytes},
    {"SHUFFLE_BYTES", Field::kShuffleBytes},
    {"CPU_MILLISECONDS", Field::kCpuMs},
    {"GC_TIME_MILLIS", Field::kGcMs}};

constexpr std::string_view kRead = "BYTES_READ";

/// The last eight bytes of `name`, to be compared at once.
constexpr uint64_t EndOf(std::string_view name) {
  std::array<char, sizeof(uint64_t)> end = {};
  std::copy_n(name.end() - end.size(), end.size(), end.begin());
  return std::bit_cast<uint64_t>(end);
}

/// A quick look at the end of a counter's name, which rules out most.
inline bool MayBeKept(std::string_view name) {
  constexpr auto kSlotOf = [](uint64_t end) { return end * 0xFF51AFD7ED558CCD >> 58; };
  static constexpr auto kEnds = [&] {
    std::array<uint64_t, 64> ends = {};
    ends[kSlotOf(EndOf(kRead))] = EndOf(kRead);
    for (const auto& counter : kCounters) {
      uint64_t& slot = ends[kSlotOf(EndOf(counter.first))];
      if (slot != 0) throw std::logic_error("two counters share a slot: change the multiplier");
      slot = EndOf(counter.first);
    }
    return ends;
  }();
  return name.size() >= sizeof(uint64_t) && kEnds[kSlotOf(EndOf(name))] == EndOf(name);
}

void Accumulate(std::optional<int64_t>& sum, int64_t value) {
  if (sum.value_or(0) <= std::numeric_limits<int64_t>::max() - value) sum = sum.value_or(0) + value;
}

/// Adds each counter of a printed list, if the text up to its `=` is `wanted`.
template <typename Wanted, typename Counters>
void AddEach(std::string_view text, const Wanted& wanted, Counters& counters) {
  Places equal_signs(text, '=');
  for (size_t equals = 0; (equals = equal_signs.Next()) != kNpos;) {
    if (!wanted({text.data(), equals})) continue;
    const auto* comma = static_cast<const char*>(memrchr(text.data(), ',', equals));
    if (comma == nullptr) continue;
    std::string_view value = text.substr(equals + 1);
    counters.Add(Trimmed({comma + 1, text.data() + equals}), TakeInteger(value).value_or(-1));
  }
}

}  // namespace

void CounterSums::OpenGroup(std::string_view name) {
  // Tez can repeat the task counters for each input and output, and LLAP counts its own reads.
  repeated_ = Contains(name, "TaskCounter_") || Contains(name, "Llap");
}

std::optional<Field> CounterSums::FieldOf(std::string_view name) {
  if (name.size() > kRead.size() + 1 && name.back() == 'D' && name.ends_with(kRead)) {
    // A file system's counter is SCHEME_BYTES_READ, or "SCHEME: BYTES_READ" in Tez 0.4.
    std::string_view scheme = name.substr(0, name.size() - kRead.size() - 1);
    if (scheme.back() == ':') scheme.remove_suffix(1);
    if (scheme.find('_') == kNpos && scheme != "FILE") return Field::kBytesRead;
  }
#pragma GCC unroll 8
  for (const auto& [known, field] : kCounters) {
    if (known == name) return field;
  }
  return std::nullopt;
}

void CounterSums::Add(std::string_view name, int64_t value) {
  const std::optional<Field> field = repeated_ || value < 0 ? std::nullopt : FieldOf(name);
  if (!field) return;
  std::optional<int64_t>& sum = sums_.at(static_cast<int>(*field) - kFirst);
  // Only file systems add up. Any other counter's first value is its total, and later ones repeat
  // it.
  if (sum && field != Field::kBytesRead) return;
  Accumulate(sum, value);
}

void CounterSums::AddPrinted(std::string_view text) {
  AddEach(
      text, [](std::string_view name) { return MayBeKept(name); }, *this);
}

void CounterSums::WriteTo(FieldWriter& fields) const {
  for (size_t i = 0; i < sums_.size(); ++i) {
    if (sums_[i]) fields.Set(static_cast<Field>(kFirst + i), *sums_[i]);
  }
}

void RowCounters::Add(std::string_view name, int64_t value) {
  if (value < 0) return;
  if (name.starts_with("RECORDS_IN_")) Accumulate(records_in_, value);
  if (name.starts_with("RECORDS_OUT_OPERATOR_TS_")) Accumulate(scanned_, value);
  // The first is the total. Tez may repeat it for each input.
  if (name == "INPUT_RECORDS_PROCESSED" && !processed_) processed_ = value;
  if (name == "REDUCE_INPUT_RECORDS" && !sorted_) sorted_ = value;
  shuffled_ |= name == "SHUFFLE_BYTES" && value > 0;
}

void RowCounters::AddPrinted(std::string_view text) {
  const auto wanted = [](std::string_view name) {
    return !name.empty() && (IsDigit(name.back()) || name.ends_with("SSED") ||
                             name.ends_with("T_RECORDS") || name.ends_with("E_BYTES"));
  };
  AddEach(text, wanted, *this);
}

void RowCounters::WriteTo(FieldWriter& fields) const {
  if (records_in_ || scanned_) {
    // Each can fall short. RECORDS_IN misses rows that a vectorised text scan filters; it and the
    // scan operator miss the side table of a sort-merge join; Tez counts a batch as one record,
    // and mixes broadcast rows in.
    fields.Set(Field::kTableRows, std::max({records_in_.value_or(0), scanned_.value_or(0),
                                            shuffled_ ? 0 : processed_.value_or(0)}));
  } else if (std::optional<int64_t> read = sorted_; read || processed_) {
    Accumulate(read, processed_.value_or(0));
    fields.Set(Field::kRecordsRead, *read);
  }
}

}  // namespace tezlens

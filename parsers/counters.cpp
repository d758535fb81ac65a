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
    {"INPUT_RECORDS_PROCESSED", Field::kInputRecords},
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
  if (sum.value_or(0) <= std::numeric_limits<int64_t>::max() - value) sum = sum.value_or(0) + value;
}

void CounterSums::AddPrinted(std::string_view text) {
  Places equal_signs(text, '=');
  for (size_t equals = 0; (equals = equal_signs.Next()) != kNpos;) {
    if (!MayBeKept({text.data(), equals})) continue;
    const auto* comma = static_cast<const char*>(memrchr(text.data(), ',', equals));
    if (comma == nullptr) continue;
    std::string_view value = text.substr(equals + 1);
    Add(Trimmed({comma + 1, text.data() + equals}), TakeInteger(value).value_or(-1));
  }
}

void CounterSums::WriteTo(FieldWriter& fields) const {
  for (size_t i = 0; i < sums_.size(); ++i) {
    if (sums_[i]) fields.Set(static_cast<Field>(kFirst + i), *sums_[i]);
  }
}

}  // namespace tezlens

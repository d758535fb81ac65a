#include "parsers/counters.h"

#include <limits>

#include "parsers/text.h"

namespace tezlens {

void CounterSums::OpenGroup(std::string_view name) {
  // Tez can repeat the task counters for each input and output, and LLAP counts its own reads.
  repeated_ = Contains(name, "TaskCounter_") || Contains(name, "Llap");
}

std::optional<Field> CounterSums::FieldOf(std::string_view name) {
  if (name.ends_with("BYTES_READ")) {
    // A file system's counter is SCHEME_BYTES_READ, or "SCHEME: BYTES_READ" in Tez 0.4.
    const size_t scheme = name.find_first_of("_:");
    const bool of_scheme = name.size() - scheme == 11 || name[scheme] == ':';
    if (of_scheme && name.substr(0, scheme) != "FILE") return Field::kBytesRead;
  }
  if (name == "INPUT_SPLIT_LENGTH_BYTES") return Field::kSplitBytes;
  if (name == "INPUT_RECORDS_PROCESSED") return Field::kInputRecords;
  if (name == "OUTPUT_BYTES") return Field::kOutputBytes;
  if (name == "SHUFFLE_BYTES") return Field::kShuffleBytes;
  if (name == "CPU_MILLISECONDS") return Field::kCpuMs;
  if (name == "GC_TIME_MILLIS") return Field::kGcMs;
  return std::nullopt;
}

void CounterSums::Add(std::string_view name, int64_t value) {
  if (!Wants(name) || value < 0) return;
  std::optional<int64_t>& sum = sums_.at(static_cast<int>(*FieldOf(name)) - kFirst);
  if (sum.value_or(0) <= std::numeric_limits<int64_t>::max() - value) sum = sum.value_or(0) + value;
}

void CounterSums::WriteTo(FieldWriter& fields) const {
  for (size_t i = 0; i < sums_.size(); ++i) {
    if (sums_[i]) fields.Set(static_cast<Field>(kFirst + i), *sums_[i]);
  }
}

}  // namespace tezlens

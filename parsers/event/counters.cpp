#include "parsers/event/counters.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <span>

#include "parsers/byte_finder.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr std::string_view kFileSystem = "org.apache.tez.common.counters.FileSystemCounter";
/// Tez's own limits are far lower.
constexpr size_t kMaxCounters = 100'000;
constexpr size_t kLongestName = 1000;
/// In place of ", " and "=", between names that were not printed.
constexpr std::string_view kOwnComma = "\x1e";
constexpr char kOwnEquals = '\x1f';

constexpr std::pair<std::string_view, Field> kTotals[] = {
    {"INPUT_SPLIT_LENGTH_BYTES", Field::kSplitBytes},
    {"OUTPUT_BYTES", Field::kOutputBytes},
    {"SHUFFLE_BYTES", Field::kShuffleBytes},
    {"CPU_MILLISECONDS", Field::kCpuMs},
    {"GC_TIME_MILLIS", Field::kGcMs}};

std::optional<Field> TotalOf(std::string_view group, std::string_view name) {
  // Tez can repeat the task counters for each input and output, and LLAP counts its own reads.
  if (Contains(group, "TaskCounter_") || Contains(group, "Llap")) return std::nullopt;
  const std::string_view scheme = name.substr(0, name.find('_'));
  if (name.substr(scheme.size()) == "_BYTES_READ" && scheme != "FILE") return Field::kBytesRead;
  for (const auto& [known, field] : kTotals) {
    if (known == name) return field;
  }
  return std::nullopt;
}

/// The log has display names, which differ from the names in a history for file systems alone.
PairList::Pairs GroupsAndNames(std::string_view text, bool printed) {
  const std::string_view comma = printed ? ", " : kOwnComma;
  PairList::Pairs pairs;
  std::string_view group;
  for (size_t end = 0; (end = text.find(printed ? '=' : kOwnEquals)) != kNpos;) {
    const std::string_view before = text.substr(0, end);
    text.remove_prefix(end + 1);
    const size_t last = before.rfind(comma);
    std::string name(before.substr(last == kNpos ? 0 : last + comma.size(), kLongestName));
    if (last != kNpos && last > 0) {
      // Groups that have no counter may stand before the one that counts.
      const size_t previous = before.rfind(comma, last - 1);
      group = before.substr(0, last).substr(previous == kNpos ? 0 : previous + comma.size());
      if (group == "File System Counters") group = kFileSystem;
    }
    // Tez 0.4 prints "HDFS: BYTES_READ".
    if (const size_t colon = name.find(": "); colon != kNpos && group == kFileSystem)
      name.replace(colon, 2, "_");
    pairs.emplace_back(group.substr(0, kLongestName), std::move(name));
  }
  return pairs;
}

void Accumulate(std::optional<int64_t>& sum, int64_t value) {
  if (sum.value_or(0) <= std::numeric_limits<int64_t>::max() - value) sum = sum.value_or(0) + value;
}

/// Works out the rows that a vertex read, which no one counter holds.
class RowCounters {
 public:
  void Add(std::string_view name, int64_t value) {
    if (name.starts_with("RECORDS_IN_")) Accumulate(records_in_, value);
    if (name.starts_with("RECORDS_OUT_OPERATOR_TS_")) Accumulate(scanned_, value);
    // The first is the total. Tez may repeat it for each input.
    if (name == "INPUT_RECORDS_PROCESSED" && !processed_) processed_ = value;
    if (name == "REDUCE_INPUT_RECORDS" && !sorted_) sorted_ = value;
    shuffled_ |= name == "SHUFFLE_BYTES" && value > 0;
  }

  /// Sets kTableRows if Hive counted a table's rows, and else kRecordsRead.
  void WriteTo(FieldWriter& fields) const {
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

 private:
  std::optional<int64_t> records_in_;
  std::optional<int64_t> scanned_;
  std::optional<int64_t> processed_;
  std::optional<int64_t> sorted_;
  bool shuffled_ = false;
};

/// Tests eight bytes at a time, as it is asked of every counter's name.
bool MayHoldControlByte(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  if (text.size() < sizeof kOnes) return true;
  uint64_t below = 0;
  for (size_t at = 0; at < text.size(); at += sizeof kOnes) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, &text[std::min(at, text.size() - sizeof bytes)], sizeof bytes);
    below |= (bytes - kOnes * ' ') & ~bytes;
  }
  return (below & kOnes * 0x80) != 0;
}

/// Copies a part of `text`. Most parts are short, and one move of a fixed size is quicker than a
/// call, so `out` needs room for `kWidth` bytes more.
template <size_t kWidth>
inline char* CopyPart(std::string_view text, size_t from, size_t to, char* out) {
  if (to - from > kWidth || from + kWidth > text.size())
    return out + text.copy(out, to - from, from);
  std::memcpy(out, &text[from], kWidth);
  return out + (to - from);
}

/// The size of the number at the start of `text`, if it is a long as Java prints it; otherwise 0.
inline size_t SizeOfNumber(std::string_view text) {
  constexpr size_t kSafeDigits = 18;
  const size_t sign = text.starts_with('-') ? 1 : 0;
  size_t size = sign;
  while (size < text.size() && IsDigit(text[size])) ++size;
  if (size == sign || (text[sign] == '0' && size > 1)) return 0;
  if (size < text.size() && text[size] != ',' && !IsSpace(text[size])) return 0;
  return size <= kSafeDigits || TakeInteger(text) ? size : 0;
}

}  // namespace

CounterPacker& CounterPacker::Fresh() {
  thread_local CounterPacker packer;
  packer.printed_ = false;
  packer.names_.clear();
  packer.values_.clear();
  packer.starts_.clear();
  packer.known_ = nullptr;
  return packer;
}

void CounterPacker::OpenGroup(std::string_view name) {
  names_ += kOwnComma;
  names_ += name;
  if (!MayHoldControlByte(name)) return;
  for (char& c : std::span(names_).last(name.size()))
    c = c == kOwnComma[0] || c == kOwnEquals ? ' ' : c;
}

void CounterPacker::Add(std::string_view name, int64_t value) {
  if (starts_.size() >= kMaxCounters) return;
  OpenGroup(name);
  names_ += kOwnEquals;
  std::array<char, 24> digits = {','};
  starts_.push_back(values_.size() + 1);
  values_.append(digits.data(), std::to_chars(&digits[1], digits.end(), value).ptr);
}

void CounterPacker::AddPrinted(std::string_view text) {
  printed_ = true;
  text.remove_prefix(std::min(text.find(','), text.size()));
  text = text.substr(0, kMaxCounters * kLongestName / 16);
  constexpr size_t kName = 48;
  constexpr size_t kValue = 16;
  names_.resize(text.size() + kName);
  values_.resize(text.size() + kValue);
  char* name = names_.data();
  char* value = values_.data();
  ByteFinder equal_signs(text, '=');
  for (size_t from = 0, equals = 0;
       (equals = equal_signs.Next()) != kNpos && starts_.size() < kMaxCounters;) {
    const size_t size = SizeOfNumber(text.substr(equals + 1));
    if (size == 0) break;
    name = CopyPart<kName>(text, from, equals + 1, name);
    *value++ = ',';
    starts_.push_back(value - values_.data());
    from = equals + 1 + size;
    value = CopyPart<kValue>(text, equals + 1, from, value);
  }
  names_.resize(name - names_.data());
  values_.resize(value - values_.data());
}

const CounterPacker::Names& CounterPacker::names() {
  if (known_ != nullptr) return *known_;
  const uint64_t hash = XXH3_64bits(names_.data(), names_.size()) + (printed_ ? 1 : 0);
  known_ = &cache_.Of(hash, [&] {
    Names made{
        std::make_shared<PairList>(PairList::kCounterNames, GroupsAndNames(names_, printed_))};
    for (size_t i = 0; i < made.list->pairs.size(); ++i) {
      const auto& [group, name] = made.list->pairs[i];
      if (const std::optional<Field> field = TotalOf(group, name))
        made.totals.emplace_back(i, *field);
    }
    std::ranges::stable_sort(made.totals, {}, &std::pair<size_t, Field>::second);
    return made;
  });
  return *known_;
}

int64_t CounterPacker::ValueAt(size_t position) const {
  std::string_view text = std::string_view(values_).substr(starts_.at(position));
  return TakeInteger(text).value_or(-1);
}

void CounterPacker::WriteTotals(bool of_vertex, FieldWriter& fields) {
  if (starts_.empty()) return;
  const auto& totals = names().totals;
  for (auto total = totals.begin(); total != totals.end();) {
    const Field field = total->second;
    std::optional<int64_t> sum;
    for (; total != totals.end() && total->second == field; ++total) {
      // Only file systems add up. Any other counter's first value is its total.
      const int64_t value = ValueAt(total->first);
      if (value >= 0 && (!sum || field == Field::kBytesRead)) Accumulate(sum, value);
    }
    if (sum) fields.Set(field, *sum);
  }
  if (!of_vertex) return;
  RowCounters rows;
  for (size_t i = 0; i < starts_.size(); ++i) {
    const std::string_view name = names().list->pairs[i].second;
    const int64_t value = ValueAt(i);
    if (value < 0) continue;
    rows.Add(name, value);
    if (name.starts_with("RAW_INPUT_SPLITS_")) fields.Set(Field::kSplits, value);
    if (name.starts_with("INPUT_FILES_")) fields.Set(Field::kFiles, value);
  }
  rows.WriteTo(fields);
}

void CounterPacker::WriteAll(FieldWriter& fields, PairLists& lists) {
  if (starts_.empty()) return;
  lists.Add(names().list);
  fields.Set(Field::kCounterNames, names().list->id);
  values_.front() = '[';
  fields.SetVerbatim(Field::kCounterValues, values_ += ']');
}

}  // namespace tezlens

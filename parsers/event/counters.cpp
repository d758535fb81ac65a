#include "parsers/event/counters.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "parsers/byte_finder.h"
#include "parsers/hash.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr std::string_view kFileSystem = "org.apache.tez.common.counters.FileSystemCounter";
/// Tez's own limits are far lower.
constexpr size_t kMaxCounters = 100'000;
constexpr size_t kLongestName = 1000;
constexpr char kGroupName = 'G';
constexpr char kCounterName = 'C';
/// Most names and values are shorter, and one move of a fixed size is quicker than a call.
constexpr size_t kUsualName = 48;
constexpr size_t kUsualValue = 16;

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
void AddPair(std::string_view group, std::string_view shown, PairList::Pairs& pairs) {
  if (group == "File System Counters") group = kFileSystem;
  std::string name(shown.substr(0, kLongestName));
  // Tez 0.4 prints "HDFS: BYTES_READ".
  if (const size_t colon = name.find(": "); colon != kNpos && group == kFileSystem)
    name.erase(colon, 1)[colon] = '_';
  pairs.emplace_back(group.substr(0, kLongestName), std::move(name));
}

PairList::Pairs PrintedPairs(std::string_view text) {
  constexpr std::string_view kComma = ", ";
  PairList::Pairs pairs;
  std::string_view group;
  for (size_t end = 0; (end = text.find('=')) != kNpos;) {
    const std::string_view before = text.substr(0, end);
    text.remove_prefix(end + 1);
    const size_t last = before.rfind(kComma);
    if (last != kNpos && last > 0) {
      // Groups that have no counter may stand before the one that counts.
      const size_t previous = before.rfind(kComma, last - 1);
      group = before.substr(0, last).substr(previous == kNpos ? 0 : previous + kComma.size());
    }
    AddPair(group, before.substr(last == kNpos ? 0 : last + kComma.size()), pairs);
  }
  return pairs;
}

PairList::Pairs AddedPairs(std::string_view text) {
  PairList::Pairs pairs;
  for (std::string_view group; !text.empty();) {
    const char kind = text.front();
    text.remove_prefix(1);
    kind == kGroupName ? void(group = TakeText(text)) : AddPair(group, TakeText(text), pairs);
  }
  return pairs;
}

void Accumulate(std::optional<int64_t>& sum, int64_t value) {
  if (sum.value_or(0) <= std::numeric_limits<int64_t>::max() - value) sum = sum.value_or(0) + value;
}

/// Works out the rows that a vertex read, which no one counter holds.
class RowCounters {
 public:
  static bool MayRead(std::string_view name) {
    return Contains(name, "RECORDS") || name == "SHUFFLE_BYTES";
  }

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

std::optional<Field> InputCountOf(std::string_view name) {
  if (name.starts_with("RAW_INPUT_SPLITS_")) return Field::kSplits;
  if (name.starts_with("INPUT_FILES_")) return Field::kFiles;
  return std::nullopt;
}

/// Both places have room for `kWidth` bytes more. Returns the end of the copy.
template <size_t kWidth>
inline char* CopyPart(const char* from, size_t size, char* out) {
  std::memcpy(out, from, kWidth);
  if (size > kWidth) std::memcpy(out, from, size);
  return out + size;
}

/// The size of the number at the start of `text`, if it is a long as Java prints it; otherwise 0.
size_t SizeOfNumber(std::string_view text) {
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
  packer.Clear();
  return packer;
}

CounterPacker& CounterPacker::OfPrinted(std::string_view text) {
  thread_local CounterPacker packer;
  text.remove_prefix(std::min(text.find(','), text.size()));
  text = text.substr(0, kMaxCounters * kLongestName / 16);
  // Before Tez 0.9 a task's line repeats the counters of its attempt's.
  if (text == packer.printed_.text()) return packer;
  packer.Clear();
  char* const copy = packer.printed_.Room(text.size() + kUsualName);
  packer.printed_.size = text.copy(copy, text.size());
  copy[text.size()] = ',';
  packer.ReadPrinted();
  return packer;
}

void CounterPacker::Clear() {
  printed_.size = names_.size = values_.size = 0;
  starts_.clear();
  known_ = nullptr;
}

inline void CounterPacker::AddName(char kind, std::string_view name) {
  char* at = names_.Room(1 + kLongestNumber + name.size());
  *at = kind;
  at = PutNumber(at + 1, std::ssize(name));
  names_.EndAt(std::copy(name.begin(), name.end(), at));
}

void CounterPacker::OpenGroup(std::string_view name) { AddName(kGroupName, name); }

void CounterPacker::Add(std::string_view name, int64_t value) {
  constexpr size_t kLongest = 24;
  if (starts_.size() >= kMaxCounters) return;
  AddName(kCounterName, name);
  char* const at = values_.Room(kLongest);
  *at = ',';
  starts_.push_back(values_.size + 1);
  values_.EndAt(std::to_chars(at + 1, at + kLongest, value).ptr);
}

void CounterPacker::ReadPrinted() {
  const std::string_view text = printed_.text();
  char* name = names_.Room(text.size() + kUsualName);
  char* const values = values_.Room(text.size() + kUsualValue);
  char* value = values;
  ByteFinder equal_signs(text, '=');
  const char* from = text.data();
  for (size_t left = kMaxCounters, equals = 0; left > 0 && (equals = equal_signs.Next()) != kNpos;
       --left) {
    const char* const digits = text.data() + equals + 1;
    size_t size = CountDigits(Load<uint64_t>(digits));
    size += size / 8 * CountDigits(Load<uint64_t>(digits + 8));
    // Without a branch on the number of digits, which no processor could predict.
    const int odd = static_cast<int>(size == 0) | static_cast<int>(digits[size] != ',') |
                    (static_cast<int>(digits[0] == '0') & static_cast<int>(size > 1));
    if (odd != 0 && (size = SizeOfNumber(text.substr(equals + 1))) == 0) break;
    name = CopyPart<kUsualName>(from, digits - from, name);
    *value++ = ',';
    starts_.push_back(value - values);
    value = CopyPart<kUsualValue>(digits, size, value);
    from = digits + size;
  }
  names_.EndAt(name);
  values_.EndAt(value);
}

const CounterPacker::Names& CounterPacker::names() {
  if (known_ != nullptr) return *known_;
  const std::string_view text = names_.text();
  known_ = &cache_.Of(HashOf(text), [&] {
    Names made{std::make_shared<PairList>(
        PairList::kCounterNames, printed_.size > 0 ? PrintedPairs(text) : AddedPairs(text))};
    for (size_t i = 0; i < made.list->pairs.size(); ++i) {
      const auto& [group, name] = made.list->pairs[i];
      if (const std::optional<Field> field = TotalOf(group, name))
        made.totals.emplace_back(i, *field);
      if (RowCounters::MayRead(name) || InputCountOf(name)) made.of_vertex.push_back(i);
    }
    std::ranges::stable_sort(made.totals, {}, &std::pair<size_t, Field>::second);
    return made;
  });
  return *known_;
}

int64_t CounterPacker::ValueAt(size_t position) const {
  std::string_view text = values_.text().substr(starts_.at(position));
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
  for (const size_t i : names().of_vertex) {
    const std::string_view name = names().list->pairs[i].second;
    const int64_t value = ValueAt(i);
    if (value < 0) continue;
    rows.Add(name, value);
    if (const std::optional<Field> field = InputCountOf(name)) fields.Set(*field, value);
  }
  rows.WriteTo(fields);
}

void CounterPacker::WriteAll(FieldWriter& fields, PairLists& lists) {
  if (starts_.empty()) return;
  lists.Add(names().list);
  fields.Set(Field::kCounterNames, names().list->id);
  *values_.Room(1) = ']';
  values_.storage.front() = '[';
  fields.SetVerbatim(Field::kCounterValues, {values_.storage.data(), values_.size + 1});
}

}  // namespace tezlens

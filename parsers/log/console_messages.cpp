// What Hive's client prints about a running DAG, to the console, to Beeline and to hive.log.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "parsers/log/message.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// Hive names its vertices itself.
const std::string kVertexName = R"(([A-Z][a-z]+ \d{1,9}|File Merge))";
/// No row of a table is longer, with its prefix.
constexpr size_t kMaxRow = 1200;

/// Takes up to `most` bytes that pass `test`.
template <typename Test>
std::string_view TakeWhile(std::string_view& text, const Test& test, size_t most = kNpos) {
  size_t size = 0;
  while (size < std::min(most, text.size()) && test(text[size])) ++size;
  return std::exchange(text, text.substr(size)).substr(0, size);
}

bool TakeStart(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::string_view TakeCount(std::string_view& text) { return TakeWhile(text, IsDigit, 9); }

/// One vertex in a progress line: "Map 1: 3(+2,-1)/40", or "Map 1: -/-" before it has its tasks.
struct Cell {
  std::string_view vertex;
  std::string_view done;
  std::string_view total;
};

/// A running query prints such a line every few seconds, too many for a regex.
std::optional<Cell> TakeCell(std::string_view& cells) {
  std::string_view rest = cells;
  if (!TakeStart(rest, "File Merge") &&
      (TakeWhile(rest, [](char c) { return c >= 'A' && c <= 'Z'; }).size() != 1 ||
       TakeWhile(rest, [](char c) { return c >= 'a' && c <= 'z'; }).empty() ||
       !TakeStart(rest, " ") || TakeCount(rest).empty()))
    return std::nullopt;
  Cell cell{cells.substr(0, cells.size() - rest.size())};
  if (!TakeStart(rest, ": ")) return std::nullopt;
  if (!TakeStart(rest, "-/-")) {
    const auto in_brackets = [](char c) { return IsDigit(c) || c == '+' || c == '-' || c == ','; };
    if ((cell.done = TakeCount(rest)).empty() ||
        (TakeStart(rest, "(") && (TakeWhile(rest, in_brackets).empty() || !TakeStart(rest, ")"))) ||
        !TakeStart(rest, "/") || (cell.total = TakeCount(rest)).empty())
      return std::nullopt;
  }
  if (TakeWhile(rest, IsSpace).empty() && !rest.empty()) return std::nullopt;
  cells = rest;
  return cell;
}

/// Reads the cells from the start of `cells`, and returns their size.
size_t ReadCells(Hit& hit, std::string_view before, std::string_view cells) {
  // Hive 4 puts a time before this one line of its console, where nothing else has one.
  before = Trimmed(before);
  if (hit.event.thread.empty() && !before.empty() && IsDigit(before.back()))
    hit.event.time = kNoTime;
  std::string_view rest = cells;
  while (const std::optional<Cell> cell = TakeCell(rest)) {
    hit.fields.Set(Field::kVertex, cell->vertex);
    if (hit.fields.Set(Field::kTasks, cell->total) && cell->done == cell->total &&
        cell->total != "0")
      hit.fields.Set(Field::kState, "SUCCEEDED");
    hit.Emit();
  }
  return cells.size() - rest.size();
}

size_t ParseProgressLine(Hit& hit) { return ReadCells(hit, hit.before, hit.line); }

/// For a hit that may stand before the line's first cell, or after it.
size_t ParseAnyProgressLine(Hit& hit) {
  const std::string_view line(hit.before.data(), hit.before.size() + hit.line.size());
  const std::string_view head = line.substr(0, hit.before.size() <= kMaxRow ? kMaxRow : 0);
  for (size_t at = 0; (at = head.find("Map ", at)) != kNpos; ++at) {
    if (std::string_view cells = line.substr(at); !TakeCell(cells)) continue;
    const std::string_view before = line.substr(0, at);
    const size_t end = EndsPrefix(before) ? at + ReadCells(hit, before, line.substr(at)) : 0;
    if (end > hit.before.size()) return end - hit.before.size();
    break;
  }
  // Other lines have these words too. Only the hit's first byte is used up.
  return 1;
}

using Words = std::vector<std::string_view>;

Words WordsOf(std::string_view text) {
  Words words;
  while (!(text = Trimmed(text)).empty()) {
    words.push_back(text.substr(0, text.find_first_of(" \t")));
    text.remove_prefix(words.back().size());
  }
  return words;
}

/// Sets the fields of one row. False if it is none.
bool ReadRow(std::string_view row, const Words& columns, FieldWriter& fields) {
  // Dots after the name show its progress.
  static const RE2 kName(R"(\s*)" + kVertexName + R"(\s+\.*)", RE2::Latin1);
  re2::StringPiece rest(row.data(), row.size());
  std::string vertex;
  if (!RE2::Consume(&rest, kName, &vertex)) return false;
  const Words cells = WordsOf({rest.data(), rest.size()});
  if (cells.size() != columns.size()) return false;
  fields.Set(Field::kVertex, vertex);
  bool sized = true;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string_view column = columns[i];
    std::string cell(cells[i]);
    std::erase(cell, ',');
    if (column == "STATUS") {
      fields.Set(Field::kState, cell);
      sized = cell == "SUCCEEDED";
    } else if (cell.starts_with('-')) {
      continue;
    } else if (column == "TOTAL" || column == "TOTAL_TASKS") {
      if ((cell != "0" || sized) && !fields.Set(Field::kTasks, cell)) return false;
    } else if (column == "FAILED" || column == "FAILED_ATTEMPTS") {
      fields.Set(Field::kFailedAttempts, cell);
    } else if (column == "DURATION_SECONDS") {
      fields.Set(Field::kDurationMs, cell);
    } else if (column == "DURATION(ms)") {
      std::string_view digits = cell;
      if (const std::optional<int64_t> ms = TakeInteger(digits))
        fields.Set(Field::kDurationMs, *ms);
    } else if (cell != "0") {
      // LLAP measures neither, and prints 0.
      if (column.starts_with("CPU_TIME")) fields.Set(Field::kCpuMs, cell);
      if (column.starts_with("GC_TIME")) fields.Set(Field::kGcMs, cell);
    }
  }
  return true;
}

/// Reads a progress or summary table from its header. In a log its rows may be records of their
/// own.
size_t ParseTable(Hit& hit) {
  if (hit.line.size() > kMaxRow) return 0;
  const Words columns = WordsOf(hit.line.substr(hit.line.find(' ')));
  if (std::ranges::none_of(columns, [](std::string_view column) {
        return column == "TOTAL" || column.starts_with("CPU_TIME");
      })) {
    return 0;
  }
  const size_t header_prefix = hit.before.find_last_not_of(" \t") + 1;
  size_t used = 0;
  for (std::string_view rest = hit.text.substr(std::min(hit.line.size() + 1, hit.text.size()));
       !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    ++hit.event.line;
    if (Trimmed(line).empty()) continue;
    const size_t prefix = StartsRecord(line) ? header_prefix : 0;
    if (line.size() < prefix || line.size() > kMaxRow) break;
    if (prefix > 0 && ParsePrefix(line.substr(0, prefix)).thread != hit.event.thread) break;
    const std::string_view row = line.substr(prefix);
    if (used == 0 && row.find_first_not_of("- \t") == kNpos) continue;
    if (!ReadRow(row, columns, hit.fields)) break;
    hit.Emit();
    used = line.data() + line.size() - hit.text.data();
  }
  return used;
}

template <Field kField>
size_t ParseInputCounter(Hit& hit) {
  static const RE2 kCounter(R"([A-Z_]+_Map_(\d{1,9}): +(\d+)\s*)", RE2::Latin1);
  std::string number;
  std::string value;
  if (!RE2::FullMatch({hit.line.data(), hit.line.size()}, kCounter, &number, &value) ||
      !hit.fields.Set(kField, value)) {
    return 0;
  }
  hit.fields.Set(Field::kVertex, "Map " + number);
  hit.Emit();
  return hit.line.size();
}

Message OfClient(std::string_view literal, size_t (*parse)(Hit&),
                 std::vector<Message::Sample> samples) {
  return {.kind = EventKind::kProgress,
          .literal = literal,
          .parse = parse,
          .origin = Origin::kClient,
          .common = true,
          .samples = std::move(samples)};
}

/// A progress line has no words of its own, and "Map " is in every other line of an AM's log. So it
/// is found by the names that usually come first in text order, or first after a wrap. A query's
/// later DAGs have higher numbers, and are found by the end of the prefix or by their reducers.
std::vector<Message> ProgressLines() {
  std::vector<std::string> names = {"File Merge"};
  for (int number = 1; number < 20; ++number) names.push_back(fmt::format("Map {}", number));
  for (int number = 2; number < 10; ++number) names.push_back(fmt::format("Reducer {}", number));
  static std::deque<std::string> texts;
  std::vector<Message> messages;
  for (const std::string& name : names) {
    const std::string_view sample = texts.emplace_back(name + ": 3(+2,-1)/40\t");
    messages.push_back(
        OfClient(sample.substr(0, name.size() + 2), ParseProgressLine,
                 {{sample, {{"vertex", sample.substr(0, name.size())}, {"tasks", "40"}}}}));
  }
  constexpr std::pair<std::string_view, std::string_view> kOthers[] = {
      {"\tReducer ", "Map 21: 3/40\tReducer 22: -/-"},
      {"INFO  : Map ", "INFO  : Map 21: 3/40"},
      {"SessionState: Map ", "SessionState: Map 21: 3/40"},
      {"ToFileFunction: ", "LogToFileFunction: Map 21: 3/40"}};
  for (const auto& [literal, sample] : kOthers) {
    messages.push_back(OfClient(literal, ParseAnyProgressLine,
                                {{sample, {{"vertex", "Map 21"}, {"tasks", "40"}}}}));
    messages.back().common = false;
  }
  return messages;
}

const RegisterMessages kProgressLines(ProgressLines());

const RegisterMessages kConsoleMessages({
    OfClient(
        "VERTICES ", ParseTable,
        {{"VERTICES  MODE  STATUS  TOTAL  COMPLETED  RUNNING  PENDING  FAILED  KILLED\n"
          "----------\n"
          "Map 1 .... container  RUNNING  40  17  2  21  3  0",
          {{"vertex", "Map 1"}, {"tasks", "40"}, {"state", "RUNNING"}}},
         {"VERTICES TOTAL_TASKS FAILED_ATTEMPTS KILLED_TASKS DURATION_SECONDS CPU_TIME_MILLIS "
          "GC_TIME_MILLIS INPUT_RECORDS OUTPUT_RECORDS\n"
          "Reducer 2  1009  0  0  4.20  12,500  80  1,000  7",
          {{"vertex", "Reducer 2"}, {"tasks", "1009"}, {"seconds", "4200"}, {"cpu_ms", "12500"}}}}),
    OfClient("RAW_INPUT_SPLITS_Map_", ParseInputCounter<Field::kSplits>,
             {{"RAW_INPUT_SPLITS_Map_1: 90", {{"vertex", "Map 1"}, {"splits", "90"}}}}),
    OfClient("GROUPED_INPUT_SPLITS_Map_", ParseInputCounter<Field::kGroups>,
             {{"GROUPED_INPUT_SPLITS_Map_12: 7", {{"vertex", "Map 12"}, {"groups", "7"}}}}),
    OfClient("INPUT_FILES_Map_", ParseInputCounter<Field::kFiles>,
             {{"INPUT_FILES_Map_1: 30", {{"vertex", "Map 1"}, {"files", "30"}}}}),
});

}  // namespace
}  // namespace tezlens

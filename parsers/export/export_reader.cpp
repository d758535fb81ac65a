#include "parsers/export/export_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "parsers/error.h"
#include "parsers/export/json_rows.h"
#include "parsers/export/shipper.h"
#include "parsers/log/outer_prefix.h"
#include "parsers/log/prefix.h"
#include "parsers/moved_line.h"

namespace tezlens {
namespace {

constexpr int kLongestTitle = 30;
constexpr int kLinesSampled = 2000;
constexpr size_t kMaxLogs = 10'000;
/// What a row is taken to cost in memory, besides its text.
constexpr size_t kRowOverhead = 100;

/// Skips what is left of JSON that does not parse, up to a line that can start a value or a record.
void SkipDamagedJson(ExportText& text, int64_t first_line) {
  while (!text.AtEnd()) {
    if (text.line() > first_line && (text.ahead().starts_with("{\"") || StartsRecord(text.ahead())))
      return;
    text.TakeLine();
  }
}

/// Visits each line of text, and each row of the JSON values among them.
std::optional<Flaw> ReadLinesAndJson(ExportText& text, const RowVisitor& visit) {
  std::optional<Flaw> flaw;
  while (!text.AtEnd()) {
    while (text.ahead().size() < 256 && text.More()) {
    }
    const std::string_view ahead = text.ahead();
    if (!OpensJsonRows(ahead) || StartsRecord(ahead)) {
      visit(text.TakeLine());
      continue;
    }
    const int64_t first_line = text.line();
    if (ReadJsonRows(text, visit)) {
      while (!text.AtEnd() && (IsSpace(text.ahead().front()) || text.ahead().front() == ','))
        text.Skip(1);
      continue;
    }
    if (!flaw) {
      flaw = {
          fmt::format("its JSON is cut or invalid at line {}; the whole rows before that were read",
                      text.line() + 1),
          "export it again"};
    }
    SkipDamagedJson(text, first_line);
  }
  return flaw;
}

/// Where JSON starts that stands before any record, or npos.
size_t StartOfJson(std::string_view head) {
  std::string_view rest = head;
  for (int line = 0; line <= kLongestTitle && !rest.empty() && !StartsRecord(rest); ++line) {
    if (OpensJsonRows(rest)) return head.size() - rest.size();
    TakeLine(rest);
  }
  return kNpos;
}

bool IsJsonExport(std::string_view json, bool live) {
  bool of_log = false;
  bool line_by_line = true;
  std::map<std::string, RowOrder> orders;
  for (ExportText text(json.substr(0, kBlockBytes));
       !text.AtEnd() && OpensJsonRows(text.ahead());) {
    const int64_t line = text.line();
    const bool shipped = IsShipped(text.ahead().substr(0, text.ahead().find('\n')));
    int rows = 0;
    const bool parsed = ReadJsonRows(text, [&](ExportRow&& row) {
      of_log |= !row.stamp.empty() || !RecordIn(row.text.substr(0, row.text.find('\n'))).empty();
      line_by_line &= shipped && row.line == line && ++rows == 1 && !IsShipped(row.text);
      orders[row.source].Add(row);
    });
    if (!parsed || text.AtEnd()) break;
    while (!text.AtEnd() && IsSpace(text.ahead().front())) text.Skip(1);
  }
  const auto is_newest_first = [](const auto& entry) { return entry.second.IsNewestFirst(); };
  return of_log && (!line_by_line || (orders.size() > 1 && !live) ||
                    std::ranges::any_of(orders, is_newest_first));
}

/// True if the first times of `head` go up, as those of nearly all inputs do.
bool StartsOldestFirst(std::string_view head) {
  int64_t last = kNoTime;
  int rises = 0;
  for (int i = 0; i < kLinesSampled && !head.empty() && rises < 2; ++i) {
    const int64_t time = ParsePrefix(TakeLine(head), false).time;
    if (time == kNoTime) continue;
    if (time < last) return false;
    rises += last != kNoTime && time > last ? 1 : 0;
    last = time;
  }
  return rises == 2;
}

bool IsNewestFirst(std::string_view head) {
  if (!IsStamped(head) && StartsOldestFirst(head)) return false;
  RowOrder order;
  for (int i = 0; i < kLinesSampled && !head.empty() && !order.IsOldestFirst(); ++i)
    order.Add({.text = std::string(TakeLine(head).substr(0, 1000))});
  return order.IsNewestFirst();
}

size_t MemoryOf(const std::vector<StackedRow>& record) {
  size_t bytes = 0;
  for (const StackedRow& row : record) bytes += row.text.size() + kRowOverhead;
  return bytes;
}

Flaw TooMuchAtOnce() {
  return {
      "it has over 8 MiB in one record, or at one time, to put in order; those before were read",
      "export it oldest first, or give the log itself"};
}

}  // namespace

std::optional<ExportFormat> FindExportFormat(std::string_view head, bool live) {
  if (!StartsDatedRecord(head)) {
    if (const size_t json = StartOfJson(head); json != kNpos) {
      if (IsJsonExport(head.substr(json), live)) return ExportFormat();
      if (IsShipped(head.substr(json, head.find('\n', json) - json))) return std::nullopt;
    } else if (std::optional<CsvLayout> csv = FindCsvLayout(head)) {
      return ExportFormat{std::move(csv)};
    }
  }
  return IsNewestFirst(head) ? std::optional(ExportFormat{.is_text = true}) : std::nullopt;
}

ExportReader::ExportReader(const ExportFormat& format, ExportText& text) {
  const RowVisitor add = [this](ExportRow&& row) { Add(std::move(row)); };
  try {
    if (format.csv) {
      ReadCsvRows(*format.csv, text, add);
    } else if (format.is_text) {
      while (!text.AtEnd()) Add(text.TakeLine());
    } else {
      flaw_ = ReadLinesAndJson(text, add);
    }
    if (partial_) Add({.line = partial_->line});
  } catch (Flaw& flaw) {
    Note(std::move(flaw));
  } catch (const Error&) {
    damage_ = std::current_exception();
  }
  lines_ = text.line();
  for (auto& [key, log] : by_source_) waiting_.push_back(&log);
  std::ranges::stable_sort(waiting_, {}, [](const Log* log) { return log->order.earliest(); });
  std::ranges::reverse(waiting_);
}

void ExportReader::Note(Flaw flaw) {
  if (!flaw_) flaw_ = std::move(flaw);
}

void ExportReader::Add(ExportRow&& row) {
  if (IsShipped(row.text) && !Contains(Trimmed(row.text), "\n")) {
    // A shipper's line may itself have been shipped.
    const std::string outer = row.text;
    ExportText json(outer);
    ReadJsonRows(json, [&](ExportRow&& inner) {
      row.text = std::move(inner.text);
      row.spans_lines = false;
      if (!inner.source.empty()) row.source = std::move(inner.source);
    });
  }
  if (partial_) {
    partial_->text += row.text;
    partial_->partial = row.partial && partial_->text.size() < kMaxRowBytes;
    row = *std::exchange(partial_, std::nullopt);
  }
  if (row.partial) {
    partial_ = std::move(row);
    return;
  }
  if (by_source_.size() > kMaxLogs) {
    by_source_.clear();
    throw Flaw{"its rows are of over 10,000 files or streams, so none was read",
               "export fewer at a time"};
  }
  Log& log = by_source_[row.source + '\n' + row.host];
  log.source = row.source;
  const StackedRow::Facts facts = log.order.Add(row);
  stacks_.Push(log.top, {std::move(row.text), facts});
}

bool ExportReader::OpenLog(ExportedText& out) {
  while (!waiting_.empty()) {
    Log& log = *waiting_.back();
    waiting_.pop_back();
    try {
      arrangement_ = log.order.Decide();
    } catch (Flaw& flaw) {
      if (!log.source.empty()) flaw.cause = fmt::format("in {}, {}", log.source, flaw.cause);
      Note(std::move(flaw));
      continue;
    }
    top_ = arrangement_.newest_first ? log.top : 0;
    while (!arrangement_.newest_first && log.top != 0) stacks_.Push(top_, stacks_.Pop(log.top));
    if (!log.source.empty() || by_source_.size() > 1)
      Put({{std::string(kGrepFileMark) + log.source}}, out);
    return true;
  }
  return false;
}

ExportReader::Record ExportReader::TakeRecord() {
  Record record;
  for (size_t bytes = 0; ahead_ || top_ != 0;) {
    if (!ahead_) ahead_ = stacks_.Pop(top_);
    const bool starts = ahead_->facts.starts_record;
    if (!arrangement_.records_whole && !record.empty() && (starts || bytes > kMaxRowBytes)) break;
    if (bytes > kMaxRowBytes) throw TooMuchAtOnce();
    bytes += ahead_->text.size() + kRowOverhead;
    record.push_back(*std::exchange(ahead_, std::nullopt));
    if (arrangement_.records_whole && starts) break;
  }
  if (arrangement_.records_whole) std::ranges::reverse(record);
  return record;
}

void ExportReader::Put(const Record& record, ExportedText& out) {
  for (const StackedRow& row : record) {
    std::string_view rest = row.text;
    int64_t line = row.facts.line;
    do {
      out.text.append(TakeLine(rest)) += '\n';
      out.lines.push_back(MovedLine(lines_put_++, line));
      line += row.facts.spans_lines ? 1 : 0;
    } while (!rest.empty());
  }
}

Block ExportReader::Next() {
  auto out = std::make_shared<ExportedText>();
  bool more = true;
  try {
    // Records of one time stay in one block, so that they can be turned round.
    std::vector<Record> tied;
    size_t tied_bytes = 0;
    while (more && (!tied.empty() || out->text.size() < kBlockBytes)) {
      Record record = next_.empty() ? TakeRecord() : std::exchange(next_, {});
      const auto time = [](const Record& of) { return of.front().facts.time; };
      if (!tied.empty() &&
          (record.empty() || time(record) != time(tied.back()) || time(record) == kNoTime)) {
        for (; !tied.empty(); tied.pop_back()) Put(tied.back(), *out);
        tied_bytes = 0;
        next_ = std::move(record);
      } else if (record.empty()) {
        more = OpenLog(*out);
      } else if (arrangement_.ties_opposed) {
        if ((tied_bytes += MemoryOf(record)) > kMaxRowBytes) throw TooMuchAtOnce();
        tied.push_back(std::move(record));
      } else {
        Put(record, *out);
      }
    }
  } catch (Flaw& flaw) {
    Note(std::move(flaw));
    more = false;
  }
  if (more) return {.text = out->text, .exported = std::move(out)};
  out->lines_read = lines_;
  out->flaw = flaw_;
  return {.text = out->text, .last = true, .damage = damage_, .exported = std::move(out)};
}

}  // namespace tezlens

#include "parsers/export/row_order.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "parsers/flaw.h"
#include "parsers/log/outer_prefix.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kMaxRemembered = 256;
/// A message is looked for this far into its line.
constexpr size_t kMessageReach = 400;

/// Messages that one thread or query logs in this order, often within a millisecond. Nothing is
/// known of the order across an empty entry.
constexpr std::string_view kStages[] = {"Compiling command(",
                                        "Completed compiling command(",
                                        "Executing command(",
                                        "Completed executing command(",
                                        "",
                                        "Query ID = ",
                                        "Total jobs = ",
                                        "Launching Job 1 ",
                                        "",
                                        "Number of input splits: ",
                                        "# Src groups for split",
                                        "Estimated number of tasks: ",
                                        "",
                                        "Grouping splits in Tez",
                                        "Desired numSplits: ",
                                        "Number of splits desired: ",
                                        "Original split ",
                                        "Number of split groups: ",
                                        "Succeeded InputInitializer",
                                        "",
                                        "[Event:DAG_INITIALIZED]",
                                        "[Event:DAG_STARTED]",
                                        "",
                                        "[Event:VERTEX_FINISHED]",
                                        "[Event:DAG_FINISHED]"};

/// One search turns away the many lines that hold none of kStages.
bool HoldsStage(std::string_view line) {
  static const RE2 kAny(
      [] {
        std::string any;
        for (const std::string_view stage : kStages) {
          if (!stage.empty()) any.append(any.empty() ? "" : "|").append(RE2::QuoteMeta(stage));
        }
        return any;
      }(),
      RE2::Latin1);
  return RE2::PartialMatch(line, kAny);
}

/// How likely a record is to have further lines.
int PromiseOfLines(std::string_view record) {
  if (QuotesQuery(record)) return 2;
  const auto holds = [&](std::string_view part) { return Contains(record, part); };
  return std::ranges::any_of(std::array{"Exception", "ERROR", "WARN", "iagnostics=", "FAILED"},
                             holds)
             ? 1
             : 0;
}

std::string_view Between(std::string_view text, std::string_view opening, char closing) {
  const size_t at = text.find(opening);
  if (at == kNpos) return {};
  text.remove_prefix(at + opening.size());
  return text.substr(0, text.find(closing));
}

}  // namespace

StackedRow::Facts RowOrder::Add(const ExportRow& row) {
  std::string_view rest = row.text;
  const std::string_view line = TakeLine(rest);
  const std::string_view record = RecordIn(line);
  if (!row.stamp.empty()) {
    if (row.stamp.size() == stamp_.size()) stamps_.Count(stamp_, row.stamp);
    stamp_ = row.stamp;
  }
  StackedRow::Facts facts{row.line, kNoTime, row.spans_lines, !record.empty()};
  if (record.empty()) {
    if (Trimmed(line).empty()) return facts;
    gap_ends_with_frame_ = Contains(line, "\tat ") || Contains(line, "\t... ");
    if (gap_++ == 0) gap_starts_with_frame_ = gap_ends_with_frame_;
    if (tie_ == kNoTime) CountStage(line.substr(0, kMessageReach), "");
    return facts;
  }
  const int promise = Trimmed(rest).empty() ? PromiseOfLines(record) : 0;
  EndGap(promise);
  promise_ = promise;

  const std::string_view start = record.substr(0, kMessageReach);
  const Prefix prefix = ParsePrefix(start);
  if (prefix.time != kNoTime) {
    if (time_ != kNoTime) times_.Count(time_, prefix.time);
    time_ = prefix.time;
    earliest_ = std::min(earliest_, time_);
  }
  facts.time = prefix.time != kNoTime || row.stamp.empty()
                   ? prefix.time
                   : static_cast<int64_t>(std::hash<std::string>()(row.stamp));
  if (std::exchange(tie_, facts.time) != facts.time) stages_.clear();
  if (facts.time != kNoTime || time_ == kNoTime) CountStage(start, prefix.thread);
  CountDag(start);
  return facts;
}

void RowOrder::CountStage(std::string_view record, std::string_view thread) {
  if (!HoldsStage(record)) return;
  const auto* const found = std::ranges::find_if(
      kStages, [&](std::string_view stage) { return !stage.empty() && Contains(record, stage); });
  const int stage = static_cast<int>(found - kStages);
  const std::string_view query = Between(record, "(queryId=", ')');
  if (stages_.size() > kMaxRemembered) stages_.clear();
  int& last = stages_.emplace(query.empty() ? thread : query, stage).first->second;
  if (std::abs(stage - last) == 1) ties_.Count(last, stage);
  last = stage;
}

void RowOrder::CountDag(std::string_view record) {
  const std::string_view dag = Between(record, "[HISTORY][DAG:dag_", ']');
  if (dag.empty()) return;
  const std::string_view application = dag.substr(0, dag.rfind('_'));
  if (applications_.size() > kMaxRemembered) applications_.clear();
  bool& running = applications_[std::string(application)];
  if (running && application != application_) ++returns_;
  application_ = application;
  // In either direction, these two are the edges of a DAG.
  running = !Contains(record, "[Event:DAG_FINISHED]") && !Contains(record, "[Event:DAG_SUBMITTED]");
}

void RowOrder::EndGap(int promise) {
  if (std::exchange(gap_, 0) == 0) return;
  if (gap_starts_with_frame_ != gap_ends_with_frame_ && std::max(promise, promise_) < 2) {
    // A stack trace starts with its exception.
    further_lines_.Count(gap_starts_with_frame_, gap_ends_with_frame_);
  } else {
    further_lines_.Count(promise, promise_);
    unclear_gaps_ += promise == promise_ && promise > 0 ? 1 : 0;
  }
}

const RowOrder::Tally& RowOrder::Order() const {
  return times_.total() > 0 ? times_ : (stamps_.total() > 0 ? stamps_ : ties_);
}

bool RowOrder::IsNewestFirst() const {
  const Tally& tally = Order();
  return tally.backward >= 2 + 3 * tally.forward;
}

Arrangement RowOrder::Decide() {
  EndGap(0);
  const Tally& order = Order();
  const auto is_split = [](const Tally& tally, int64_t least) {
    const auto [fewer, more] = std::minmax(tally.forward, tally.backward);
    return fewer >= least && fewer * 5 >= more * 2;
  };
  const std::string give_log = "; or give the log itself";
  if (is_split(order, 3)) {
    throw Flaw{"its rows are in no order of time, so none was read",
               "export them sorted by time" + give_log};
  }
  if (returns_ >= 2) {
    throw Flaw{
        "it mixes the lines of applications that ran at once, and does not say which file "
        "each is from, so none was read",
        "export the source or log stream of each row too" + give_log};
  }
  if (is_split(ties_, 1)) {
    throw Flaw{"its rows of equal time are in no one order, so none was read",
               "export them sorted by time and then by their offset in the log" + give_log};
  }
  Arrangement found{.newest_first = order.backward > order.forward};
  found.ties_opposed =
      found.newest_first ? ties_.forward > ties_.backward : ties_.backward > ties_.forward;
  found.records_whole = found.newest_first && further_lines_.forward > further_lines_.backward;
  if (found.newest_first && further_lines_.forward == further_lines_.backward &&
      further_lines_.total() + unclear_gaps_ > 0) {
    throw Flaw{
        "its newest line is first, and it does not show whether a record's further lines "
        "stand above or below it, so none was read",
        "export it oldest first" + give_log};
  }
  return found;
}

}  // namespace tezlens

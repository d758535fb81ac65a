#include "src/cli/input_notes.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "parsers/event/query_id.h"
#include "parsers/text.h"
#include "parsers/tez_id.h"
#include "rules/units.h"
#include "src/format/terminal.h"

namespace tezlens {
namespace {

constexpr int64_t kMaxLinesShown = 10;
constexpr std::chrono::milliseconds kProgressInterval(200);
constexpr size_t kMaxBinariesShown = 10;

bool saw_damage = false;

/// 0 if the size of an input is unknown.
int64_t SizeOnDisk(const std::vector<std::string>& inputs) {
  int64_t total = 0;
  InputWalker walker(inputs);
  while (const std::optional<InputFile> file = walker.Next()) {
    if (!file->skipped.empty()) continue;
    if (!file->size) return 0;
    total += static_cast<int64_t>(*file->size);
  }
  return total;
}

/// `error`, with a better remedy if it is about an input that is an id.
Error Reworded(const Error& error, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (const std::string_view what = error.what();
        !what.starts_with("cannot read ") || !what.ends_with(input))
      continue;
    const std::string remedy = RemedyForId(input);
    if (!remedy.empty()) return {error.what(), error.cause(), remedy, error.code()};
  }
  return error;
}

}  // namespace

std::string RemedyForId(const std::string& input) {
  std::error_code unknown;
  if (Contains(input, "/") || std::filesystem::exists(input, unknown)) return "";
  if (!AccountOf(input).empty()) {
    return fmt::format(
        "that is a query id, not a path: `tezlens explain LOGS --id {0}`, or `tezlens explain --db "
        "FILE --id {0}`",
        input);
  }
  const std::optional<TezId> id = TezId::Parse(input);
  if (!id || Contains(input, ".") || !IsDigit(input.back())) return "";
  return fmt::format(
      "that is an id, not a path: `yarn logs -applicationId {} | tezlens explain`, or `tezlens "
      "explain --db FILE --id {}`; to have YARN asked, add --yarn URL or set HADOOP_CONF_DIR",
      id->ApplicationId(), id->dag >= 0 ? id->DagId() : id->ApplicationId());
}

ExitCode ExitCodeOf(const Error& error) {
  return saw_damage && error.code() == kExitNothingFound ? kExitIo : error.code();
}

InputNotes::InputNotes(IngestOptions& options, const MixedInputs* mixed, bool endless)
    : options_(options), mixed_(mixed), endless_(endless) {
  options.on_input = [this, also = std::move(options.on_input)](const InputReport& report) {
    Add(report);
    if (also) also(report);
  };
  const bool pasting = isatty(STDIN_FILENO) != 0 && std::ranges::count(options.inputs, "-") > 0;
  options.on_progress = [this, wanted = StatusLine::Available() && !pasting](const auto& totals) {
    if (wanted) ShowProgress(totals);
  };
}

std::optional<int64_t> InputNotes::StoredTotal() {
  if (endless_) return std::nullopt;
  const std::vector<std::string>& local =
      mixed_ != nullptr ? mixed_->local_inputs() : options_.inputs;
  // Only a run that lasts pays for this second walk.
  if (!local_total_) local_total_ = SizeOnDisk(local);
  if (mixed_ == nullptr) return local_total_;
  const std::optional<int64_t> remote = mixed_->remote_size();
  if (!remote || (local_total_ == 0 && !local.empty())) return std::nullopt;
  return *remote + *local_total_;
}

void InputNotes::ShowProgress(const IngestTotals& totals) {
  const Clock::time_point now = Clock::now();
  // Until its first bytes come, what writes to a pipe may be asking for a password.
  if (now - shown_at_ < kProgressInterval || (totals.bytes == 0 && totals.stored_bytes == 0))
    return;
  shown_at_ = now;
  status_.Show(DescribeProgress(
      {.elapsed_ms = std::chrono::duration_cast<std::chrono::milliseconds>(now - began_).count(),
       .bytes = static_cast<int64_t>(totals.bytes),
       .records = totals.records,
       .stored_bytes = static_cast<int64_t>(totals.stored_bytes),
       .stored_total = StoredTotal()}));
}

void InputNotes::Add(const InputReport& report) {
  only_name_ = report.name;
  if (!report.skipped.empty() || report.damaged || report.rejected > 0 || !report.notes.empty())
    status_.Clear();
  if (!report.skipped.empty())
    PrintNote(fmt::format("skipped {}: {}", report.name, report.skipped));
  if (report.damaged) {
    for (const Error& error : report.errors) PrintError(Reworded(error, options_.inputs));
    if (report.more_errors > 0)
      PrintNote(fmt::format("{}: and {}", report.name, Counted(report.more_errors, "more error")));
  } else if (!report.errors.empty()) {
    ++binary_;
    if (not_text_.size() < kMaxBinariesShown) not_text_.push_back(report.errors.front());
  }
  for (const std::string& note : report.notes) {
    if (++reported_notes_ <= kMaxLinesShown) PrintNote(note);
  }
  for (const auto& [source, line] : report.first_rejections) {
    if (++reported_rejections_ > kMaxLinesShown) break;
    PrintNote(fmt::format("{}:{}: cannot parse this '{}' line; is it cut or edited?", source,
                          line.line, Abridged(line.literal, 60)));
  }
}

void InputNotes::Finish(const IngestTotals& totals) {
  status_.Clear();
  saw_damage |= totals.damaged > 0;
  const bool found = totals.records > 0 || totals.unchanged > 0;
  if (reported_rejections_ > 0)
    PrintNote(fmt::format("{} rejected in all; `tezlens doctor` shows where",
                          Counted(totals.rejected, "line")));
  if (binary_ > 0 && (found || binary_ > 1 || totals.bytes > 0 || totals.damaged > 0)) {
    std::string note = "skipped what is not text in " + Counted(binary_, "input");
    for (const Error& error : not_text_)
      note += fmt::format("; {}: {}", error.what(), error.cause());
    PrintNote(note + (binary_ > std::ssize(not_text_) ? "; `tezlens doctor` lists all" : ""));
  }
  if (found || totals.interrupted || endless_) return;
  const std::string remedy =
      "give it hive.log or the AM's log: yarn logs -applicationId ID | tezlens explain";
  if (totals.damaged > 0) throw Error("nothing could be read", "", "", kExitIo);
  if (totals.bytes == 0 && binary_ > 0) throw Error(not_text_.front());
  if (totals.inputs == 0 && mixed_ != nullptr && mixed_->left_out()) {
    throw Error("found no log to read", "no file there is of the application or the time asked for",
                "check --id, --since and --until; EMR uploads logs every five minutes",
                kExitNothingFound);
  }
  const std::string where = totals.inputs == 1 ? only_name_ : Counted(totals.inputs, "file");
  const std::string cause = totals.inputs == 0 ? "there is no file to read"
                            : totals.bytes == 0
                                ? "the input is empty"
                                : fmt::format("none of its {} is a message that tezlens knows",
                                              HumanBytes(static_cast<int64_t>(totals.bytes)));
  throw Error("found no Hive or Tez line in " + where, cause, remedy, kExitNothingFound);
}

}  // namespace tezlens

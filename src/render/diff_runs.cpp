#include "src/render/diff_runs.h"

#include <fmt/format.h>

#include <ostream>

#include "rules/diff/usual.h"
#include "rules/path/activity.h"
#include "rules/units.h"
#include "src/format/json.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/render/outcome.h"

namespace tezlens {
namespace {

bool RunFailed(const Dag& dag) { return dag.unsuccessful() || dag.outcome.unsuccessful(); }

std::string Untimed(const RunPair& pair) {
  const TimeChange& time = pair.diff.time;
  if (!time.ms_before && !time.ms_after) return "The logs do not say how long either run took.";
  return fmt::format("The logs do not say how long the {} run took; the other took {}.",
                     pair.NameOf(time.ms_before ? *pair.after : *pair.before),
                     HumanDuration(time.ms_before.value_or(time.ms_after.value_or(0))));
}

void PrintRunIds(std::ostream& out, const RunPair& pair) {
  if (pair.before->anonymous || pair.after->anonymous) return;
  out << Printable(pair.before->id);
  if (pair.earlier_runs >= kFewestRuns)
    out << fmt::format(" (the median of {} earlier runs)", pair.earlier_runs);
  out << " → " << Printable(pair.after->id) << "\n\n";
}

void PrintRunCaveats(std::ostream& out, const RunPair& pair) {
  if (pair.earlier_runs > 0 && pair.earlier_runs < kFewestRuns) {
    out << fmt::format("Only {} succeeded, too few to tell what is usual: that takes {}.\n",
                       Counted(static_cast<int64_t>(pair.earlier_runs), "earlier run"),
                       kFewestRuns);
  }
  const TimeChange& time = pair.diff.time;
  const Measure& am_wait = MeasureNamed(pair.diff.containers, "am_wait_ms");
  constexpr int64_t kNotableMs = 5000;
  if (am_wait.before && am_wait.after && std::abs(*am_wait.after - *am_wait.before) >= kNotableMs &&
      std::ranges::count(time.parts, "am_wait", &TimePart::phase) == 0) {
    out << fmt::format(
        "Before that, the wait for YARN to start the session's AM changed too: {}.\n",
        am_wait.Text());
  }
  for (const Dag* dag : {pair.before, pair.after}) {
    if (!RunFailed(*dag)) continue;
    out << fmt::format(
        "The {} run: {}\n", pair.NameOf(*dag),
        Styled(OutcomeLabel(dag->outcome.state, dag->state.value_or("")), Style::kBad));
  }
}

void PrintSection(std::ostream& out, std::string_view title, const Table& table) {
  if (table.empty()) return;
  out << "\n" << Styled(title, Style::kBold) << "\n";
  table.Print(out, "  ");
}

std::string InTenths(int64_t milliseconds) {
  return fmt::format("{:.1f} s", static_cast<double>(milliseconds) / 1000);
}

void PrintTimeParts(std::ostream& out, const TimeChange& time) {
  constexpr size_t kMostRows = 8;
  constexpr int64_t kLeastMs = 100;
  Table table("rlrlr");
  const auto add = [&](const std::string& label, const TimePart& part) {
    table.Add({(part.change() < 0 ? "-" : "+") + InTenths(std::abs(part.change())), label,
               InTenths(part.ms_before), "→", InTenths(part.ms_after)});
  };
  TimePart rest;
  size_t rows = 0;
  bool off_path = false;
  for (const TimePart& part : time.parts) {
    const int64_t change = std::abs(part.change());
    if (rows == kMostRows || change < kLeastMs || change * 50 < std::abs(time.parts[0].change())) {
      rest.ms_before += part.ms_before;
      rest.ms_after += part.ms_after;
      continue;
    }
    add(Printable((part.vertex.empty() ? "" : part.vertex + ": ") + Activity(part.phase)), part);
    ++rows;
    off_path |= !part.vertex.empty() && (part.ms_before == 0 || part.ms_after == 0);
  }
  if (rows > 0 && rest.ms_before + rest.ms_after > 0) add("everything else", rest);
  PrintSection(out, "Where the time changed", table);
  if (off_path)
    out << "  Only time on the critical path counts: at 0 s, the DAG did not wait for it.\n";
  if (!time.phases_left_out.empty()) {
    out << fmt::format("{}Left out, as only one run's logs time it: {}.\n",
                       table.empty() ? "\n" : "  ",
                       Printable(fmt::format("{}", fmt::join(time.phases_left_out, ", "))));
  }
}

/// Long values, such as Java options, are shown from the word at which they part.
std::string ValuesText(const SettingChange& change) {
  constexpr size_t kWidth = 50;
  size_t common = 0;
  if (change.before && change.after) {
    const auto parting = std::ranges::mismatch(*change.before, *change.after).in1;
    const auto at = static_cast<size_t>(parting - change.before->begin());
    if (at > kWidth / 2) common = change.before->find_last_of(" ,", at - 1) + 1;
  }
  const auto shown = [&](const std::optional<std::string>& value) -> std::string {
    if (!value) return "not set";
    if (value->empty()) return "empty";
    return (common > 0 ? "…" : "") + Abridged(std::string_view(*value).substr(common), kWidth);
  };
  return shown(change.before) + " → " + shown(change.after);
}

void PrintMissingSettings(std::ostream& out, const RunPair& pair) {
  const SettingChanges& settings = pair.diff.settings;
  if (settings.sessions != SettingChanges::kWhole) {
    out << (settings.sessions == SettingChanges::kNone
                ? "  The sessions' settings are not compared"
                : "  Of the sessions' settings, only the few in the AM's log are compared")
        << ": add each run's Tez history.\n";
  }
  if (settings.queries_compared()) return;
  const std::string whose =
      settings.query_logged_before == settings.query_logged_after
          ? "queries' own settings"
          : fmt::format("{} query's own settings",
                        pair.NameOf(settings.query_logged_before ? *pair.after : *pair.before));
  out << "  The logs lack the " << whose << ", so a SET after the session opened does not show.\n"
      << "  Tez's history holds them after:  "
         "SET tez.runtime.convert.user-payload.to.history-text=true;\n"
         "  So do the files of Hive's HiveProtoLoggingHook.\n";
}

void PrintChangedSettings(std::ostream& out, const RunPair& pair) {
  constexpr std::string_view kScopes[] = {"of the session", "of the query",
                                          "had no effect: it was SET after the session opened"};
  constexpr size_t kKeyWidth = 80;
  const SettingChanges& settings = pair.diff.settings;
  Table table;
  for (const SettingChange& change : settings.changes) {
    table.Add(
        {Abridged(change.key, kKeyWidth), ValuesText(change), std::string(kScopes[change.scope])});
  }
  out << "\n" << Styled("Settings that changed", Style::kBold) << "\n";
  table.Print(out, "  ");
  if (table.empty() && (settings.sessions != SettingChanges::kNone || settings.queries_compared()))
    out << "  None of those that are logged.\n";
  if (pair.shared) out << "  With --share, only those of task counts and memory are compared.\n";
  PrintMissingSettings(out, pair);
}

Table MeasureTable(const std::vector<Measure>& measures) {
  Table table;
  for (const Measure& measure : measures) {
    if (measure.before && measure.after && (measure.before != 0 || measure.after != 0))
      table.Add({measure.label, measure.Text()});
  }
  return table;
}

void PrintData(std::ostream& out, const RunDiff& diff) {
  constexpr size_t kMostVertices = 5;
  constexpr double kNotable = 1.1;
  std::vector<Measure> moved = diff.inputs;
  std::erase_if(moved, [](const Measure& input) { return !input.Moved(kNotable); });
  std::ranges::stable_sort(moved, std::greater(), [](const Measure& input) {
    return std::abs(static_cast<double>(*input.after) - static_cast<double>(*input.before));
  });
  moved.resize(std::min(moved.size(), kMostVertices));
  Table table = MeasureTable(diff.data);
  for (const Measure& input : moved) table.Add({"Into " + Printable(input.label), input.Text()});
  PrintSection(out, "Data", table);
}

void WriteIds(JsonWriter& json, const RunPair& pair) {
  json.Text("dag_id_before", pair.before->id).Text("dag_id_after", pair.after->id);
}

void WriteTimeParts(JsonWriter& json, const std::vector<RunPair>& pairs) {
  for (const auto member : {&TimeChange::ms_before, &TimeChange::ms_after}) {
    std::optional<int64_t> sum = 0;
    for (const RunPair& pair : pairs) {
      const std::optional<int64_t>& own = pair.diff.time.*member;
      sum = sum && own ? std::optional(*sum + *own) : std::nullopt;
    }
    json.Member(member == &TimeChange::ms_before ? "duration_ms_before" : "duration_ms_after", sum);
  }
  std::vector<std::pair<const TimePart*, const RunPair*>> parts;
  for (const RunPair& pair : pairs) {
    for (const TimePart& part : pair.diff.time.parts) parts.emplace_back(&part, &pair);
  }
  std::ranges::stable_sort(parts, std::greater(),
                           [](const auto& entry) { return std::abs(entry.first->change()); });
  json.Objects("time", parts, [&](const auto& entry) {
    const TimePart& part = *entry.first;
    json.Member("phase", part.phase).Text("vertex", part.vertex);
    json.Member("ms_before", part.ms_before).Member("ms_after", part.ms_after);
    json.Member("scope", part.of_query ? "query" : "dag");
    WriteIds(json, *entry.second);
  });
}

void WriteChangedSettings(JsonWriter& json, const RunPair& pair) {
  for (const SettingChange& change : pair.diff.settings.changes) {
    json.BeginObject().Member("key", change.key);
    json.Member("before", change.before).Member("after", change.after);
    json.Member("scope", change.scope == SettingChange::kSession ? "session" : "query");
    json.Member("ignored", change.scope == SettingChange::kIgnored);
    WriteIds(json, pair);
    json.EndObject();
  }
}

void WriteDagPair(JsonWriter& json, const RunPair& pair) {
  const RunDiff& diff = pair.diff;
  WriteIds(json, pair);
  json.Member("summary", FirstSentence(pair));
  json.Member("earlier_runs",
              pair.earlier_runs > 0 ? std::optional(pair.earlier_runs) : std::nullopt);
  json.Member("duration_ms_before", diff.time.ms_before)
      .Member("duration_ms_after", diff.time.ms_after)
      .Member("phases_left_out", diff.time.phases_left_out)
      .Member("session_settings_compared", diff.settings.sessions == SettingChanges::kWhole)
      .Member("query_settings_compared", diff.settings.queries_compared());
  for (const std::vector<Measure>* measures : {&diff.data, &diff.containers}) {
    for (const Measure& measure : *measures) {
      json.Member(std::string(measure.key) + "_before", measure.before);
      json.Member(std::string(measure.key) + "_after", measure.after);
    }
  }
}

}  // namespace

std::string_view RunPair::NameOf(const Dag& dag) const {
  if (earlier_runs > 0) return &dag == before ? "earlier" : "later";
  return &dag == before ? "first" : "second";
}

std::string FirstSentence(const RunPair& pair) {
  const TimeChange& time = pair.diff.time;
  if (!time.known()) return Untimed(pair);
  const std::string times = HumanDuration(*time.ms_before) + " → " + HumanDuration(*time.ms_after);
  if (RunFailed(*pair.before) || RunFailed(*pair.after))
    return fmt::format("A run did not succeed, so the times ({}) may be of different work.", times);
  const int64_t change = std::abs(time.change());
  constexpr int64_t kLeastMs = 500;
  constexpr int64_t kLeastPercent = 3;
  if (change < kLeastMs || change * 100 < kLeastPercent * *time.ms_before)
    return fmt::format("Both runs took about the same time ({}).", times);
  return fmt::format("{} run was {} {}{} ({}): {}.", pair.earlier_runs > 0 ? "This" : "The second",
                     HumanDuration(change), time.change() > 0 ? "slower" : "faster",
                     pair.earlier_runs >= kFewestRuns ? " than usual" : "", times, pair.diff.Why());
}

void PrintRuns(std::ostream& out, const RunPair& pair) {
  PrintRunIds(out, pair);
  out << Styled(Printable(FirstSentence(pair)), Style::kBold) << "\n";
  PrintRunCaveats(out, pair);
  PrintTimeParts(out, pair.diff.time);
  PrintChangedSettings(out, pair);
  PrintData(out, pair.diff);
  PrintSection(out, "Containers", MeasureTable(pair.diff.containers));
}

void WriteRuns(JsonWriter& json, const std::vector<RunPair>& pairs) {
  WriteTimeParts(json, pairs);
  json.Key("settings").BeginArray();
  for (const RunPair& pair : pairs) WriteChangedSettings(json, pair);
  json.EndArray().Objects("dags", pairs, [&](const RunPair& pair) { WriteDagPair(json, pair); });
}

}  // namespace tezlens

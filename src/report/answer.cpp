#include "src/report/answer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "rules/audit/finding.h"
#include "rules/path/activity.h"
#include "src/render/time_account.h"
#include "src/report/data.h"

namespace tezlens {
namespace {

/// Pairs of a start and a length, in thousandths of the DAG's time. Those that touch are joined.
std::vector<std::vector<int64_t>> Stretches(const Dag& dag, const PathPart& part) {
  constexpr double kParts = 1000;
  const int64_t whole = dag.duration_ms.value_or(0);
  std::vector<std::vector<int64_t>> stretches;
  for (const PathSegment* segment : part.segments) {
    if (!segment->started_at) return {};
    const int64_t begin = *segment->started_at - dag.started_at.value_or(0);
    const auto from = static_cast<int64_t>(kParts * Share(begin, whole));
    const auto to = static_cast<int64_t>(kParts * Share(begin + segment->duration_ms, whole));
    if (stretches.empty() || from > stretches.back()[0] + stretches.back()[1])
      stretches.push_back({from, 0});
    stretches.back()[1] = to - stretches.back()[0];
  }
  return stretches;
}

void WriteMeasures(JsonWriter& json, const RunDiff& diff) {
  constexpr std::string_view kUnits[] = {"count", "bytes", "mb", "mb_seconds", "ms"};
  json.Key("measures").BeginArray();
  for (const std::vector<Measure>* measures : {&diff.data, &diff.containers}) {
    for (const Measure& measure : *measures) {
      if (measure.before.value_or(0) == 0 && measure.after.value_or(0) == 0) continue;
      json.BeginObject().Member("label", measure.label).Member("unit", kUnits[measure.unit]);
      json.Member("before", measure.before).Member("after", measure.after).EndObject();
    }
  }
  json.EndArray();
}

}  // namespace

void WriteTimeAccount(JsonWriter& json, std::string_view key, const Dag& dag,
                      const ExplainContext& context) {
  const TimeAccount account = AccountOfTime(dag, context);
  json.Key(key).BeginObject();
  json.Text("cause", account.cause)
      .Text("why_idle", account.why_idle)
      .Member("rest_ms", account.rest_ms)
      .Text("caveat", account.caveat)
      .Text("around", account.around);
  json.Objects("parts", account.rows, [&](const TimeAccount::Row& row) {
    json.Member("phase", Name(row.part.phase))
        .Member("label", row.label)
        .Text("detail", row.detail)
        .Member("ms", row.part.duration_ms)
        .Member("stretches", Stretches(dag, row.part));
  });
  json.EndObject();
}

void WriteComparison(JsonWriter& json, const RunPair& pair, const ExplainContext& context) {
  constexpr size_t kLongestValue = 500;
  const auto clipped = [](const std::optional<std::string>& value) {
    return value ? std::optional(Clipped(*value, kLongestValue)) : std::nullopt;
  };
  const RunDiff& diff = pair.diff;
  json.Key("comparison").BeginObject();
  json.Member("summary", FirstSentence(pair)).Member("earlier_runs", pair.earlier_runs);
  WriteSummary(json.Key("before").BeginObject(), *pair.before);
  WriteTimeAccount(json.EndObject(), "time_before", *pair.before, context);
  json.Objects("parts", diff.time.parts, [&](const TimePart& part) {
    json.Member("label", (part.vertex.empty() ? "" : part.vertex + ": ") + Activity(part.phase));
    json.Member("before", part.ms_before).Member("after", part.ms_after);
  });
  json.Objects("settings", diff.settings.changes, [&](const SettingChange& change) {
    json.Member("key", change.key)
        .Member("before", clipped(change.before))
        .Member("after", clipped(change.after))
        .Member("ignored", change.scope == SettingChange::kIgnored);
  });
  json.Member("sessions_compared", diff.settings.sessions == SettingChanges::kWhole)
      .Member("queries_compared", diff.settings.queries_compared());
  WriteMeasures(json, diff);
  json.EndObject();
}

}  // namespace tezlens

#include "src/render/diff.h"

#include <fmt/core.h>

#include <ostream>

#include "rules/advice/compare.h"
#include "rules/advice/pairing.h"
#include "rules/number.h"
#include "rules/units.h"
#include "src/format/json.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/render/vertex_label.h"

namespace tezlens {
namespace {

std::optional<int64_t> Tasks(const Vertex* vertex) {
  return vertex != nullptr ? std::optional<int64_t>(vertex->tasks) : std::nullopt;
}

std::string Count(const Vertex& vertex) { return vertex.tasks ? Commas(*vertex.tasks) : "unknown"; }

/// "890", or "402 (380 to 431)".
std::string WithRange(const Estimate& tasks) {
  if (tasks.low == tasks.high) return Commas(tasks.best);
  return fmt::format("{} ({} to {})", Commas(tasks.best), Commas(tasks.low), Commas(tasks.high));
}

std::string Title(const Vertex& vertex) {
  const std::string table = vertex.inputs.empty() ? "" : vertex.inputs[0].table;
  return VertexLabel(vertex) + (table.empty() ? "" : "   " + Printable(table));
}

void PrintRemainder(std::ostream& out, const Comparison& comparison, int64_t tasks_after) {
  if (!comparison.missing.empty()) out << "  Missing: " << comparison.missing << ".\n";
  const int64_t left = comparison.unaccounted.value_or(0);
  if (left == 0) return;
  out << fmt::format("  Not accounted for: {} {}.", Counted(std::abs(left), "task"),
                     left > 0 ? "more" : "fewer");
  if (const auto& modelled = comparison.modelled) {
    const bool within = tasks_after >= modelled->low && tasks_after <= modelled->high;
    // A wide range is doubt about the files. Packing alone moves a count only a little.
    const bool slight = std::abs(left) <= std::max<int64_t>(modelled->best / 10, 2);
    out << fmt::format(" With every change above the model gives {}; {}.", WithRange(*modelled),
                       within && slight
                           ? "packing varies that much"
                           : "something unlogged differs, such as file sizes, hosts or a setting");
  }
  out << "\n";
}

bool HaveOneCount(const VertexPair& pair) {
  return Tasks(pair.first) && Tasks(pair.first) == Tasks(pair.second);
}

void PrintPair(std::ostream& out, const Vertex& before, const Vertex& after) {
  const std::string title =
      Title(before) == Title(after) ? Title(after) : Title(before) + " → " + Title(after);
  out << Styled(title, Style::kBold) << "   " << Count(before) << " → " << Count(after) << " tasks";
  if (before.limited_by != after.limited_by && before.limited_by != Limit::kUnknown &&
      after.limited_by != Limit::kUnknown) {
    out << "   limited by " << Name(before.limited_by) << ", then by " << Name(after.limited_by);
  }
  out << "\n";
  if (LacksAmLog(before) || LacksAmLog(after)) {
    out << "  Cannot tell why without the AM's log.\n";
    return;
  }
  const Comparison comparison = Compare(before, after);
  Table table;
  for (const Cause& cause : comparison.causes) {
    table.Add({std::string(cause.input), cause.Values(),
               fmt::format("{} → {} tasks, estimated", Commas(cause.tasks_from),
                           Commas(cause.tasks_to))});
  }
  for (const Cause& cause : comparison.no_effect) {
    table.Add({std::string(cause.input), cause.Values(), "did not decide"});
  }
  table.Print(out, "  ");
  PrintRemainder(out, comparison, after.tasks.value_or(0));
}

void PrintHowToFetch(std::ostream& out, const Dag& dag, std::string_view run) {
  out << fmt::format("For the {} run's AM log:  yarn logs -applicationId {}\n", run,
                     dag.application_id.empty() ? "ID" : Printable(dag.application_id));
}

void PrintUnchanged(std::ostream& out, const std::vector<VertexPair>& pairs) {
  constexpr int64_t kMostNamed = 6;
  std::string names;
  int64_t unchanged = 0;
  for (const VertexPair& pair : pairs) {
    if (!HaveOneCount(pair) || ++unchanged > kMostNamed) continue;
    names += fmt::format("{}{} ({})", names.empty() ? "" : ", ", VertexLabel(*pair.second),
                         Count(*pair.second));
  }
  if (unchanged > kMostNamed) names += fmt::format(" and {} more", Commas(unchanged - kMostNamed));
  if (unchanged > 0) out << "The same task count in both runs: " << names << ".\n";
}

/// A number or a flag, with the bounds beside it if the log gives only those.
void WriteValue(JsonWriter& json, const std::string& key, const InputValue& value) {
  if (value.text.empty()) {
    json.Key(key).Null().Member(key + "_low", value.low).Member(key + "_high", value.high);
  } else if (const auto whole = AsNumber<int64_t>(value.text)) {
    json.Member(key, whole);
  } else if (const auto real = AsNumber<double>(value.text)) {
    json.Member(key, real);
  } else {
    json.Member(key, value.text == "true");
  }
}

void WriteCauses(JsonWriter& json, std::string_view key, const std::vector<Cause>& causes) {
  json.Key(key).BeginArray();
  for (const Cause& cause : causes) {
    json.BeginObject().Member("input", cause.input);
    WriteValue(json, "before", cause.before);
    WriteValue(json, "after", cause.after);
    json.Member("tasks_from", cause.tasks_from).Member("tasks_to", cause.tasks_to).EndObject();
  }
  json.EndArray();
}

}  // namespace

void PrintDiff(std::ostream& out, const RunPair& pair) {
  const Dag& before = *pair.before;
  const Dag& after = *pair.after;
  PrintRuns(out, pair);
  out << "\n";
  bool first_lacks = false;
  bool second_lacks = false;
  const std::vector<VertexPair> vertices = PairVertices(before, after);
  for (const auto& [a, b] : vertices) {
    if (HaveOneCount({a, b})) continue;
    if (a != nullptr && b != nullptr) {
      PrintPair(out, *a, *b);
      first_lacks = first_lacks || LacksAmLog(*a);
      second_lacks = second_lacks || LacksAmLog(*b);
    } else {
      const Vertex& only = a != nullptr ? *a : *b;
      out << Styled(Title(only), Style::kBold) << "   "
          << (only.tasks ? Counted(*only.tasks, "task") + ", " : "") << "only in the "
          << pair.NameOf(a != nullptr ? before : after) << " run\n";
    }
  }
  PrintUnchanged(out, vertices);
  if (first_lacks || second_lacks) out << "\n";
  if (first_lacks) PrintHowToFetch(out, before, pair.NameOf(before));
  if (second_lacks) PrintHowToFetch(out, after, pair.NameOf(after));
}

void WriteDiff(JsonWriter& json, const Dag& before, const Dag& after) {
  for (const auto& [a, b] : PairVertices(before, after)) {
    const Comparison comparison = a != nullptr && b != nullptr
                                      ? Compare(*a, *b)
                                      : Comparison{.missing = "the vertex is in one run only"};
    json.BeginObject()
        .Text("vertex", (b != nullptr ? b : a)->name)
        .Text("vertex_before", a != nullptr ? a->name : "")
        .Text("dag_id_before", before.id)
        .Text("dag_id_after", after.id)
        .Text("query_state_before", before.outcome.state)
        .Text("query_state_after", after.outcome.state)
        .Member("tasks_before", Tasks(a))
        .Member("tasks_after", Tasks(b));
    WriteCauses(json, "causes", comparison.causes);
    WriteCauses(json, "other_changes", comparison.no_effect);
    json.Member("unaccounted_tasks", comparison.unaccounted)
        .Text("missing", comparison.missing)
        .EndObject();
  }
}

}  // namespace tezlens

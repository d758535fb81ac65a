#include "src/render/whatif.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "rules/units.h"
#include "src/format/json.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/render/vertex_label.h"
#include "src/render/waves.h"
#include "src/render/whatif_time.h"

namespace tezlens {
namespace {

int64_t Percentile(const std::vector<int64_t>& ascending, size_t percent) {
  return ascending[(ascending.size() - 1) * percent / 100];
}

std::string Headline(const VertexAnswer& answer) {
  const Prediction& prediction = answer.prediction;
  const Number& now = answer.vertex->tasks;
  const std::string from = now ? Commas(*now) + " → " : "";
  if (!prediction.failure.empty()) return from + Styled("Tez would fail", Style::kBad);
  if (!prediction.tasks) return from + "unknown";
  const Estimate& tasks = *prediction.tasks;
  if (prediction.exact) return from + Counted(tasks.best, "task") + "   exact";
  if (prediction.range_only) {
    return fmt::format("{}{} to {}", from, Commas(tasks.low), Counted(tasks.high, "task"));
  }
  if (tasks.low != tasks.high) {
    return fmt::format("{}{}   estimated, {} to {}", from, Counted(tasks.best, "task"),
                       Commas(tasks.low), Commas(tasks.high));
  }
  if (now == tasks.best) return Counted(tasks.best, "task") + "   unchanged";
  return from + Counted(tasks.best, "task") + "   estimated";
}

/// The way from the slots to the groups that Tez wants.
std::string Derivation(const Prediction& prediction) {
  if (!prediction.wanted) return "";
  const std::string wanted = Counted(*prediction.wanted, "group");
  const std::string splits = Counted(prediction.splits.value_or(0), "split");
  const std::string asked =
      prediction.slots && prediction.requested
          ? fmt::format("With {}, the request is for {}", Counted(*prediction.slots, "slot"),
                        Counted(*prediction.requested, "group"))
          : "The request stays";
  switch (prediction.limited_by) {
    case Limit::kSplitCount:
      return fmt::format("split-count asks for {}, packed from {}.", wanted, splits);
    case Limit::kMinSize:
      return fmt::format("{}; min-size lowers that to {}, packed from {}.", asked, wanted, splits);
    case Limit::kMaxSize:
      return fmt::format("{}; max-size raises that to {}, packed from {}.", asked, wanted, splits);
    case Limit::kInputSplits:
      return fmt::format("Tez wants {} and has {}, so each split is a task.", wanted, splits);
    default:
      return fmt::format("{}, packed from {}.", asked, splits);
  }
}

std::string ListingVerdict(const ListingCheck& check) {
  if (check.reproduces) return "It reproduces the logged count.";
  if (!check.used) return "It does not fit the log, so this count is from the log alone.";
  if (!check.replayed) return "No log checks this replay, which assumes Hive 2.1 or later.";
  return fmt::format("With the logged settings it gives {}.", Counted(*check.replayed, "task"));
}

void AddLines(Table& table, std::string label, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    if (!line.empty()) table.Add({std::exchange(label, ""), Printable(line)});
  }
}

void AddListing(Table& table, const ListingCheck& check, const std::vector<int64_t>& groups) {
  table.Add({"Listing", fmt::format("{}, {}. {}", Counted(check.files, "file"),
                                    HumanBytes(check.bytes), ListingVerdict(check))});
  AddLines(table, "Disagrees", check.disagreements);
  std::vector<std::string> largest;
  largest.reserve(check.largest.size());
  for (const ListedFile& file : check.largest) {
    largest.push_back(HumanBytes(file.size) + "  " + file.path);
  }
  AddLines(table, "Largest", largest);
  if (groups.empty()) return;
  table.Add(
      {"Groups",
       fmt::format("{} to {}; median {}; eight in ten from {} to {}", HumanBytes(groups.front()),
                   HumanBytes(groups.back()), HumanBytes(Percentile(groups, 50)),
                   HumanBytes(Percentile(groups, 10)), HumanBytes(Percentile(groups, 90)))});
}

void PrintVertex(std::ostream& out, const VertexAnswer& answer, bool planned) {
  const Vertex& vertex = *answer.vertex;
  const Prediction& prediction = answer.prediction;
  const std::string table_name = vertex.inputs.empty() ? "" : vertex.inputs[0].table;
  out << Styled(planned ? "Planned without a log" : VertexLabel(vertex), Style::kBold) << "   "
      << (table_name.empty() ? "" : Printable(table_name) + "   ") << Headline(answer) << "\n";

  Table table;
  AddLines(table, "Why", {prediction.failure, Derivation(prediction)});
  AddLines(table, "Missing", {prediction.missing});
  if (answer.listing) AddListing(table, *answer.listing, answer.group_bytes);
  if (answer.waves && answer.waves->tasks > 1)
    AddLines(table, "Waves", DescribeWaves(*answer.waves));
  AddLines(table, "Note", prediction.notes);
  table.Print(out, "  ");
}

void WriteListing(JsonWriter& json, const VertexAnswer& answer) {
  if (!answer.listing) {
    json.Null();
    return;
  }
  const ListingCheck& check = *answer.listing;
  json.BeginObject()
      .Member("files", check.files)
      .Member("bytes", check.bytes)
      .Member("used", check.used)
      .Member("reproduces", check.reproduces)
      .Member("replayed_tasks", check.replayed)
      .Member("disagreements", check.disagreements)
      .Key("largest_files")
      .BeginArray();
  for (const ListedFile& file : check.largest) {
    json.BeginObject().Member("path", file.path).Member("bytes", file.size).EndObject();
  }
  json.EndArray().Key("group_bytes");
  if (answer.group_bytes.empty()) {
    json.Null();
  } else {
    json.BeginObject();
    for (const auto& [key, percent] :
         {std::pair{"min", 0}, {"p10", 10}, {"median", 50}, {"p90", 90}, {"max", 100}}) {
      json.Member(key, Percentile(answer.group_bytes, percent));
    }
    json.EndObject();
  }
  json.EndObject();
}

}  // namespace

void PrintAnswer(std::ostream& out, const Dag& dag, const Question& question,
                 const DagAnswer& answer) {
  const bool planned = dag.id.empty();
  if (!planned && !dag.anonymous) {
    out << Styled(Printable(dag.id), Style::kBold) << (dag.sql.empty() ? "" : "   ")
        << Abridged(dag.sql, 70) << "\n\n";
  }
  if (answer.advice) {
    const std::string aim =
        fmt::format("{}{}", Counted(question.target_tasks.value_or(0), "task"),
                    planned ? "" : " in " + VertexLabel(*answer.vertices[0].vertex));
    const TargetAdvice& advice = *answer.advice;
    const bool missed = !advice.reached && !advice.if_splittable && advice.prediction.tasks;
    out << (missed ? "-- Cannot reach " : "-- For ") << aim
        << (advice.if_splittable ? ", only if its files can be split, as gzip text cannot. " : ". ")
        << Printable(advice.reason) << "\n";
    if (missed && answer.set != question.change.set) out << "-- These settings come closest:\n";
  }
  if (!answer.set.empty()) out << answer.set.Statements("\n") << "\n";
  if (const std::string note = WhitelistNote(answer.set); !note.empty())
    out << "-- " << note << "\n";
  if (answer.set.NeedNewSession())
    out << "-- Tez reads container reuse and slow start when a session opens, and ignores a later "
           "SET.\n";
  if (answer.advice || !answer.set.empty()) out << "\n";
  for (const VertexAnswer& vertex : answer.vertices) {
    if (answer.advice && &vertex - answer.vertices.data() == 1) {
      out << "\nThe DAG's other vertices, under the same settings:\n";
    }
    PrintVertex(out, vertex, planned);
  }
}

void WriteAnswer(JsonWriter& json, const Dag& dag, const Question& question,
                 const DagAnswer& answer, const simulation::Forecast& forecast) {
  for (const VertexAnswer& vertex : answer.vertices) {
    const Prediction& prediction = vertex.prediction;
    json.BeginObject()
        .Text("dag_id", dag.id)
        .Text("vertex", vertex.vertex->name)
        .Member("tasks_now", std::optional<int64_t>(vertex.vertex->tasks));
    WriteEstimate(json, "tasks", prediction.tasks, prediction.range_only);
    WriteSettings(json.Member("exact", prediction.exact), "set", answer.set);
    json.Text("limited_by", Name(prediction.limited_by))
        .Member("available_slots", prediction.slots)
        .Member("desired_splits", prediction.wanted)
        .Member("input_splits", prediction.splits)
        .Text("error", prediction.failure)
        .Text("missing", prediction.missing)
        .Member("notes", prediction.notes)
        .Key("target");
    if (answer.advice && &vertex == answer.vertices.data()) {
      json.BeginObject()
          .Member("tasks", question.target_tasks)
          .Member("reached", answer.advice->reached)
          .Member("if_splittable", answer.advice->if_splittable)
          .Member("reason", answer.advice->reason)
          .EndObject();
    } else {
      json.Null();
    }
    WriteListing(json.Key("listing"), vertex);
    WriteWaves(json.Key("waves_as_run"), vertex.waves);
    const auto timed =
        std::ranges::find(forecast.vertices, vertex.vertex, &simulation::VertexForecast::vertex);
    const bool known = timed != forecast.vertices.end();
    json.Member("span_ms_now", known ? std::optional(timed->span_ms_now) : std::nullopt);
    WriteEstimate(json, "estimated_span_ms", known ? std::optional(timed->span_ms) : std::nullopt);
    json.EndObject();
  }
}

}  // namespace tezlens

#include "src/columns/json_columns.h"
#include "src/render/explain.h"
#include "src/render/explain_findings.h"

namespace tezlens {
namespace {

void WritePosition(JsonWriter& json, const Position& at) {
  json.Text("source", at.source ? *at.source : "");
  json.Member("line", at.source ? std::optional(at.line) : std::nullopt);
}

void WriteInputs(JsonWriter& json, const Vertex& vertex, const ExplainContext& context) {
  json.Objects("inputs", vertex.inputs, [&](const Input& input) {
    json.Text("alias", input.alias).Text("table", input.table).Member("paths", input.paths);
    json.Member("directories", input.directories);
    json.Member("known_partitions", context.partitions ? context.partitions(input) : std::nullopt);
  });
  json.Objects("pruning", vertex.pruning, [&](const Pruning& pruning) {
    WriteMembers(json, PruningColumns(), pruning);
    json.Member("waited_for", pruning.waited_for);
  });
}

void WriteChecks(JsonWriter& json, const Vertex& vertex) {
  json.Objects("groupings", vertex.groupings,
               [&](const Grouping& g) { WriteMembers(json, GroupingColumns(), g); });
  json.Objects("settings", vertex.settings, [&](const Setting& setting) {
    json.Text("name", setting.key).Text("basis", Name(setting.basis)).Text("value", setting.value);
    json.Member("low", setting.low).Member("high", setting.high).Text("note", setting.note);
    WritePosition(json, setting.at);
  });
  json.Objects("steps", vertex.steps,
               [&](const Step& step) { WriteMembers(json, CheckColumns(), step); });
  json.Objects("missing", vertex.gaps,
               [&](const Gap& gap) { json.Text("what", gap.line).Text("remedy", gap.remedy); });
}

}  // namespace

void WriteDag(JsonWriter& json, const Dag& dag) {
  WriteMembers(json.BeginObject(), DagColumns(), dag);
  json.Objects("critical_path", dag.critical_path,
               [&](const PathSegment& segment) { WriteMembers(json, PathColumns(), segment); });
  WriteFindings(json, dag);
  json.EndObject();
}

void WriteVertex(JsonWriter& json, const Dag& dag, const Vertex& vertex,
                 const ExplainContext& context) {
  WriteMembers(json.BeginObject(), VertexColumns(), vertex, &dag);
  json.Member("upstream", vertex.upstream);
  WriteInputs(json, vertex, context);
  WriteChecks(json, vertex);
  json.EndObject();
}

void WriteQuery(JsonWriter& json, const Query& query) {
  WriteMembers(json.BeginObject(), QueryColumns(), QueryRow{query});
  json.EndObject();
}

}  // namespace tezlens

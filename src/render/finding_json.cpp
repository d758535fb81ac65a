#include "src/render/finding_json.h"

#include <sstream>

namespace tezlens {
namespace {

void WriteEvidence(JsonWriter& json, const std::vector<Evidence>& evidence) {
  json.BeginArray();
  for (const Evidence& item : evidence) {
    json.BeginObject().Member("name", item.name).Member("value", item.value);
    json.Member("unit", Name(item.unit)).Member("basis", Name(item.basis));
    json.Text("at", item.at.Cite()).EndObject();
  }
  json.EndArray();
}

}  // namespace

void WriteFindingMembers(JsonWriter& json, const Finding& finding) {
  json.Member("rule", finding.rule).Member("severity", Name(finding.severity));
  json.Text("kind", finding.kind).Text("application_id", finding.application_id);
  json.Text("dag_id", finding.dag_id).Text("vertex", finding.vertex);
  json.Text("query_id", finding.query_id).Text("user", finding.user).Text("queue", finding.queue);
  json.Text("shape", finding.shape).Member("message", finding.message);
  WriteEvidence(json.Key("evidence"), finding.evidence);
  json.Member("advice", finding.advice).Key("set").BeginObject();
  for (const auto& [key, value] : finding.remedy.set) json.Member(key, value);
  json.EndObject().Member("predicted_tasks", finding.remedy.tasks);
  json.Member("predicted_tasks_low", finding.remedy.tasks_low);
  json.Member("predicted_tasks_high", finding.remedy.tasks_high);
  json.Member("container_ms", finding.container_ms).Member("fingerprint", finding.fingerprint);
}

std::string EvidenceJson(const std::vector<Evidence>& evidence) {
  std::ostringstream out;
  {
    JsonWriter json(out, JsonWriter::kCompact);
    WriteEvidence(json, evidence);
  }
  std::string text = std::move(out).str();
  text.pop_back();
  return text;
}

}  // namespace tezlens

#include "src/columns/json_columns.h"

#include "rules/audit/finding.h"
#include "src/format/time.h"

namespace tezlens {

void JsonMember::Integer(int64_t number) {
  column_.type == ColumnSpec::kTime ? json_.Text(column_.name, UtcTime(number))
                                    : json_.Member(column_.name, number);
}

void WriteMember(JsonWriter& json, std::string_view name, const Dag& dag) {
  for (const Column<Dag>& column : DagColumns().columns) {
    JsonMember member(json, column);
    if (column.name == name) return column.write(dag, member);
  }
}

void WriteFindingMembers(JsonWriter& json, const FindingRow& row) {
  WriteMembers(json, FindingColumns(), row);
  WriteEvidence(json.Key("evidence"), *row.finding);
  json.Key("set").BeginObject();
  for (const auto& [key, value] : row.finding->remedy.set) json.Member(key, value);
  json.EndObject();
}

}  // namespace tezlens

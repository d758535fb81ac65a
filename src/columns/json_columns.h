#pragma once

#include "src/columns/tables.h"
#include "src/format/json.h"

namespace tezlens {

/// Writes a column's value as a member of the open object.
class JsonMember : public CellWriter {
 public:
  JsonMember(JsonWriter& json, const ColumnSpec& column) : json_(json), column_(column) {}

  void Integer(int64_t number) override;
  void Real(float number) override { json_.Member(column_.name, number); }
  void Text(std::string_view text) override { json_.Text(column_.name, text); }
  void Flag(bool flag) override { json_.Member(column_.name, flag); }

 private:
  JsonWriter& json_;
  const ColumnSpec& column_;
};

/// The member of this name of a DAG.
void WriteMember(JsonWriter& json, std::string_view name, const Dag& dag);

/// The members of an entity's object, which the caller opens and closes. Those of its DAG are left
/// out without `dag`.
template <typename Entity>
void WriteMembers(JsonWriter& json, const ColumnTable<Entity>& table,
                  const std::type_identity_t<Entity>& entity, const Dag* dag = nullptr) {
  for (const Column<Entity>& column : table.columns) {
    if (!column.In(ColumnSpec::kJson)) continue;
    if (column.origin == ColumnSpec::kOwn) {
      JsonMember member(json, column);
      column.write(entity, member);
    } else if (dag != nullptr) {
      WriteMember(json, column.name, *dag);
    }
  }
}

/// A finding's evidence, as an array.
void WriteEvidence(JsonWriter& json, const Finding& finding);
/// The same as WriteMembers, with the evidence and the settings that it advises.
void WriteFindingMembers(JsonWriter& json, const FindingRow& row);

}  // namespace tezlens

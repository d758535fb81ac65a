#include "src/store/row_writer.h"

#include <algorithm>

#include <fmt/core.h>

#include "parsers/error.h"
#include "src/observation/scope_key.h"
#include "src/store/schema.h"

namespace tezlens {

RowWriter::RowWriter(Database& database)
    : database_(database),
      first_id_(database.Scalar("SELECT last_first_id FROM cache_state").value_or(0)) {}

void RowWriter::Finish() {
  database_.Cached("UPDATE cache_state SET last_first_id = ?").Run(first_id_);
}

void RowWriter::DeleteOwner(const TableSpec& table, std::string_view owner,
                            std::optional<int64_t> slice) {
  const auto with_key = [&](const char* verb) -> Statement& {
    Statement& statement = database_.Cached(&table, verb, [&] {
      return fmt::format("{} FROM {} WHERE ({}) = ({})", verb, table.table, table.key,
                         slice ? "?, ?" : "?");
    });
    return slice ? statement.With(owner, slice) : statement.With(owner);
  };
  Statement& select = with_key("SELECT first_id");
  const std::optional<int64_t> first_id = select.Step() ? select.Integer(0) : std::nullopt;
  select.Reset();
  if (!first_id) return;
  with_key("DELETE").Step();
  for (const TableSpec* owned : AllTables()) {
    if (owned->owner != &table) continue;
    database_
        .Cached(
            owned, "DELETE owned",
            [&] { return fmt::format("DELETE FROM {} WHERE id BETWEEN ? AND ?", owned->table); })
        .Run(*first_id, *first_id + kMaxOwnedRows - 1);
  }
}

void RowWriter::Delete(const std::string& scope) {
  switch (TypeOfScope(scope)) {
    case ScopeType::kDag:
      DeleteOwner(DagColumns(), scope);
      if (!scope.starts_with(kAnonymousPrefix)) return;
      [[fallthrough]];
    case ScopeType::kApplication:
      return DeleteOwner(ApplicationColumns(), scope, 0);
    case ScopeType::kContainers:
      return DeleteOwner(ContainerSliceColumns(), OwnerOfSlice(scope), NumberOfSlice(scope));
    case ScopeType::kTasks:
      return DeleteOwner(TaskSliceColumns(), OwnerOfSlice(scope), NumberOfSlice(scope));
    case ScopeType::kQuery: {
      const std::string_view id = std::string_view(scope).substr(kQueryPrefix.size());
      std::vector<std::string> dags;
      Statement& select =
          database_
              .Cached("SELECT dag_id FROM dag_rows WHERE query_id = ? AND known_to_client_alone")
              .With(id);
      while (select.Step()) dags.emplace_back(select.Text(0));
      for (const std::string& dag : dags) DeleteOwner(DagColumns(), dag);
      return DeleteOwner(QueryColumns(), id);
    }
    case ScopeType::kLinks:
    case ScopeType::kUnclaimed:
      return;
  }
}

int64_t RowWriter::IdOfSource(std::string_view source) {
  if (const auto known = sources_.find(source); known != sources_.end()) return known->second;
  constexpr size_t kMostRemembered = 1 << 12;
  if (sources_.size() >= kMostRemembered) sources_.clear();
  database_.Cached("INSERT OR IGNORE INTO cited_sources (source) VALUES (?)").Run(source);
  Statement& select =
      database_.Cached("SELECT id FROM cited_sources WHERE source = ?").With(source);
  select.Step();
  const int64_t id = *select.Integer(0);
  select.Reset();
  return sources_[std::string(source)] = id;
}

void RowWriter::Insert(const TableSpec& table, std::span<const Row> rows) {
  const bool has_id = !table.key.empty() || table.owner != nullptr;
  std::vector<ColumnSpec::Type> types;
  for (const ColumnSpec& column : table.specs) {
    if (column.In(ColumnSpec::kTable)) types.push_back(column.type);
  }
  // Many rows in one statement take less time than one in each.
  constexpr size_t kRowsAtOnce = 16;
  while (!rows.empty()) {
    const size_t count = rows.size() >= kRowsAtOnce ? kRowsAtOnce : 1;
    Statement& insert =
        database_
            .Cached(&table, count == 1 ? "one" : "many", [&] { return InsertSql(table, count); })
            .With();
    for (const Row& row : rows.first(count)) {
      if (has_id) insert.Bind(row.id);
      const Rows::Cell* next = row.cells;
      for (const ColumnSpec::Type type : types) {
        const Rows::Cell& cell = *next++;
        if (cell.type == Rows::Cell::kInteger) {
          insert.Bind(cell.integer);
        } else if (cell.type == Rows::Cell::kReal) {
          insert.Bind(cell.real);
        } else if (cell.type == Rows::Cell::kText && type == ColumnSpec::kSource) {
          insert.Bind(IdOfSource(Rows::TextOf(cell)));
        } else {
          insert.Bind(Rows::TextOf(cell));
        }
      }
    }
    insert.Step();
    rows = rows.subspan(count);
  }
}

void RowWriter::Insert(std::span<const Rows> all) {
  std::vector<std::pair<const TableSpec*, std::vector<Row>>> tables;
  for (const Rows& rows : all) {
    for (const auto& [table, first_cell, count] : rows.sections()) {
      if (std::cmp_greater(count, kMaxOwnedRows))
        throw Error("cannot store " + std::string(table->view), "one DAG has over 16 million",
                    "report this, with the input");
      if (!table->key.empty()) first_id_ += kMaxOwnedRows;
      auto known = std::ranges::find(tables, table, &decltype(tables)::value_type::first);
      if (known == tables.end()) known = tables.insert(known, {table, {}});
      const size_t width = std::ranges::count_if(
          table->specs, [](const ColumnSpec& column) { return column.In(ColumnSpec::kTable); });
      for (size_t i = 0; i < count; ++i) {
        known->second.push_back(
            {&rows.cell(first_cell + i * width), i == 0 ? std::optional(first_id_) : std::nullopt});
      }
    }
  }
  for (const auto& [table, rows] : tables) Insert(*table, rows);
}

}  // namespace tezlens

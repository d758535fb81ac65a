#include "src/store/row_writer.h"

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

void RowWriter::Insert(const Rows& rows, const Rows::Section& section) {
  const TableSpec& table = *section.table;
  if (std::cmp_greater(section.rows, kMaxOwnedRows))
    throw Error("cannot store " + std::string(table.view), "one DAG has over 16 million",
                "report this, with the input");
  if (!table.key.empty()) first_id_ += kMaxOwnedRows;
  const bool has_id = !table.key.empty() || table.owner != nullptr;
  int64_t id = first_id_;
  size_t next = section.first_cell;
  // Many rows in one statement take less time than one in each.
  for (size_t left = section.rows; left > 0;) {
    static constexpr std::pair<size_t, const char*> kSizes[] = {{32, "32"}, {4, "4"}, {1, "1"}};
    const auto [count, name] = kSizes[left >= 32 ? 0 : (left >= 4 ? 1 : 2)];
    Statement& insert =
        database_.Cached(&table, name, [&, count = count] { return InsertSql(table, count); })
            .With();
    for (size_t row = 0; row < count; ++row) {
      if (has_id) insert.Bind(id++);
      for (const ColumnSpec& column : table.specs) {
        if (!column.In(ColumnSpec::kTable)) continue;
        const Rows::Cell& cell = rows.cell(next++);
        if (cell.type == Rows::Cell::kInteger) {
          insert.Bind(cell.integer);
        } else if (cell.type == Rows::Cell::kReal) {
          insert.Bind(cell.real);
        } else if (cell.type == Rows::Cell::kText && column.type == ColumnSpec::kSource) {
          insert.Bind(IdOfSource(rows.TextOf(cell)));
        } else {
          insert.Bind(rows.TextOf(cell));
        }
      }
    }
    insert.Step();
    left -= count;
  }
}

void RowWriter::Insert(const Rows& rows) {
  for (const Rows::Section& section : rows.sections()) Insert(rows, section);
}

}  // namespace tezlens

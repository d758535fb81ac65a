#pragma once

#include <span>

#include "src/columns/column.h"

namespace tezlens {

struct Failure;
struct Finding;

/// A row that owns others may own this many of each table. They have consecutive ids, from its
/// `first_id` on, since SQLite adds a row fastest at the end of a table.
constexpr int64_t kMaxOwnedRows = 1 << 24;

/// Some of a DAG's tasks or of an application's containers, or an application itself.
struct Slice {
  std::string owner;
  int64_t number = 0;
};

/// A query, and what the `queries` view needs to tell how it ended.
struct QueryRow : Query {
  std::optional<int64_t> failed_at;  ///< The clock time of the line with the error.
  bool running = false;
  bool ended_by_hook = false;
  bool error_only = false;  ///< All that is known of it is a line that may be another query's too.
};

struct ConfigurationRow {
  std::string_view scope;
  const Configuration* configuration;
};

/// A finding, and its place in an audit if it has one.
struct FindingRow {
  const Finding* finding;
  std::optional<int64_t> rank;
  std::optional<int64_t> repeats;
  std::string_view audited_at;
};

// In dag_columns.cpp.
const ColumnTable<Dag>& DagColumns();
const ColumnTable<Vertex>& VertexColumns();
const ColumnTable<Edge>& EdgeColumns();
const ColumnTable<PathSegment>& PathColumns();
const ColumnTable<ConfigurationRow>& SettingColumns();
// In count_columns.cpp.
const ColumnTable<Grouping>& GroupingColumns();
const ColumnTable<Pruning>& PruningColumns();
const ColumnTable<Step>& CheckColumns();
const ColumnTable<Slice>& ApplicationColumns();
const ColumnTable<HeadroomReading>& HeadroomColumns();
// In task_columns.cpp.
const ColumnTable<Slice>& TaskSliceColumns();
const ColumnTable<Task>& TaskColumns();
const ColumnTable<Attempt>& AttemptColumns();
const TableSpec& CounterColumns();
const ColumnTable<Slice>& ContainerSliceColumns();
const ColumnTable<YarnContainer>& ContainerColumns();
// In query_columns.cpp.
const ColumnTable<QueryRow>& QueryColumns();
const ColumnTable<QueryPhase>& PhaseColumns();
// In failure_columns.cpp. The second is for a query with no DAG, and is shown through the first.
const ColumnTable<Failure>& FailureColumns();
const ColumnTable<Failure>& QueryFailureColumns();
// In audit_columns.cpp.
const ColumnTable<FindingRow>& FindingColumns();
const TableSpec& SourceColumns();

/// All of them, in the order of the manual.
std::span<const TableSpec* const> AllTables();
std::vector<std::string_view> ViewNames();

/// A table of slices, whose rows are known by `owner` and `slice`.
ColumnTable<Slice> SliceColumns(std::string_view table);
/// The FROM clause of a view of `table`, whose rows `owner` owns.
std::string OwnedRows(std::string_view owner, std::string_view table);

/// docs/views.md.
std::string ViewReference();

}  // namespace tezlens

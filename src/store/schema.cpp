#include "src/store/schema.h"

#include <fmt/core.h>

namespace tezlens {
namespace {

constexpr const char* kStored = R"(
CREATE TABLE scopes (key TEXT NOT NULL UNIQUE, observations BLOB NOT NULL);
CREATE TABLE source_rows (
  source TEXT, fingerprint INTEGER, stamp TEXT, parser_version INTEGER,
  bytes INTEGER, records INTEGER, rejected INTEGER, ingested_at TEXT,
  PRIMARY KEY (source, fingerprint)) WITHOUT ROWID;
CREATE TABLE finding_rows (
  rule TEXT, severity TEXT, application_id TEXT, dag_id TEXT, vertex TEXT,
  message TEXT, evidence TEXT, advice TEXT, audited_at TEXT);
CREATE TABLE cache_state (version INTEGER);
)";

constexpr const char* kTables[] = {"needs",         "query_rows",   "dag_rows",     "vertex_rows",
                                   "grouping_rows", "pruning_rows", "check_rows",   "headroom_rows",
                                   "task_slices",   "task_rows",    "cited_sources"};

// Rows are keyed by their ids, so that a view's order does not depend on that of the ingests.
constexpr const char* kCache = R"(
-- The rows of `scope` are derived again when `needed` gets observations.
CREATE TABLE needs (needed TEXT, scope TEXT, PRIMARY KEY (needed, scope)) WITHOUT ROWID;

CREATE TABLE query_rows (
  query_id TEXT PRIMARY KEY, sql TEXT, user TEXT, started_at TEXT, state TEXT, error TEXT,
  time INTEGER, error_only INTEGER, failed_at INTEGER, duration_ms INTEGER, running INTEGER,
  error_without_trace TEXT) WITHOUT ROWID;
CREATE INDEX query_errors ON query_rows (error) WHERE error IS NOT NULL;
CREATE INDEX query_errors_without_trace ON query_rows (error_without_trace)
  WHERE error_without_trace IS NOT NULL;

CREATE TABLE dag_rows (
  dag_id TEXT PRIMARY KEY, application_id TEXT, query_id TEXT, name TEXT, sql TEXT, user TEXT,
  queue TEXT, state TEXT, started_at TEXT, duration_ms INTEGER, diagnostics TEXT, attempt INTEGER,
  tez_version TEXT, bytes_read INTEGER, cpu_ms INTEGER, scope TEXT, time INTEGER,
  query_state TEXT, first_check INTEGER, last_check INTEGER) WITHOUT ROWID;
CREATE INDEX dags_of_application ON dag_rows (application_id);
CREATE INDEX dags_of_query ON dag_rows (query_id);
CREATE INDEX dags_by_time ON dag_rows (time);

CREATE TABLE vertex_rows (
  dag_id TEXT, place INTEGER, vertex TEXT, vertex_index INTEGER, vertex_id TEXT, state TEXT,
  diagnostics TEXT, route TEXT, input_table TEXT, input_files INTEGER, input_splits INTEGER,
  headroom_mb INTEGER, headroom_age_ms INTEGER, task_memory_mb INTEGER, available_slots INTEGER,
  waves REAL, estimated_tasks INTEGER, desired_splits INTEGER, length_per_group INTEGER,
  total_length INTEGER, planned_tasks INTEGER, tasks INTEGER, limited_by TEXT, verdict TEXT,
  started_at INTEGER, init_ms INTEGER, duration_ms INTEGER, failed_attempts INTEGER,
  bytes_read INTEGER, split_bytes INTEGER, input_records INTEGER, output_bytes INTEGER,
  shuffle_bytes INTEGER, cpu_ms INTEGER, gc_ms INTEGER,
  PRIMARY KEY (dag_id, place)) WITHOUT ROWID;

CREATE TABLE grouping_rows (
  dag_id TEXT, place INTEGER, vertex TEXT, bucket INTEGER, input_splits INTEGER,
  estimated_tasks INTEGER, desired_splits INTEGER, total_length INTEGER, length_per_group INTEGER,
  created INTEGER, PRIMARY KEY (dag_id, place)) WITHOUT ROWID;

CREATE TABLE pruning_rows (
  dag_id TEXT, place INTEGER, vertex TEXT, alias TEXT, kind TEXT, filter TEXT,
  directories_kept INTEGER, directories_pruned INTEGER, waited_ms INTEGER,
  PRIMARY KEY (dag_id, place)) WITHOUT ROWID;

CREATE TABLE headroom_rows (
  application_id TEXT, place INTEGER, attempt INTEGER, read_at TEXT, headroom_mb INTEGER,
  PRIMARY KEY (application_id, place)) WITHOUT ROWID;

-- Checks and tasks are most of all rows, and SQLite adds a row fastest at the end of a table. So
-- the checks of a DAG and the tasks of a slice stand together, and are found through it.
CREATE TABLE check_rows (
  id INTEGER PRIMARY KEY, vertex TEXT, step TEXT, bucket INTEGER, logged INTEGER,
  recomputed INTEGER, low INTEGER, high INTEGER, result TEXT, source INTEGER, line INTEGER);
CREATE TABLE cited_sources (id INTEGER PRIMARY KEY, source TEXT UNIQUE);

CREATE TABLE task_slices (
  dag_id TEXT, slice INTEGER, first_id INTEGER, last_id INTEGER,
  PRIMARY KEY (dag_id, slice)) WITHOUT ROWID;
CREATE TABLE task_rows (
  id INTEGER PRIMARY KEY, vertex_index INTEGER, task_index INTEGER, state TEXT,
  started_at INTEGER, duration_ms INTEGER, wait_ms INTEGER, bytes_read INTEGER,
  split_bytes INTEGER, shuffle_bytes INTEGER);

-- The one place that gives a query's outcome: Hive's own word (src/derive/outcome.h), or else its
-- last DAG's. An error that came with no query id gives way to a better copy of the same line.
CREATE VIEW queries AS
  SELECT query_id,
    coalesce(sql, (SELECT min(sql) FROM dag_rows d WHERE d.query_id = q.query_id)) AS sql,
    coalesce(user, (SELECT min(user) FROM dag_rows d WHERE d.query_id = q.query_id)) AS user,
    coalesce(started_at, (SELECT min(started_at) FROM dag_rows d WHERE d.query_id = q.query_id))
      AS started_at,
    coalesce(state, (SELECT CASE WHEN d.state = 'ERROR' THEN 'FAILED'
                       WHEN d.state <> 'SUCCEEDED' OR NOT q.running THEN d.state END
                     FROM dag_rows d WHERE d.query_id = q.query_id
                     ORDER BY time DESC, dag_id DESC)) AS state,
    error, duration_ms
  FROM query_rows q
  WHERE NOT (error_only AND EXISTS (
    SELECT 1 FROM query_rows o
    WHERE (o.error = q.error OR o.error_without_trace = q.error) AND o.query_id <> q.query_id
      AND CASE WHEN q.failed_at IS NULL THEN NOT o.error_only OR o.failed_at IS NOT NULL
          ELSE NOT o.error_only AND coalesce(o.failed_at = q.failed_at, 1) END));

CREATE VIEW dags AS
  SELECT dag_id, application_id, query_id, name, sql, user, queue, state, started_at, duration_ms,
    diagnostics, attempt, tez_version, bytes_read, cpu_ms,
    CASE WHEN EXISTS (SELECT 1 FROM query_rows q WHERE q.query_id = d.query_id)
      THEN (SELECT state FROM queries q WHERE q.query_id = d.query_id)
      ELSE coalesce(query_state, replace(state, 'ERROR', 'FAILED')) END AS query_state
  FROM dag_rows d;

CREATE VIEW vertices AS
  SELECT application_id, dag_id, query_id, vertex, vertex_id, v.state AS state,
    v.diagnostics AS diagnostics, route, input_table, input_files, input_splits, headroom_mb,
    headroom_age_ms, task_memory_mb, available_slots, waves, estimated_tasks, desired_splits,
    length_per_group, total_length, planned_tasks, tasks, limited_by, verdict,
    strftime('%Y-%m-%dT%H:%M:%fZ', v.started_at / 1000.0, 'unixepoch') AS started_at, init_ms,
    v.duration_ms AS duration_ms, failed_attempts, v.bytes_read AS bytes_read, split_bytes,
    input_records, output_bytes, shuffle_bytes, v.cpu_ms AS cpu_ms, gc_ms
  FROM vertex_rows v JOIN dag_rows USING (dag_id);

CREATE VIEW groupings AS
  SELECT dag_id, vertex, bucket, input_splits, estimated_tasks, desired_splits, total_length,
    length_per_group, created
  FROM grouping_rows;

CREATE VIEW headroom AS SELECT application_id, attempt, read_at, headroom_mb FROM headroom_rows
  WHERE application_id LIKE 'application%'
  UNION ALL SELECT NULL, attempt, read_at, headroom_mb FROM headroom_rows
  WHERE application_id NOT LIKE 'application%';

CREATE VIEW pruning AS
  SELECT query_id, dag_id, vertex, alias, kind, filter, directories_kept, directories_pruned,
    waited_ms
  FROM pruning_rows JOIN dag_rows USING (dag_id);

CREATE VIEW tasks AS
  SELECT printf('task%s_%02d_%06d', substr(dag_id, 4), vertex_index, task_index) AS task_id, dag_id,
    (SELECT vertex FROM vertex_rows v WHERE v.dag_id = s.dag_id AND v.vertex_index = t.vertex_index)
      AS vertex,
    state, strftime('%Y-%m-%dT%H:%M:%fZ', started_at / 1000.0, 'unixepoch') AS started_at,
    duration_ms, wait_ms, bytes_read, split_bytes, shuffle_bytes
  FROM task_slices s CROSS JOIN task_rows t ON t.id BETWEEN s.first_id AND s.last_id;

CREATE VIEW checks AS
  SELECT dag_id, vertex, step, logged, recomputed,
    CASE result WHEN 'mismatch' THEN 'mismatch' WHEN 'unknown' THEN 'incomplete'
      ELSE 'consistent' END AS verdict,
    (SELECT source FROM cited_sources WHERE id = c.source) AS source, line, result, bucket, low, high
  FROM dag_rows d CROSS JOIN check_rows c ON c.id BETWEEN d.first_check AND d.last_check;

CREATE VIEW findings AS
  SELECT rule, severity, application_id, dag_id, vertex, message, evidence, advice, audited_at,
    query_id
  FROM finding_rows;

CREATE VIEW sources AS SELECT source, bytes, records, rejected, ingested_at FROM source_rows;
)";

}  // namespace

void CreateStoredTables(Database& database) {
  database.Execute(kStored);
  database.Execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                               kApplicationId, kFormatVersion));
}

bool HasCurrentCache(Database& database) {
  return database.Scalar("SELECT version FROM cache_state") == kCacheVersion;
}

void ResetCache(Database& database) {
  for (const std::string_view view : kViews)
    database.Execute(fmt::format("DROP VIEW IF EXISTS {}", view));
  for (const char* table : kTables) database.Execute(fmt::format("DROP TABLE IF EXISTS {}", table));
  // Earlier releases made the table without this column, and can still write to it with it.
  if (!database.Scalar("SELECT 1 FROM pragma_table_info('finding_rows') WHERE name = 'query_id'"))
    database.Execute("ALTER TABLE finding_rows ADD COLUMN query_id TEXT");
  database.Execute(kCache);
  database.Execute(
      fmt::format("DELETE FROM cache_state; INSERT INTO cache_state VALUES ({})", kCacheVersion));
}

}  // namespace tezlens

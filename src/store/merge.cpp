#include "src/store/merge.h"

#include <sqlite3.h>

#include "src/store/committer.h"
#include "src/store/packed_scope.h"

namespace tezlens {
namespace {

void MergeLists(Database& into, Database& from, const std::string& table) {
  constexpr int kRowsAtOnce = 100'000;
  Statement row(from, "SELECT * FROM " + table);
  const int columns = sqlite3_column_count(row.handle());
  Statement add(into, "INSERT OR IGNORE INTO " + table +
                          (columns == 3 ? " VALUES (?,?,?)" : " VALUES (?,?,?,?)"));
  // A list that is there counts as whole, so none is split between two transactions.
  for (bool more = row.Step(); more;) {
    Transaction transaction(into);
    std::optional<int64_t> list;
    for (int rows = 0; more && (rows < kRowsAtOnce || row.Integer(0) == list);
         ++rows, more = row.Step()) {
      list = row.Integer(0);
      add.Reset();
      for (int i = 0; i < columns; ++i)
        sqlite3_bind_value(add.handle(), i + 1, sqlite3_column_value(row.handle(), i));
      add.Step();
    }
    transaction.Commit();
  }
}

void MergeScopes(Database& into, Database& from) {
  Committer committer(into);
  Statement scopes(from, "SELECT key, observations FROM scopes ORDER BY key");
  while (scopes.Step()) {
    Batch& batch = committer.batch();
    batch.merged = true;
    const std::string blob = UnpackedScope(scopes.Text(1));
    batch.scopes[std::string(scopes.Text(0))] += blob;
    batch.bytes += scopes.Text(0).size() + blob.size();
    committer.Tick();
  }
  committer.Commit();
}

/// As in ingests made one after another: an input keeps the time of its first reading and the
/// counts of its newest parser, and a file that was read whole replaces its own past.
void MergeSources(Database& into, Database& from) {
  Transaction transaction(into);
  Statement add(into, R"(
      INSERT INTO source_rows VALUES (?,?,?,?,?,?,?,?,?)
      ON CONFLICT DO UPDATE SET stamp = excluded.stamp, parser_version = excluded.parser_version,
        bytes = excluded.bytes, records = excluded.records, rejected = excluded.rejected
      WHERE (excluded.parser_version, excluded.ingested_at) > (parser_version, ingested_at))");
  Statement date(into, R"(
      UPDATE source_rows SET ingested_at = min(ingested_at, ?3)
      WHERE source = ?1 AND fingerprint = ?2)");
  Statement forget(into, R"(
      DELETE FROM source_rows WHERE source = ?1 AND ingested_at <
        (SELECT max(ingested_at) FROM source_rows WHERE source = ?1 AND stamp IS NOT NULL))");
  Statement has_other(into, R"(
      SELECT 1 FROM source_rows WHERE source = ? AND (stamp IS NOT ? OR NOT only_version))");
  Statement note_other(into, "UPDATE source_rows SET only_version = 0 WHERE source = ?");
  Statement row(from, R"(
      SELECT source, fingerprint, stamp, parser_version, bytes, records, rejected, ingested_at,
        only_version
      FROM source_rows)");
  while (row.Step()) {
    const bool other = has_other.With(row.Text(0), row.Text(2)).Step() || row.Integer(8) != 1;
    has_other.Reset();
    add.Run(row.Text(0), row.Integer(1), row.Text(2), row.Integer(3), row.Integer(4),
            row.Integer(5), row.Integer(6), row.Text(7), row.Integer(8));
    if (other) note_other.Run(row.Text(0));
    date.Run(row.Text(0), row.Integer(1), row.Text(7));
    forget.Run(row.Text(0));
  }
  transaction.Commit();
}

}  // namespace

void MergeDatabase(Database& into, Database& from) {
  // One snapshot, and sources last: no file may count as read before its records are stored.
  from.Execute("BEGIN");
  MergeLists(into, from, "counter_lists");
  MergeLists(into, from, "setting_lists");
  MergeScopes(into, from);
  MergeSources(into, from);
  from.Execute("COMMIT");
}

}  // namespace tezlens

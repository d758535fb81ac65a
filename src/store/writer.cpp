#include "src/store/writer.h"

#include "parsers/error.h"
#include "parsers/secrets/secrets.h"
#include "src/store/observation.h"
#include "src/store/rows.h"
#include "src/store/schema.h"
#include "src/store/stored_scopes.h"
#include "src/store/superseded.h"

namespace tezlens {
namespace {

/// Above this size a new blob is worth ridding of its repeats before it is stored.
constexpr size_t kCompactAbove = 128 << 10;

void RequireOwnCache(Database& database) {
  if (HasCurrentCache(database)) return;
  throw Error("cannot go on writing to the database " + database.name(),
              "another release of tezlens has opened it since, and made its views anew",
              "use one release at a time, and run the command again; what was committed is safe");
}

void DropSuperseded(Database& database, const SourceRow& source) {
  Statement& earlier = database.Cached(R"(
      SELECT 1 FROM source_rows WHERE source = ? AND (? AND stamp IS NOT ? OR parser_version < ?))");
  const bool read_before =
      earlier.With(source.name, source.replaces, source.stamp, kParserVersion).Step();
  earlier.Reset();
  if (!read_before) return;
  Batch batch;
  for (const std::string& key : SupersededScopes(database, source.name)) batch.Retract(key);
  WriteBatch(database, batch);
}

void WriteSource(Database& database, SourceRow& source) {
  source.name = WithoutSecrets(source.name);
  DropSuperseded(database, source);
  if (source.replaces) {
    database.Cached("DELETE FROM source_rows WHERE source = ? AND fingerprint <> ?")
        .Run(source.name, source.fingerprint);
  }
  database
      .Cached(R"(
      INSERT INTO source_rows VALUES (?,?,?,?,?,?,?, strftime('%Y-%m-%dT%H:%M:%fZ'))
      ON CONFLICT DO UPDATE SET stamp = excluded.stamp, parser_version = excluded.parser_version,
        bytes = excluded.bytes, records = excluded.records, rejected = excluded.rejected)")
      .Run(source.name, source.fingerprint, source.stamp, kParserVersion, source.bytes,
           source.records, source.rejected);
}

}  // namespace

size_t WriteBatch(Database& database, Batch& batch) {
  RequireOwnCache(database);
  std::map<std::string, bool> stale;  // Each with whether it is new.
  size_t merged = 0;
  for (const std::string& key : batch.retracted) {
    database.Cached("DELETE FROM scopes WHERE key = ?").Run(key);
    stale[key] = false;
  }
  for (auto& [key, blob] : batch.scopes) {
    const std::optional<std::string> old = ReadScope(database, key);
    if (old || blob.size() > kCompactAbove) {
      if (old) blob.insert(0, *old);
      blob = WriteObservations(ReadObservations(blob));
    }
    merged += old ? old->size() : 0;
    if (old == blob) continue;
    (old ? database.Cached("UPDATE scopes SET observations = ?2 WHERE key = ?1")
         : database.Cached("INSERT INTO scopes VALUES (?, ?)"))
        .Run(key, Blob{blob});
    stale[key] = !old;
    Statement& dependents = database.Cached("SELECT scope FROM needs WHERE needed = ?").With(key);
    while (dependents.Step()) stale.emplace(dependents.Text(0), false);
  }
  for (const auto& [key, is_new] : stale) WriteRows(database, &batch, key, is_new);
  for (SourceRow& source : batch.sources) WriteSource(database, source);
  batch = {};
  return merged;
}

void DeriveEverything(Database& database) {
  Statement keys(database, "SELECT key FROM scopes ORDER BY key");
  while (keys.Step()) WriteRows(database, nullptr, std::string(keys.Text(0)), true);
}

bool IsUnchanged(Database& database, const std::string& source, const std::string& stamp) {
  Statement& select = database.Cached(
      "SELECT 1 FROM source_rows WHERE source = ? AND stamp = ? AND parser_version = ?");
  const std::string name = WithoutSecrets(source);
  const bool found = select.With(name, stamp, kParserVersion).Step();
  select.Reset();
  return found;
}

}  // namespace tezlens

#include "src/store/writer.h"

#include <algorithm>
#include <atomic>

#include "parsers/error.h"
#include "src/derive/scope_rows.h"
#include "src/observation/scope_key.h"
#include "src/store/packed_scope.h"
#include "src/store/row_writer.h"
#include "src/store/schema.h"
#include "src/store/sources.h"
#include "src/store/stored_scopes.h"
#include "src/store/workers.h"

namespace tezlens {
namespace {

/// Above this size a new blob is worth ridding of its repeats before it is stored.
constexpr size_t kCompactAbove = 1 << 20;
/// Rows and old blobs that may be in memory at once.
constexpr size_t kBytesAtOnce = 8 << 20;

/// The scopes whose rows are out of date, each with whether it may have any yet.
using StaleScopes = std::map<std::string, bool>;

void RequireOwnCache(Database& database) {
  if (HasCurrentCache(database)) return;
  throw Error("cannot go on writing to the database " + database.name(),
              "another release of tezlens has opened it since, and made its views anew",
              "use one release at a time, and run the command again; what was committed is safe");
}

void MarkStale(const std::string& key, bool has_rows, StaleScopes& stale) {
  const ScopeType type = TypeOfScope(key);
  // A query may be known by the DAGs that it ran alone, and so have rows but no scope.
  if (type == ScopeType::kLinks) stale[QueryKey(key.substr(kLinksPrefix.size()))] = true;
  // A DAG's path depends on all its tasks, also on those of a slice that is new.
  if (type == ScopeType::kTasks) stale[std::string(OwnerOfSlice(key))] = true;
  if (type != ScopeType::kLinks && type != ScopeType::kUnclaimed)
    stale[key] |= has_rows || type == ScopeType::kQuery;
}

/// The workers derive, and this thread then writes what they made. Returns the bytes of stored
/// observations that had to be read for it.
size_t Rederive(Database& database, const Batch& written, const StaleScopes& stale) {
  struct Derived {
    const StaleScopes::value_type* scope;
    const StaleScopes::value_type* slice = nullptr;  ///< Of a DAG: the first of its stale tasks.
    std::vector<std::string> needs;
  };
  std::vector<Derived> all;
  all.reserve(stale.size());
  for (const auto& scope : stale) {
    // Keys are sorted, so a DAG's slices come right after it.
    if (!all.empty() && TypeOfScope(scope.first) == ScopeType::kTasks &&
        OwnerOfSlice(scope.first) == all.back().scope->first && all.back().slice == nullptr &&
        !scope.first.starts_with(kAnonymousPrefix)) {
      all.back().slice = &scope;
    } else {
      all.push_back({&scope});
    }
  }
  SharedReader reader(database, &written);
  RowWriter writer(database);
  for (std::span<Derived> left = all; !left.empty();) {
    std::atomic<size_t> bytes = 0;
    std::vector<Rows> rows(left.size());
    const size_t done = OnWorkers(left.size(), [&](size_t i) {
      const std::string& key = left[i].scope->first;
      StoredScopes scopes(reader);
      rows[i] = left[i].slice == nullptr ? DeriveRows(scopes, key)
                                         : DeriveRows(scopes, key, left[i].slice->first);
      for (const auto& [needed, loaded] : scopes.loaded()) {
        // MarkStale knows that a DAG needs its tasks.
        if (needed != key &&
            (TypeOfScope(needed) != ScopeType::kTasks || OwnerOfSlice(needed) != key))
          left[i].needs.push_back(needed);
      }
      return (bytes += rows[i].memory()) < kBytesAtOnce;
    });
    for (Derived& derived : left.first(done)) {
      const auto& [key, has_rows] = *derived.scope;
      if (has_rows) writer.Delete(key);
      if (derived.slice != nullptr && derived.slice->second) writer.Delete(derived.slice->first);
      for (const std::string& needed : derived.needs)
        database.Cached("INSERT OR IGNORE INTO needs VALUES (?, ?)").Run(needed, key);
    }
    writer.Insert(rows);
    left = left.subspan(done);
  }
  writer.Finish();
  return reader.bytes_read();
}

void MarkDependents(Database& database, const std::string& key, StaleScopes& stale) {
  Statement& dependents = database.Cached("SELECT scope FROM needs WHERE needed = ?").With(key);
  while (dependents.Step()) stale[std::string(dependents.Text(0))] = true;
}

/// Joins each blob of the batch to the stored one. Returns the bytes of the stored ones.
size_t StoreScopes(Database& database, Batch& batch, StaleScopes& stale) {
  struct Joined {
    decltype(Batch::scopes)::value_type* scope;
    std::optional<std::string> old;
    int oldest_parser = kParserVersion;
    std::string packed;
  };
  size_t merged = 0;
  for (auto next = batch.scopes.begin(); next != batch.scopes.end();) {
    std::vector<Joined> some;
    for (const size_t limit = merged + kBytesAtOnce; next != batch.scopes.end() && merged < limit;
         ++next) {
      some.push_back({&*next, ReadScope(database, next->first)});
      merged += some.back().old ? some.back().old->size() : 0;
    }
    OnWorkers(some.size(), [&](size_t i) {
      Joined& joined = some[i];
      auto& [key, blob] = *joined.scope;
      if (joined.old || batch.merged || blob.size() > kCompactAbove) {
        if (joined.old) blob.insert(0, *joined.old);
        const std::vector<Observation> observations = ReadObservations(blob);
        for (const Observation& o : observations)
          joined.oldest_parser = std::min(joined.oldest_parser, o.parser);
        blob = WriteObservations(observations);
      }
      if (joined.old != blob) joined.packed = PackedScope(key, blob);
      return true;
    });
    for (const auto& [scope, old, oldest_parser, packed] : some) {
      const auto& [key, blob] = *scope;
      if (old == blob) continue;
      (old ? database.Cached(
                 "UPDATE scopes SET oldest_parser = ?2, observations = ?3 WHERE key = ?1")
           : database.Cached("INSERT INTO scopes VALUES (?, ?, ?)"))
          .Run(key, oldest_parser, Blob{packed.empty() ? blob : packed});
      MarkStale(key, old.has_value(), stale);
      MarkDependents(database, key, stale);
    }
  }
  return merged;
}

}  // namespace

size_t WriteBatch(Database& database, Batch& batch) {
  RequireOwnCache(database);
  StaleScopes stale;
  for (const std::string& key : batch.retracted) {
    database.Cached("DELETE FROM scopes WHERE key = ?").Run(key);
    MarkStale(key, true, stale);
    MarkDependents(database, key, stale);
  }
  WriteLists(database, batch.lists);
  size_t merged = StoreScopes(database, batch, stale);
  merged += Rederive(database, batch, stale);
  Batch superseded;
  for (SourceRow& source : batch.sources) {
    for (const std::string& key : WriteSource(database, source)) superseded.Retract(key);
    if (!superseded.empty()) WriteBatch(database, superseded);
  }
  batch = {};
  return merged;
}

void DeriveEverything(Database& database) {
  constexpr size_t kScopesAtOnce = 4096;
  Statement keys(database, "SELECT key FROM scopes ORDER BY key");
  for (bool more = true; more;) {
    StaleScopes stale;
    while (stale.size() < kScopesAtOnce && (more = keys.Step()))
      MarkStale(std::string(keys.Text(0)), false, stale);
    Rederive(database, {}, stale);
  }
}

}  // namespace tezlens

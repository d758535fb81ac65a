#pragma once

#include "src/derive/outcome.h"
#include "src/derive/scopes.h"

namespace tezlens {

/// What the client saw of one DAG.
struct ClientDag {
  TezId id;  ///< The application, and the DAG if the client logged it.
  std::string_view name;
  Lines lines;
  /// The line that shows the query going on past this DAG, which it does only after a success.
  const Observation* passed = nullptr;
};

/// All that Hive logged about one query.
struct QueryLog {
  Query query;
  bool submitter_known = false;           ///< Otherwise the user is the account that ran the query.
  bool running = false;                   ///< See QueryEnd.
  std::optional<int64_t> failed_at;       ///< See QueryEnd.
  const Observation* settings = nullptr;  ///< From Hive's hook.
  bool ended_by_hook = false;             ///< See QueryEnd.
  Lines compilation;
  std::vector<ClientDag> client_dags;
  std::vector<TezId>
      dags;  ///< Those that are known by id, in order; only if there are `client_dags`.

  /// The client that is this DAG, or null if that is in doubt.
  const ClientDag* ClientDagOf(const TezId& dag, std::string_view name) const;
};

/// Also binds the lines that were stored by thread, having come in a file without the query's id.
QueryLog DeriveQuery(Scopes& scopes, std::string_view query_id);

/// The same for Hive's lines among `observations`, whatever their scope.
QueryLog DeriveQuery(Scopes& scopes, const Lines& lines);

}  // namespace tezlens

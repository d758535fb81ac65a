#pragma once

#include "src/derive/query.h"
#include "src/derive/scopes.h"

namespace tezlens {

/// The checked facts of the DAG or anonymous run with this key, without its tasks. Any other scope
/// is shown as a DAG with a made-up id, for what it holds.
Dag DeriveDag(Scopes& scopes, const std::string& key);

/// The DAGs that only a query's client tells of. They have made-up ids, and give way as soon as one
/// of them may be known by its own.
std::vector<Dag> DeriveClientDags(Scopes& scopes, const QueryLog& log);

}  // namespace tezlens

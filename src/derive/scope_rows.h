#pragma once

#include "src/columns/rows.h"
#include "src/derive/scopes.h"

namespace tezlens {

/// The rows of the views that come of one scope, which replace all that came of it before. They
/// depend only on what is loaded from `scopes`.
Rows DeriveRows(Scopes& scopes, const std::string& key);

/// The rows of a DAG's scope and of one slice of its tasks, for little more work than the first.
Rows DeriveRows(Scopes& scopes, const std::string& dag_key, const std::string& slice_key);

}  // namespace tezlens

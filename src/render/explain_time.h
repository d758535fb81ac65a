#pragma once

#include <iosfwd>

#include "src/render/explain.h"

namespace tezlens {

/// Whether the logs account for any of the DAG's time.
bool HasPath(const Dag& dag);

/// The sentence on what took longest, the critical path and the query's phases around it, as far as
/// the logs have them. Of a DAG whose end is not logged, how far it had come.
void PrintWhereTimeWent(std::ostream& out, const Dag& dag, const ExplainContext& context);

}  // namespace tezlens

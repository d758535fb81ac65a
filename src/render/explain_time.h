#pragma once

#include <iosfwd>

#include "src/render/time_account.h"

namespace tezlens {

/// The sentence on what took longest, the critical path and the query's phases around it, as far as
/// the logs have them. Of a DAG whose end is not logged, how far it had come.
void PrintWhereTimeWent(std::ostream& out, const Dag& dag, const ExplainContext& context);

}  // namespace tezlens

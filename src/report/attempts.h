#pragma once

#include "rules/facts.h"
#include "src/format/json.h"
#include "src/report/blocks.h"

namespace tezlens {

/// The members "attempts", and "names", which holds their states, hosts and containers once each.
/// Up to `with_counters` attempts have their counters: first those that failed or held up the DAG.
void WriteAttempts(JsonWriter& json, const Dag& dag, int64_t with_counters, DataBlocks& blocks);

/// The member "counters", if there are any.
void WriteCounters(JsonWriter& json, const CounterList& counters, DataBlocks& blocks);

/// The member "settings": of the session and of the query, the numbers of their lists.
void WriteSettings(JsonWriter& json, const Dag& dag, DataBlocks& blocks);

}  // namespace tezlens

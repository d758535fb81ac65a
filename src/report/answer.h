#pragma once

#include "src/format/json.h"
#include "src/render/diff_runs.h"
#include "src/render/explain.h"

namespace tezlens {

/// The member `key`: what took longest, and the critical path.
void WriteTimeAccount(JsonWriter& json, std::string_view key, const Dag& dag,
                      const ExplainContext& context);

/// The member "comparison": what `diff` says of the two.
void WriteComparison(JsonWriter& json, const RunPair& pair, const ExplainContext& context);

}  // namespace tezlens

#pragma once

#include "rules/facts.h"
#include "src/format/json.h"

namespace tezlens {

/// The member "trials", with the DAG's predicted time for other task counts; or "trials_missing".
/// `dag` has its held containers.
void WriteTrials(JsonWriter& json, const Dag& dag);

}  // namespace tezlens

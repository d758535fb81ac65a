#pragma once

// What the page's script reads of a DAG, a query and a finding. It is private to the page.

#include <cstdint>

#include "rules/audit/finding.h"
#include "rules/facts.h"
#include "src/format/json.h"
#include "src/report/blocks.h"

namespace tezlens {

/// How much of a query's text the lists show and search.
constexpr size_t kTitleCharacters = 300;

// Each writes members into an object that the caller opens.

/// What the lists and the overview need.
void WriteSummary(JsonWriter& json, const Dag& dag);
/// The rest. Of a DAG with more than `max_tasks` tasks, those of the vertices that fit are written.
void WriteDetail(JsonWriter& json, const Dag& dag, int64_t max_tasks, DataBlocks& blocks);
void WriteFailedQuery(JsonWriter& json, const Query& query);
void WriteFinding(JsonWriter& json, const Finding& finding);

}  // namespace tezlens

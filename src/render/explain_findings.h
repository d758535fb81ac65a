#pragma once

#include <iosfwd>

#include "rules/facts.h"

namespace tezlens {

class JsonWriter;

/// What to change, largest first, and the causes of slowness that were looked for and not found.
void PrintFindings(std::ostream& out, const Dag& dag);

/// The `findings` member of a DAG's open object.
void WriteFindings(JsonWriter& json, const Dag& dag);

}  // namespace tezlens

#pragma once

#include <iosfwd>

#include "rules/facts.h"

namespace tezlens {

class JsonWriter;

/// The causes of slowness that the rules in `quiet` looked for and did not find.
std::vector<std::string_view> RuledOut(const Dag& dag, const std::vector<std::string_view>& quiet);

/// What to change, largest first, and the causes of slowness that were looked for and not found.
void PrintFindings(std::ostream& out, const Dag& dag);

/// The `findings` member of a DAG's open object.
void WriteFindings(JsonWriter& json, const Dag& dag);

}  // namespace tezlens

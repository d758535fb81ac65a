#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "rules/facts.h"

namespace tezlens {

/// `sql` with each literal, and each list of literals, as `?`; in lower case, without comments, and
/// spaced in one way.
std::string QueryShape(std::string_view sql);

/// The shape of a DAG's query. Where only a name is known, that and the tables which the vertices
/// read stand in. Empty if the logs say nothing that a second run would repeat.
std::string ShapeOf(const Dag& dag);

/// The same in every release and on every machine.
uint64_t StableHash(std::string_view text, uint64_t seed = 0);

}  // namespace tezlens

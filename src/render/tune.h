#pragma once

#include <cstdint>
#include <iosfwd>

#include "rules/tuning/tune.h"

namespace tezlens {

class JsonWriter;

/// A script to paste: every line is a statement, a comment or blank. `runs` are those of its query.
void PrintTuning(std::ostream& out, const Dag& dag, const tuning::Tuning& tuning, tuning::Goal goal,
                 int64_t runs);

/// One element of `dags`.
void WriteTuning(JsonWriter& json, const Dag& dag, const tuning::Tuning& tuning, int64_t runs);

}  // namespace tezlens

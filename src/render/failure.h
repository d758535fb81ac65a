#pragma once

#include <iosfwd>

#include "rules/failures/failure.h"

namespace tezlens {

class JsonWriter;

/// The cause, the evidence, what to do and where to read more.
void PrintFailure(std::ostream& out, const Failure& failure);
void WriteFailure(JsonWriter& json, const Failure& failure);

}  // namespace tezlens

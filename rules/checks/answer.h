#pragma once

#include <string>
#include <string_view>

#include "rules/facts.h"

namespace tezlens {

/// Why a checked vertex has its count, in a sentence.
std::string Answer(const Vertex& vertex);

/// The setting that decided the count, or nothing.
std::string_view GoverningSetting(const Vertex& vertex);

/// The root cause in a failure's diagnostics, on one line.
std::string RootCause(std::string_view diagnostics);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "parsers/event/event.h"

namespace tezlens::test {

/// Takes `text` down the whole road of a file: blocks, scan, attribution, derivation and checks.
/// Aborts if a record or a derived count is impossible.
void ReadText(std::string_view text);

/// Writes `seeds`, and the samples of the messages from `origin`, into $TEZLENS_FUZZ_SEEDS.
void WriteSeeds(Origin origin, std::initializer_list<std::string_view> seeds);

}  // namespace tezlens::test

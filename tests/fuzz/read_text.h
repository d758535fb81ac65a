#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens::test {

/// Takes `text` down the whole road of a file: blocks, scan, attribution, derivation and checks.
/// Aborts if a record or a derived count is impossible.
void ReadText(std::string_view text, bool sequence_file = false);

/// Writes each into a file in $TEZLENS_FUZZ_SEEDS.
void WriteSeeds(const std::vector<std::string>& seeds);
/// The same for the samples of each message.
void WriteMessageSeeds();

}  // namespace tezlens::test

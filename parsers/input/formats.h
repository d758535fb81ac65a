#pragma once

#include "parsers/input/container.h"
#include "parsers/input/decoder.h"

namespace tezlens {

/// A kind of file. It has a codec, or is a container or a protobuf history, or else is only
/// recognised.
struct Format {
  /// An RE2 pattern for its first bytes.
  const char* signature;
  /// For a format with no magic: what else must hold.
  bool (*confirms)(Lookahead& input) = nullptr;
  std::unique_ptr<Codec> (*codec)(Window window) = nullptr;
  std::unique_ptr<Container> (*container)(std::string name, std::unique_ptr<Lookahead>,
                                          WindowBudget&) = nullptr;
  bool sequence_file = false;
  /// For one that is only recognised: what it is, and how to get at its text.
  const char* description = nullptr;
  const char* remedy = nullptr;
  ExitCode code = kExitIo;
};

/// The format of what comes next in `input`, or null for text and unknown bytes. Neither this nor
/// IsText waits for more once a line of text has arrived.
const Format* Recognise(Lookahead& input);

bool IsText(Lookahead& input);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "parsers/event/event.h"
#include "parsers/flaw.h"
#include "parsers/log/literals.h"

namespace tezlens {

/// A line that holds a known literal but does not parse.
struct RejectedLine {
  int64_t line = 0;
  std::string_view literal;
};

struct ScannedBlock {
  EventBatch batch;
  std::vector<RejectedLine> rejected;
  std::vector<int64_t> unfinished;  ///< Lines that a history file ends in the middle of.
  int64_t lines = 0;
  uint32_t layouts = 0;  ///< A bit for each Layout that a record had.
  size_t reach = 0;      ///< Where the last record's message ends.
  std::optional<Flaw> flaw;
  bool names_entity_type = false;  ///< Outside the lines of a history file.
};

/// Finds the known messages in a text, and parses them. For one thread at a time.
class MessageMatcher {
 public:
  /// `last` says that the input ends with this text.
  ScannedBlock Match(std::string_view text, bool last = false);

  bool HoldsLiteral(std::string_view text) { return !finder_.Find(text).empty(); }
  /// True if `line` starts as a known message does, whether or not the rest parses.
  bool StartsMessage(std::string_view line);

 private:
  LiteralFinder finder_;
  FieldWriter fields_;
};

}  // namespace tezlens

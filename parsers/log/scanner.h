#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "parsers/log/flaw.h"
#include "parsers/log/literals.h"
#include "parsers/log/pattern.h"
#include "parsers/log/repair.h"
#include "parsers/record.h"

namespace tezlens {

struct Block;

/// A line that holds a known literal but does not parse.
struct RejectedLine {
  int64_t line = 0;
  std::string_view literal;
};

struct ScannedBlock {
  RecordBatch batch;
  std::vector<RejectedLine> rejected;
  std::vector<int64_t> unfinished;  ///< Lines that a history file ends in the middle of.
  int64_t lines = 0;
  uint32_t layouts = 0;  ///< A bit for each Layout that a record had.
  size_t reach = 0;      ///< Where the last record's message ends.
  std::optional<Flaw> flaw;
  bool names_entity_type = false;  ///< Outside the lines of a history file.
};

/// Turns blocks of whole records into typed records. For one thread at a time.
class Scanner {
 public:
  /// Also reads text that was damaged in pasting. `last` says that the input ends with this block.
  ScannedBlock Scan(std::string_view block, bool last);
  ScannedBlock Scan(const Block& block);

  /// Reads `text` as it stands.
  ScannedBlock ScanVerbatim(std::string_view text, bool last = false);

  bool HoldsLiteral(std::string_view text) { return !finder_.Find(text).empty(); }
  /// True if `line` starts as a known message does, whether or not the rest parses.
  bool StartsMessage(std::string_view line);

 private:
  ScannedBlock ScanRepaired(std::string_view block, bool last);
  /// For a log with Timeline Server replies among its lines.
  ScannedBlock ScanWithDocuments(std::string_view text, bool last);

  LiteralFinder finder_;
  RegexParser regexes_;
  FieldWriter fields_;
  Margin margin_;  ///< Of the block in hand.
};

}  // namespace tezlens

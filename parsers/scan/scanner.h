#pragma once

#include <string_view>

#include "parsers/log/block.h"
#include "parsers/log/matcher.h"

namespace tezlens {

/// Turns blocks of whole records into events. For one thread at a time.
class Scanner {
 public:
  /// Also reads text that was damaged in pasting. `last` says that the input ends with this block.
  ScannedBlock Scan(std::string_view block, bool last);
  ScannedBlock Scan(const Block& block);

 private:
  ScannedBlock ScanRepaired(std::string_view block, bool last);
  /// For a log with Timeline Server replies among its lines.
  ScannedBlock ScanWithDocuments(std::string_view text, bool last);

  MessageMatcher matcher_;
  Margin margin_;  ///< Of the block in hand.
};

}  // namespace tezlens

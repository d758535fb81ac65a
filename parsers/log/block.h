#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/flaw.h"
#include "parsers/log/repaired_text.h"

namespace tezlens {

/// Small enough to stay in a core's cache between the read and the scan.
constexpr size_t kBlockBytes = 256 << 10;
/// Longer lines are skipped.
constexpr size_t kMaxLineBytes = 64 << 20;

/// Lines of a log that were taken out of an export.
struct ExportedText {
  std::string text;
  std::vector<int64_t> lines;  ///< For each line of `text`, as MovedLine gives it.
  int64_t lines_read = 0;      ///< This and `flaw` come with the last block.
  std::optional<Flaw> flaw;
};

/// Consecutive messages of a protobuf history.
struct MessageRun {
  std::vector<std::string> messages;
  bool unfinished = false;  ///< The file ends inside the message after them.
};

/// A part of an input that can be scanned by itself.
struct Block {
  std::string_view text;
  bool last = false;
  bool document = false;      ///< `text` is a whole document, for ScanHistoryDocument.
  bool stalled = false;       ///< The input is still open, but has gone quiet.
  int64_t skipped_lines = 0;  ///< Lines over the limit, right before `text`.
  uint64_t bytes = 0;         ///< Taken from the stream for this block, skipped ones included.
  std::exception_ptr damage;  ///< Why the input ends here, if not by its own end.
  Margin margin;  ///< Known only for a live input, whose blocks may be too short to show it.
  std::shared_ptr<ExportedText> exported;  ///< Holds `text`, if the input is an export.
  std::shared_ptr<MessageRun> messages;    ///< In place of `text`, if the input is protobuf.
};

}  // namespace tezlens

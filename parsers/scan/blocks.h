#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/input/input.h"
#include "parsers/log/block.h"

namespace tezlens {

/// `text` without an unfinished last line.
std::string_view WholeLines(std::string_view text);
/// The start of the last record in `text` but the first, or 0.
size_t LastRecordStart(std::string_view text);

/// A thread's memory for one block at a time. Only one buffer in the process is ever enlarged for a
/// long line, so that memory does not grow with the number of threads.
class BlockBuffer {
 public:
  BlockBuffer();

  char* data() const { return large_ ? large_.get() : small_.get() + start_; }
  size_t capacity() const { return large_ ? kMaxLineBytes + kBlockBytes : 2 * kBlockBytes; }
  /// Starts a block with `text`, placed so that the next read lands on a page boundary. The kernel
  /// copies faster to there, on AMD processors up to three times.
  void StartWith(std::string_view text);
  /// Keeps the first `size` bytes. Waits until no other buffer is large.
  void Enlarge(size_t size);
  /// Call when done with a block.
  void Shrink();

 private:
  std::unique_ptr<char[]> small_;
  size_t start_ = 0;
  std::unique_lock<std::mutex> turn_;
  std::unique_ptr<char[]> large_;
};

struct ExportFormat;
class ExportReader;
class SequenceFile;

/// Cuts a stream into blocks that start where a record does. The cuts depend on the bytes alone,
/// except where a live input stalls.
class BlockReader {
 public:
  /// For an input that is still being written: true once there is something to read, or it has
  /// ended; false if nothing came in this time.
  using Wait = std::function<bool(std::chrono::milliseconds)>;

  explicit BlockReader(Stream& stream, Wait wait = nullptr);
  explicit BlockReader(const Member& member, Wait wait = nullptr);
  ~BlockReader();

  /// The text lies in `buffer` or in the block. Do not call again after the last block.
  Block Next(BlockBuffer& buffer);

 private:
  enum class Filled { kFull, kEnded, kSlow, kStalled };

  Block NextMessages();
  Filled Fill(char* data, size_t& size, size_t wanted, Block& block);
  /// Drops bytes up to the next line break, and keeps the rest of what it read.
  Filled SkipLine(BlockBuffer& buffer, size_t& size, Block& block);
  /// Reads on until the document ends, stalls or is too large.
  Block TakeDocument(BlockBuffer& buffer, size_t size, Filled filled, Block block);
  /// Reads the whole export that starts with `head`, and gives its first block.
  Block TakeExport(const ExportFormat& format, std::string_view head, Filled filled, Block block);
  /// Turns each CR into an LF, in an input whose lines end so. Returns the new size.
  size_t EndLinesWithLf(char* data, size_t size);
  /// How much of a live input's `text` can be read before more has come.
  size_t CutAtPause(std::string_view text, bool stalled);

  Stream& stream_;
  Wait wait_;
  std::string carried_;
  bool at_start_ = true;  ///< Of the input, or of a history document in it.
  bool in_title_ = true;  ///< No record has been given yet.
  bool cr_lines_ = false;
  bool after_cr_ = false;
  std::string recent_;  ///< The last lines given of a live input.
  Margin margin_;
  std::unique_ptr<ExportReader> export_;
  std::unique_ptr<SequenceFile> sequence_file_;
};

}  // namespace tezlens

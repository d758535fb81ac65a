#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "parsers/input/walker.h"
#include "parsers/scan/blocks.h"
#include "parsers/scan/scanner.h"
#include "src/ingest/attribution.h"

namespace tezlens {

/// A text file that is being written, held open so that each read goes on where the last ended and
/// in the same context.
class Tail {
 public:
  /// Null if the file cannot be read this way: it is packed, one JSON document, an export, binary
  /// or gone.
  static std::unique_ptr<Tail> Open(const InputFile& file, const std::string& name, Batch& batch);
  Tail(const Tail&) = delete;
  Tail& operator=(const Tail&) = delete;
  ~Tail();

  /// Tells it what lies at its path now. False if that is another file.
  bool Recognises(const InputFile& file);
  /// Its path is no longer its own, though a writer that has it open may still add to it.
  void Disown() { disowned_ = true; }

  /// Reads one block of what has been added. True if more is ready.
  bool Read(Scanner& scanner, BlockBuffer& buffer);
  /// Stores what waits for an id. An unfinished last line is taken only if `complete`.
  void Close(Scanner& scanner, BlockBuffer& buffer, bool complete);

  /// It was truncated or has failed, and nothing more can be read.
  bool ended() const { return ended_; }
  bool truncated() const { return truncated_; }
  bool failed() const { return ended_ && !disowned_; }
  const InputFile& file() const { return file_; }
  std::chrono::steady_clock::duration quiet() const {
    return std::chrono::steady_clock::now() - grown_at_;
  }
  const InputReport& report() const { return report_; }

 private:
  Tail(int descriptor, const InputFile& file, const std::string& name, Batch& batch);

  size_t ReadAt(uint64_t offset, char* buffer, size_t size) const;
  /// Up to `size` bytes that end at `end`.
  std::string Before(uint64_t end, size_t size) const;
  size_t ReadOn(char* buffer, size_t size);
  /// Notices growth and truncation, and sets how far to read.
  void Look();
  void NoteTruncation();
  void Take(const Block& block, Scanner& scanner);

  int descriptor_;
  InputFile file_;
  Batch& batch_;
  InputReport report_;
  Attribution attribution_;
  std::unique_ptr<Stream> stream_;
  BlockReader blocks_;

  uint64_t offset_ = 0;
  uint64_t limit_ = 0;
  uint64_t size_ = 0;
  std::string last_bytes_;  ///< Those before `offset_`. If they change, the file was truncated.
  std::chrono::steady_clock::time_point grown_at_ = std::chrono::steady_clock::now();
  int waits_ = 0;
  bool stalled_ = true;
  bool disowned_ = false;
  bool truncated_ = false;
  bool ended_ = false;
  bool finished_ = false;  ///< `blocks_` has given its last block.
};

}  // namespace tezlens

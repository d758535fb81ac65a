#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "parsers/input/walker.h"
#include "parsers/scan/blocks.h"
#include "parsers/scan/scanner.h"
#include "src/ingest/live.h"

namespace tezlens {

/// A block of one of an input's files, or the end of the input.
struct InputBlock {
  std::optional<std::string> opens;  ///< The name of the file, with its first block.
  Block block;
  bool has_block = false;
  std::exception_ptr failure;  ///< A file that could not be opened.
  bool ends_input = false;
  bool interrupted = false;
};

/// One input, taken block by block. For one thread at a time.
class InputReader {
 public:
  /// Adds the bytes that it reads from disk to `stored_bytes`. `live` is as in IngestOptions.
  InputReader(InputSource& source, InputFile file, std::string name, bool live,
              std::atomic<uint64_t>& stored_bytes)
      : source_(source),
        file_(std::move(file)),
        name_(std::move(name)),
        live_(live),
        stored_bytes_(stored_bytes) {}

  /// Do not call again once the input has ended.
  InputBlock Next(BlockBuffer& buffer);

 private:
  void Open();

  InputSource& source_;
  InputFile file_;
  std::string name_;
  bool live_;
  std::atomic<uint64_t>& stored_bytes_;
  PipeStream* pipe_ = nullptr;
  std::optional<Unpacker> unpacker_;
  std::optional<BlockReader> blocks_;
};

}  // namespace tezlens

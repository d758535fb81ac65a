#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace tezlens {

/// Bytes to be read once, in order. Not thread-safe, but any thread may call it.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Reads up to `size` bytes, and returns 0 only at the end. At damage it first returns all that
  /// came before, then throws Error.
  virtual size_t Read(char* buffer, size_t size) = 0;
  /// True if it has read ahead, so that the next Read does not wait for its source.
  virtual bool HasReadAhead() const { return false; }
  /// Its size, if it is a whole regular file. Only then does ReadAt give anything.
  virtual std::optional<uint64_t> FileSize() const { return std::nullopt; }
  /// Reads at any place, and does not change what Read gives next.
  virtual size_t ReadAt(uint64_t /*offset*/, char* /*buffer*/, size_t /*size*/) { return 0; }
};

/// Opens a file, a named pipe or, for "-", stdin. Reads go straight into the caller's buffer, and
/// return what has arrived. Throws Error if it is missing or unreadable.
std::unique_ptr<Stream> OpenFile(const std::string& path);

/// One decoded file: an input itself, or a file inside it.
struct Member {
  /// The input's name; inside a container, followed by "!" and the path within it.
  std::string name;
  /// UTF-8 text with no BOM and no leading NULs, or a SequenceFile. It ends after it has thrown,
  /// and need not be read to the end. Valid until the next call of Unpacker::Next.
  Stream* bytes = nullptr;
  bool sequence_file = false;
  /// Where text begins in the input, if it is the input's own bytes and not decoded or unpacked.
  std::optional<uint64_t> plain_offset;
};

/// Takes codecs and containers off one input, knowing them by content.
class Unpacker {
 public:
  Unpacker(std::string name, std::unique_ptr<Stream> bytes);
  ~Unpacker();

  /// The next file, or nothing at the end. Throws Error for a file that cannot be read, with code
  /// kExitNothingFound if it is merely binary; calling again goes on with the files after it.
  /// This and the member's Read can wait for other threads' Unpackers to give up decoder memory.
  std::optional<Member> Next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tezlens

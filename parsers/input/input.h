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
};

/// One decoded file: an input itself, or a file inside it.
struct Member {
  /// The input's name; inside a container, followed by "!" and the path within it.
  std::string name;
  /// UTF-8 text with no BOM. Valid until the next call of Unpacker::Next.
  Stream* text = nullptr;
};

/// Takes codecs and containers off one input, knowing them by content.
class Unpacker {
 public:
  Unpacker(std::string name, std::unique_ptr<Stream> bytes);
  ~Unpacker();

  /// The next file, or nothing at the end. Throws Error for a file that cannot be read, with code
  /// kExitNothingFound if it is merely binary; calling again goes on with the files after it.
  std::optional<Member> Next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tezlens

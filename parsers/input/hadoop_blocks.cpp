#include "parsers/input/hadoop_blocks.h"

#include <lz4.h>
#include <snappy.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parsers/input/big_endian.h"

namespace tezlens {
namespace {

constexpr size_t kSizeBytes = 4;
/// Hadoop's default is 256 KiB.
constexpr size_t kLargestChunk = 16 << 20;
/// The most text that any of the codecs gets into one byte.
constexpr size_t kBestRatio = 255;
constexpr size_t kChunkSample = 2048;

/// Decodes one chunk into `room`. Returns the size of its text, or 0 if it is invalid.
using DecodeChunk = size_t (*)(std::string_view chunk, std::span<char> room);

size_t DecodeLz4(std::string_view chunk, std::span<char> room) {
  return std::max(LZ4_decompress_safe(chunk.data(), room.data(), static_cast<int>(chunk.size()),
                                      static_cast<int>(room.size())),
                  0);
}

size_t DecodeSnappy(std::string_view chunk, std::span<char> room) {
  size_t size = 0;
  const bool valid = snappy::GetUncompressedLength(chunk.data(), chunk.size(), &size) &&
                     size <= room.size() &&
                     snappy::RawUncompress(chunk.data(), chunk.size(), room.data());
  return valid ? size : 0;
}

class Blocks : public Codec {
 public:
  Blocks(const char* format, DecodeChunk decode, Window window)
      : format_(format), decode_(decode), window_(std::move(window)) {}

  std::string_view format() const override { return format_; }

  void Start(Lookahead& /*input*/) override {}

  Status Step(Lookahead& input, std::span<char>& output) override {
    window_.NoteProgress();
    if (pending_.empty()) return chunk_size_ == 0 ? TakeSize(input) : TakeChunk(input);
    const size_t count = pending_.copy(output.data(), output.size());
    pending_.remove_prefix(count);
    output = output.subspan(count);
    return Status::kGoingOn;
  }

 private:
  Status TakeSize(Lookahead& input) {
    if (block_left_ == 0 && input.Available().empty()) return Status::kStreamEnded;
    const std::string_view bytes = input.Peek(kSizeBytes);
    if (bytes.size() < kSizeBytes) return Status::kGoingOn;
    const size_t size = BigEndian(bytes);
    input.Skip(kSizeBytes);
    if (block_left_ == 0) {
      block_left_ = size;
      return size > INT32_MAX ? Status::kDamaged : Status::kGoingOn;
    }
    if (size == 0 || size > kLargestChunk) return Status::kDamaged;
    chunk_size_ = size;
    const size_t room = std::max(text_.size(), Room());
    window_.Need(std::max(chunk_.capacity(), size) + room, "hadoop fs -text");
    chunk_.clear();
    chunk_.reserve(size);
    text_.resize(room);
    return Status::kGoingOn;
  }

  Status TakeChunk(Lookahead& input) {
    const std::string_view bytes = input.buffered().substr(0, chunk_size_ - chunk_.size());
    chunk_ += bytes;
    input.Skip(bytes.size());
    if (chunk_.size() < chunk_size_) return Status::kGoingOn;
    pending_ = {text_.data(), decode_(chunk_, {text_.data(), Room()})};
    block_left_ -= pending_.size();
    chunk_size_ = 0;
    return pending_.empty() ? Status::kDamaged : Status::kGoingOn;
  }

  size_t Room() const { return std::min({block_left_, chunk_size_ * kBestRatio, kLargestChunk}); }

  const char* format_;
  DecodeChunk decode_;
  Window window_;
  size_t block_left_ = 0;  ///< Text that the block's later chunks hold.
  size_t chunk_size_ = 0;  ///< 0 between chunks.
  std::string chunk_;
  std::string text_;
  std::string_view pending_;
};

struct FirstChunk {
  size_t block_size = 0;
  size_t size = 0;
  std::string_view head;  ///< Empty if there is no chunk.
};

FirstChunk PeekFirstChunk(Lookahead& input) {
  std::string_view bytes = input.Peek(kChunkSample);
  // Files that were joined may start with empty ones.
  while (bytes.size() > kSizeBytes && BigEndian(bytes.substr(0, kSizeBytes)) == 0)
    bytes.remove_prefix(kSizeBytes);
  if (bytes.size() <= 2 * kSizeBytes) return {};
  const size_t size = BigEndian(bytes.substr(kSizeBytes, kSizeBytes));
  if (size > kLargestChunk) return {};
  return {BigEndian(bytes.substr(0, kSizeBytes)), size, bytes.substr(2 * kSizeBytes, size)};
}

}  // namespace

bool StartsLz4Blocks(Lookahead& input) {
  if (input.Peek(kSizeBytes + 1) == std::string(kSizeBytes, '\0')) return true;
  const FirstChunk chunk = PeekFirstChunk(input);
  std::array<char, kChunkSample / 4> text;
  const int wanted = static_cast<int>(std::min(chunk.block_size, text.size()));
  return !chunk.head.empty() && chunk.size <= snappy::MaxCompressedLength(chunk.block_size) &&
         LZ4_decompress_safe_partial(chunk.head.data(), text.data(),
                                     static_cast<int>(chunk.head.size()), wanted, wanted) == wanted;
}

bool StartsSnappyBlocks(Lookahead& input) {
  // A chunk states the size of its text, which is the block's unless it fills Hadoop's buffer.
  constexpr size_t kSmallestBuffer = 1024;
  const FirstChunk chunk = PeekFirstChunk(input);
  size_t size = 0;
  return snappy::GetUncompressedLength(chunk.head.data(), chunk.head.size(), &size) &&
         size <= chunk.block_size && size >= std::min(chunk.block_size, kSmallestBuffer) &&
         chunk.size <= snappy::MaxCompressedLength(size) && size <= chunk.size * kBestRatio;
}

std::unique_ptr<Codec> Lz4BlocksCodec(Window window) {
  return std::make_unique<Blocks>("lz4", DecodeLz4, std::move(window));
}
std::unique_ptr<Codec> SnappyBlocksCodec(Window window) {
  return std::make_unique<Blocks>("snappy", DecodeSnappy, std::move(window));
}

}  // namespace tezlens

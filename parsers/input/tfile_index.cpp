#include "parsers/input/tfile_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parsers/input/big_endian.h"
#include "parsers/input/decoder.h"

namespace tezlens {
namespace {

// The offset of the meta index, the version and the magic.
constexpr size_t kTrailer = 8 + 4 + kTFileMagic.size();
constexpr int64_t kLongestString = 255;
// Hadoop closes a block at 256 KiB or more, so this is far beyond what a spool can hold.
constexpr int64_t kMostBlocks = 1 << 20;

std::string_view Take(const std::string& name, Lookahead& input, size_t size) {
  const std::string_view bytes = input.Peek(size);
  if (bytes.size() < size) {
    input.ThrowHeldError();
    throw Truncated(name, "TFile");
  }
  input.Skip(size);
  return bytes;
}

int64_t Append(int64_t high, std::string_view bytes) {
  return static_cast<int64_t>(BigEndian(bytes, high));
}

Error BadIndex(const std::string& name) { return Damaged(name, "its TFile index is invalid"); }

}  // namespace

int64_t ReadVLong(const std::string& name, Lookahead& input) {
  const int64_t byte = static_cast<uint8_t>(Take(name, input, 1)[0]);
  const int64_t first = byte < 128 ? byte : byte - 256;
  if (first >= -32) return first;
  if (first >= -72) return Append(first + 52, Take(name, input, 1));
  if (first >= -104) return Append(first + 88, Take(name, input, 2));
  if (first >= -120) return Append(first + 112, Take(name, input, 3));
  if (first < -125) throw Damaged(name, "a number in its TFile data is invalid");
  const std::string_view bytes = Take(name, input, first + 129);
  return Append((bytes[0] & 0x80) != 0 ? -1 : 0, bytes);
}

Error UnreadTFileCodec(const std::string& name, std::string_view codec) {
  return {fmt::format("cannot read {}", name),
          fmt::format("it is a TFile compressed with {}; none and gz are read", codec),
          "yarn logs -applicationId ID | tezlens explain"};
}

TFileIndex::TFileIndex(std::string name, const Spool& rest) : name_(std::move(name)), rest_(rest) {
  Lookahead end(rest_.Range(rest_.end() - kTrailer, kTrailer));
  const std::string_view trailer = end.Peek(kTrailer);
  if (!trailer.ends_with(kTFileMagic)) throw Truncated(name_, "TFile");
  data_end_ = Append(0, trailer.substr(0, 8));

  Lookahead index(rest_.Range(data_end_, UINT64_MAX));
  if (index.Available().empty()) throw BadIndex(name_);
  for (int64_t count = ReadVLong(name_, index); count > 0; --count) {
    const std::string entry = ReadString(index);
    const TFileBlock block = ReadRegion(index, ReadCodec(index));
    data_end_ = std::min(data_end_, block.offset);
    if (entry == "data:BCFile.index") block_list_ = block;
  }
}

std::vector<TFileBlock> TFileIndex::BlocksAfter(uint64_t offset) const {
  if (block_list_.offset < rest_.begin()) throw BadIndex(name_);
  const std::unique_ptr<Lookahead> list = Open(block_list_);
  const bool compressed = ReadCodec(*list);
  int64_t count = ReadVLong(name_, *list);
  if (count > kMostBlocks) throw BadIndex(name_);
  std::vector<TFileBlock> blocks;
  for (uint64_t unread = std::max(offset + 1, rest_.begin()); count > 0; --count) {
    const TFileBlock block = ReadRegion(*list, compressed);
    if (block.offset < unread) continue;
    blocks.push_back(block);
    unread = block.offset + block.stored_size;
  }
  return blocks;
}

std::unique_ptr<Lookahead> TFileIndex::Open(const TFileBlock& block) const {
  auto stored = std::make_unique<Lookahead>(rest_.Range(block.offset, block.stored_size));
  if (!block.compressed) return stored;
  return std::make_unique<Lookahead>(Decode(name_, ZlibCodec(), std::move(stored)));
}

std::string TFileIndex::ReadString(Lookahead& input) const {
  const int64_t size = ReadVLong(name_, input);
  if (size < 0 || size > kLongestString) throw BadIndex(name_);
  return std::string(Take(name_, input, size));
}

bool TFileIndex::ReadCodec(Lookahead& input) const {
  const std::string codec = ReadString(input);
  if (codec == "lzo") throw UnreadTFileCodec(name_, codec);
  if (codec != "none" && codec != "gz") throw BadIndex(name_);
  return codec == "gz";
}

TFileBlock TFileIndex::ReadRegion(Lookahead& input, bool compressed) const {
  const int64_t offset = ReadVLong(name_, input);
  const int64_t stored_size = ReadVLong(name_, input);
  ReadVLong(name_, input);  // The raw size.
  if (offset < 0 || stored_size < 0) throw BadIndex(name_);
  return {static_cast<uint64_t>(offset), static_cast<uint64_t>(stored_size), compressed};
}

}  // namespace tezlens

#include "parsers/input/sequence_file.h"

#include <fmt/core.h>

#include <protozero/varint.hpp>

#include "parsers/input/big_endian.h"
#include "parsers/input/decoder.h"

namespace tezlens {
namespace {

constexpr std::string_view kMagic = "SEQ\x06";
constexpr size_t kSyncBytes = 16;
/// In place of a record's length. The file's sync mark follows.
constexpr uint64_t kSyncEscape = 0xFFFFFFFF;

Error Unsupported(const std::string& name, std::string cause) {
  return {"cannot read " + name, std::move(cause), "yarn logs -applicationId ID | tezlens explain"};
}

Error TooLarge(const std::string& name) {
  return {"cannot read all of " + name, "it has a message of over 64 MiB, or is damaged",
          "the messages before it were read; for the rest, use the AM's log"};
}

std::string Inflated(const std::string& name, std::string_view packed) {
  Lookahead input(StreamOf([&](char* buffer, size_t size) {
    const size_t count = packed.copy(buffer, size);
    packed.remove_prefix(count);
    return count;
  }));
  const std::unique_ptr<Stream> stream = DecodeOneStream(name, ZlibCodec(), input);
  std::string bytes;
  for (size_t size = 0, count = 1;; size += count) {
    if (size > kMaxMessageBytes) throw TooLarge(name);
    bytes.resize(count == 0 ? size : size + std::clamp<size_t>(size, 4 << 10, 1 << 20));
    if (count == 0) return bytes;
    count = stream->Read(&bytes[size], bytes.size() - size);
  }
}

}  // namespace

SequenceFile::SequenceFile(std::string name, Stream& bytes)
    : name_(std::move(name)),
      input_(StreamOf([&bytes](char* buffer, size_t size) { return bytes.Read(buffer, size); })) {}

void SequenceFile::Fail(const char* cause) const {
  throw Damaged(name_, fmt::format("{}, by byte {}", cause, input_.position()));
}

std::string SequenceFile::Take(size_t size) {
  std::string bytes;
  while (bytes.size() < size && !unfinished_) {
    const std::string_view part = input_.Available().substr(0, size - bytes.size());
    unfinished_ = part.empty();
    bytes += part;
    input_.Skip(part.size());
  }
  return bytes;
}

std::string SequenceFile::TakeText() {
  const uint64_t size = BigEndian(Take(1));
  if (size > 127) Fail("its SequenceFile header is invalid");
  return Take(size);
}

void SequenceFile::TakeHeader() {
  TakeText();
  const std::string value_class = TakeText();
  compressed_ = BigEndian(Take(1)) != 0;
  const bool by_block = BigEndian(Take(1)) != 0;
  const std::string codec = compressed_ ? TakeText() : "";
  for (uint64_t texts = 2 * BigEndian(Take(4)); texts > 0 && !unfinished_; --texts) TakeText();
  sync_ = Take(kSyncBytes);
  if (unfinished_) return;
  if (!value_class.ends_with("ProtoMessageWritable"))
    throw Unsupported(name_, "it goes on with a SequenceFile that is no history");
  if (by_block || (compressed_ && !codec.ends_with(".DefaultCodec")))
    throw Unsupported(name_, "it is a SequenceFile that is not compressed as Tez compresses one");
}

std::string SequenceFile::MessageIn(std::string value) const {
  if (compressed_) value = Inflated(name_, value);
  const char* at = value.data();
  const char* const end = at + value.size();
  try {
    const uint64_t size = protozero::decode_varint(&at, end);
    if (size == static_cast<uint64_t>(end - at))
      return std::move(value.erase(0, at - value.data()));
  } catch (const protozero::exception&) {
  }
  Fail("a message has another size than it states");
}

std::optional<std::string> SequenceFile::Next() {
  while (!unfinished_ && !input_.Available().empty()) {
    const std::string start = Take(4);
    const uint64_t size = BigEndian(start);
    if (unfinished_) break;
    if (start == kMagic) {
      TakeHeader();
    } else if (size == kSyncEscape) {
      if (Take(kSyncBytes) != sync_ && !unfinished_) Fail("its sync mark is wrong");
    } else {
      if (size > kMaxMessageBytes) throw TooLarge(name_);
      if (BigEndian(Take(4)) != 0) Fail("a record has a key, which no history does");
      std::string value = Take(size);
      if (!unfinished_) return MessageIn(std::move(value));
    }
  }
  return std::nullopt;
}

}  // namespace tezlens

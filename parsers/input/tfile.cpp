// A TFile is blocks of records, then an index. In YARN's, a record's key is a container id, and its
// value, cut into chunks, is that container's files: each a name, a length in decimal and the
// bytes.
//
// Records and zlib streams both show their own end, so the file is read in one pass, and an
// unfinished one gives all that it holds. The index serves to check that nothing was left out, and
// to find the blocks after damage.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "parsers/input/container.h"
#include "parsers/input/decoder.h"
#include "parsers/input/tfile_index.h"

namespace tezlens {
namespace {

using namespace std::string_view_literals;

constexpr size_t kLongestKey = 127;
constexpr size_t kLongestFileHeader = 1024;

// Takes a non-empty name or number as Java's writeUTF wrote it.
std::optional<std::string_view> TakeUtf(std::string_view& bytes) {
  if (bytes.size() < 2) return std::nullopt;
  const size_t size = static_cast<uint8_t>(bytes[0]) << 8 | static_cast<uint8_t>(bytes[1]);
  const std::string_view text = bytes.substr(2, size);
  const auto is_control = [](char c) { return static_cast<uint8_t>(c) < ' '; };
  if (size == 0 || text.size() < size || std::any_of(text.begin(), text.end(), is_control)) {
    return std::nullopt;
  }
  bytes.remove_prefix(2 + size);
  return text;
}

class TFile : public Container {
 public:
  TFile(std::string name, std::unique_ptr<Lookahead> input)
      : name_(std::move(name)), input_(std::move(input)) {
    input_->Skip(kTFileMagic.size());
    const std::string_view first = input_->Peek(4);
    compressed_ = first.starts_with(kZlibStart);
    // An lzo block starts with its raw size in four bytes, and a key never with a length of 0.
    if (first.size() == 4 && first.starts_with("\0\0"sv) && first != "\0\0\0\0"sv) {
      throw UnreadTFileCodec(name_, "lzo");
    }
  }

  std::optional<Entry> Next() override {
    try {
      while (true) {
        if (value_) {
          if (auto entry = NextFile()) return entry;
          value_.reset();
        } else if (block_ != nullptr) {
          NextRecord();
        } else if (!NextBlock()) {
          return std::nullopt;
        }
      }
    } catch (const Error&) {
      // Unless the damage lies within a value, the start of the next record is lost.
      if (!value_ || value_->failed()) {
        value_.reset();
        block_ = nullptr;
        if (phase_ == Phase::kInOrder) phase_ = Phase::kBroken;
      }
      throw;
    }
  }

 private:
  enum class Phase { kInOrder, kOutOfRecords, kBroken, kByIndex };
  static constexpr char kZlibStart = 0x78;

  bool NextBlock() {
    if (phase_ == Phase::kInOrder) {
      stopped_at_ = input_->position();
      if (!compressed_) {
        block_ = input_.get();
        return true;
      }
      if (input_->Peek(1).starts_with(kZlibStart)) {
        return Enter(std::make_unique<Lookahead>(DecodeOneStream(name_, ZlibCodec(), *input_)));
      }
    }
    if (phase_ != Phase::kByIndex) ReadIndex();
    if (next_block_ == later_blocks_.size()) return false;
    return Enter(index_->Open(later_blocks_[next_block_++]));
  }

  bool Enter(std::unique_ptr<Lookahead> block) {
    owned_block_ = std::move(block);
    block_ = owned_block_.get();
    return true;
  }

  void ReadIndex() {
    const bool reported = std::exchange(phase_, Phase::kByIndex) == Phase::kBroken;
    rest_ = std::make_unique<Spool>(
        name_, *input_,
        Damaged(name_, fmt::format("it is unreadable at byte {}, over {} GiB before its index",
                                   input_->position(), Spool::kLimit >> 30)));
    try {
      index_ = std::make_unique<TFileIndex>(name_, *rest_);
      if (reported || stopped_at_ < index_->data_end()) {
        later_blocks_ = index_->BlocksAfter(stopped_at_);
      }
    } catch (const Error&) {
      input_->ThrowHeldError();
      if (!reported) throw;
    }
    if (!reported && stopped_at_ < index_->data_end()) throw NoRecord();
    input_->ThrowHeldError();
  }

  Error NoRecord() const { return Damaged(name_, "a TFile block holds an invalid record"); }

  void NextRecord() {
    const std::string_view head = block_->Peek(1 + kLongestKey);
    std::string_view rest = head.substr(std::min<size_t>(head.size(), 1));
    const auto key = TakeUtf(rest);
    if (!key || static_cast<uint8_t>(head[0]) != key->size() + 2) {
      EndBlock(head.empty());
      return;
    }
    container_ = *key;
    block_->Skip(head.size() - rest.size());
    chunk_left_ = file_left_ = 0;
    last_chunk_ = rest_is_unnamed_ = false;
    value_ = std::make_unique<Lookahead>(
        StreamOf([this](char* buffer, size_t size) { return ReadValue(buffer, size); }));
    if (container_ == "VERSION" || container_ == "APPLICATION_ACL" ||
        container_ == "APPLICATION_OWNER") {
      value_->Discard(UINT64_MAX);
    }
  }

  void EndBlock(bool at_its_end) {
    const Lookahead& block = *std::exchange(block_, nullptr);
    block.ThrowHeldError();
    if (&block == input_.get()) {
      stopped_at_ = input_->position();
    } else if (at_its_end) {
      return;
    } else if (phase_ == Phase::kByIndex || block.position() > 0) {
      throw NoRecord();
    }
    phase_ = Phase::kOutOfRecords;
  }

  // Joins the chunks. A negative length means that more follow.
  size_t ReadValue(char* buffer, size_t size) {
    while (chunk_left_ == 0) {
      if (last_chunk_) return 0;
      const int64_t length = ReadVLong(name_, *block_);
      last_chunk_ = length >= 0;
      chunk_left_ = last_chunk_ ? length : -static_cast<uint64_t>(length);
    }
    // Chunks are a few KiB: go through the buffer, not to the file for each.
    const size_t count = block_->Available().copy(buffer, std::min<uint64_t>(size, chunk_left_));
    if (count == 0) throw Truncated(name_, "TFile");
    block_->Skip(count);
    chunk_left_ -= count;
    return count;
  }

  std::optional<Entry> NextFile() {
    if (std::exchange(rest_is_unnamed_, false)) return OpenEntry("?", std::nullopt);
    if (short_file_) std::rethrow_exception(std::exchange(short_file_, nullptr));
    const uint64_t unread = std::exchange(file_left_, 0);
    if (value_->Discard(unread) < unread && file_has_length_) throw WrongLength();

    const std::string_view head = value_->Peek(kLongestFileHeader);
    std::string_view rest = head;
    const auto file = TakeUtf(rest);
    const auto digits = TakeUtf(rest);
    uint64_t length = 0;
    if (file && digits) {
      const char* end = digits->data() + digits->size();
      if (const auto parsed = std::from_chars(digits->data(), end, length);
          parsed.ec == std::errc() && parsed.ptr == end) {
        value_->Skip(head.size() - rest.size());
        return OpenEntry(*file, length);
      }
    }
    value_->ThrowHeldError();
    if (head.empty()) return std::nullopt;
    rest_is_unnamed_ = true;
    throw WrongLength();
  }

  // Without a length, the file is the rest of the value.
  Entry OpenEntry(std::string_view file, std::optional<uint64_t> length) {
    file_left_ = length.value_or(UINT64_MAX);
    file_has_length_ = length.has_value();
    return {fmt::format("{}!{}/{}", name_, container_, file),
            StreamOf([this](char* buffer, size_t size) { return ReadFile(buffer, size); })};
  }

  size_t ReadFile(char* buffer, size_t size) {
    const size_t count = value_->Read(buffer, std::min<uint64_t>(size, file_left_));
    file_left_ -= count;
    if (count == 0 && std::exchange(file_left_, 0) > 0 && file_has_length_) {
      short_file_ = std::make_exception_ptr(WrongLength());
      std::rethrow_exception(short_file_);
    }
    return count;
  }

  Error WrongLength() const {
    return {
        fmt::format("{}!{} is damaged", name_, container_),
        "a file in it is not as long as stated, as when YARN could not read it to the end",
        "all its text was read, some maybe under a wrong file name; the node may have the rest"};
  }

  const std::string name_;
  const std::unique_ptr<Lookahead> input_;
  bool compressed_;
  Phase phase_ = Phase::kInOrder;
  uint64_t stopped_at_ = 0;  ///< Where the records ended, as far as reading in order can tell.

  std::unique_ptr<Spool> rest_;
  std::unique_ptr<TFileIndex> index_;
  std::vector<TFileBlock> later_blocks_;
  size_t next_block_ = 0;

  Lookahead* block_ = nullptr;  ///< In order and uncompressed, it is the input itself.
  std::unique_ptr<Lookahead> owned_block_;

  std::string container_;
  std::unique_ptr<Lookahead> value_;
  uint64_t chunk_left_ = 0;
  bool last_chunk_ = false;

  uint64_t file_left_ = 0;
  bool file_has_length_ = false;
  bool rest_is_unnamed_ = false;
  std::exception_ptr short_file_;
};

}  // namespace

std::unique_ptr<Container> OpenTFile(std::string name, std::unique_ptr<Lookahead> input) {
  return std::make_unique<TFile>(std::move(name), std::move(input));
}

}  // namespace tezlens

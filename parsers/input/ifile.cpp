// After its hash, an IFile is one or more uploads, with a newline between them. An upload is log
// files end to end, each compressed on its own; then an index, its size and the hash again.
//
// Only the index tells the files' names and, uncompressed, their ends. So each upload is searched
// for its end first, and then read. What no index lists is read without names.
#include "parsers/input/ifile.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <bitset>
#include <cstring>
#include <deque>
#include <utility>

#include "parsers/input/big_endian.h"
#include "parsers/input/decoder.h"
#include "parsers/input/ifile_index.h"
#include "parsers/input/spool.h"

namespace tezlens {
namespace {

constexpr size_t kHash = 32;
constexpr size_t kIFileTrailer = 4 + kHash;
constexpr size_t kLargestIndex = 32 << 20;
constexpr char kZlibStart = 0x78;

/// Takes the bytes up to the next `mark`, or else all.
bool SkipTo(Lookahead& input, std::string_view mark) {
  while (input.Peek(mark.size()).size() == mark.size()) {
    const std::string_view bytes = input.buffered();
    if (const void* found = memmem(bytes.data(), bytes.size(), mark.data(), mark.size())) {
      input.Skip(static_cast<const char*>(found) - bytes.data());
      return true;
    }
    input.Skip(bytes.size() - mark.size() + 1);
  }
  input.Skip(input.buffered().size());
  return false;
}

class IFile : public Container {
 public:
  IFile(std::string name, std::unique_ptr<Lookahead> input)
      : name_(std::move(name)), input_(std::move(input)), hash_(input_->Peek(kHash)) {}

  std::optional<Entry> Next() override {
    while (true) {
      if (unlisted_) return NextUnlisted();
      if (parts_.empty()) {
        if (ended_) return std::nullopt;
        FindUpload();
        continue;
      }
      const IFileIndex::File part = parts_.front();
      parts_.pop_front();
      if (!part.name.empty()) return OpenListed(part);
      OpenUnlisted(part);
    }
  }

 private:
  std::unique_ptr<Stream> Range(uint64_t offset, uint64_t size) const {
    if (spool_) return spool_->Range(offset, size);
    return StreamOf([this, offset, size](char* buffer, size_t room) mutable {
      const size_t count = input_->ReadAt(offset, buffer, std::min<uint64_t>(room, size));
      offset += count;
      size -= count;
      return count;
    });
  }

  std::string Bytes(uint64_t offset, size_t size) const {
    std::string bytes(size, '\0');
    const std::unique_ptr<Stream> range = Range(offset, size);
    size_t filled = 0;
    while (const size_t count = range->Read(bytes.data() + filled, size - filled)) filled += count;
    bytes.resize(filled);
    return bytes;
  }

  /// The pass over all bytes that looks for the ends of uploads.
  Lookahead& Search() {
    if (!input_->FileSize() && !spool_) {
      spool_ = std::make_unique<Spool>(
          name_, *input_,
          Error("cannot read " + name_,
                fmt::format("it is an IFile of over {} GiB, whose index is at its end",
                            Spool::kLimit >> 30),
                "name it as a file of its own, not compressed, packed or piped"));
      spooled_ = std::make_unique<Lookahead>(spool_->Range(0, UINT64_MAX));
    }
    return spool_ ? *spooled_ : *input_;
  }

  /// Lists the parts up to the next valid index, or else the rest as one unlisted part.
  void FindUpload() {
    ended_ = true;
    Lookahead& search = Search();
    if (search.position() == 0) search.Skip(search.Peek(kHash).size());
    for (uint64_t start = search.position(); SkipTo(search, hash_); start = search.position()) {
      search.Skip(kHash);
      const std::optional<uint64_t> index_start = ReadIndex(start, search.position());
      invalid_index_ = !index_start;
      if (invalid_index_) continue;
      ListParts(*index_start);
      listed_to_ = search.position();
      if (search.Peek(1) == "\n") ++listed_to_;
      ended_ = false;
      return;
    }
    // A file that holds only the hash was cut as well.
    if (listed_to_ < search.position() || listed_to_ == kHash || input_->failed())
      parts_.push_back({.offset = listed_to_, .stored_size = search.position() - listed_to_});
  }

  /// Reads the index of the upload from `start` to `end`, and returns where it starts.
  std::optional<uint64_t> ReadIndex(uint64_t start, uint64_t end) {
    if (end - start < kIFileTrailer) return std::nullopt;
    const uint64_t size = BigEndian(Bytes(end - kIFileTrailer, kIFileTrailer - kHash));
    if (size > std::min<uint64_t>(end - start - kIFileTrailer, kLargestIndex)) return std::nullopt;
    index_bytes_ = Bytes(end - kIFileTrailer - size, size);
    std::optional<IFileIndex> index = ParseIFileIndex(index_bytes_);
    if (index && index->codec == "lzo") throw UnreadLzo();
    if (!index || (index->codec != "none" && index->codec != "gz")) return std::nullopt;
    index_ = std::move(*index);
    return end - kIFileTrailer - size;
  }

  void ListParts(uint64_t end) {
    const auto skip_to = [this](uint64_t offset) {
      if (offset > listed_to_)
        parts_.push_back({.offset = listed_to_, .stored_size = offset - listed_to_});
    };
    for (const IFileIndex::File& file : index_.files) {
      if (file.offset < listed_to_ || file.offset > end || file.stored_size > end - file.offset)
        continue;
      skip_to(file.offset);
      parts_.push_back(file);
      listed_to_ = file.offset + file.stored_size;
    }
    skip_to(end);
  }

  /// Its library is under the GPL, which the portable archive would then be too.
  Error UnreadLzo() const {
    return {"cannot read " + name_, "it is an IFile compressed with lzo; none and gz are read",
            "yarn logs -applicationId ID | tezlens explain"};
  }

  Entry OpenListed(const IFileIndex::File& file) {
    const std::string name = fmt::format("{}!{}/{}", name_, file.container, file.name);
    std::shared_ptr<Stream> bytes;
    auto stored = Range(file.offset, file.stored_size);
    if (index_.codec == "gz") {
      bytes = Decode(name, ZlibCodec(), std::make_unique<Lookahead>(std::move(stored)));
    } else {
      bytes = std::move(stored);
    }
    return {name, StreamOf([name, bytes, stated = file.size, total = uint64_t{0}](
                               char* buffer, size_t size) mutable {
              const size_t count = bytes->Read(buffer, size);
              total += count;
              if (count > 0 || total == stated) return count;
              throw Damaged(name, fmt::format("it has {} bytes, and the IFile's index says {}",
                                              total, stated));
            })};
  }

  void OpenUnlisted(const IFileIndex::File& part) {
    try {
      if (ended_) input_->ThrowHeldError();
      if (ended_ && !invalid_index_) throw Truncated(name_, "IFile");
      throw Error(name_ + " is damaged",
                  fmt::format("no valid IFile index lists its {} bytes from byte {}, as after an "
                              "upload that was interrupted",
                              part.stored_size, part.offset),
                  "their text was read without file names; the node may have the rest");
    } catch (const Error&) {
      unlisted_error_ = std::current_exception();
    }
    Lookahead logs(Range(part.offset, part.stored_size));
    SkipTo(logs, kIFileIndexMagic);
    unlisted_ = std::make_unique<Lookahead>(Range(part.offset, logs.position()));
    // A zlib header is a multiple of 31.
    const std::string_view head = unlisted_->Peek(2);
    unlisted_zlib_ =
        head.starts_with(kZlibStart) && BigEndian(head) % 31 == 0 && (head[1] & 0x20) == 0;
  }

  /// A zlib stream shows its own end, so each is a file. Other files run into one another.
  Entry NextUnlisted() {
    bool ended = false;
    try {
      if (stream_) stream_->Discard(UINT64_MAX);
      ended = stream_ && !unlisted_zlib_;
    } catch (const Error&) {
      ended = true;
    }
    stream_.reset();
    if (ended || unlisted_->Peek(1).empty()) {
      unlisted_.reset();
      std::rethrow_exception(unlisted_error_);
    }
    stream_ = std::make_unique<Lookahead>(
        unlisted_zlib_
            ? DecodeOneStream(name_, ZlibCodec(), *unlisted_)
            : StreamOf([this](char* to, size_t size) { return unlisted_->Read(to, size); }));
    return {fmt::format("{}!?/{}", name_, ++unlisted_files_),
            StreamOf([this](char* buffer, size_t size) { return ReadUnlisted(buffer, size); })};
  }

  size_t ReadUnlisted(char* buffer, size_t size) {
    try {
      const size_t count = stream_->Read(buffer, size);
      if (count > 0 || unlisted_zlib_) return count;
    } catch (const Error&) {
      // One error tells of the whole part.
    }
    std::rethrow_exception(unlisted_error_);
  }

  const std::string name_;
  const std::unique_ptr<Lookahead> input_;
  const std::string hash_;
  std::unique_ptr<Spool> spool_;  ///< Unless the input can be read at any place.
  std::unique_ptr<Lookahead> spooled_;

  std::string index_bytes_;
  IFileIndex index_;
  std::deque<IFileIndex::File> parts_;  ///< Still to be read. An unlisted one has no name.
  uint64_t listed_to_ = kHash;
  bool invalid_index_ = false;
  bool ended_ = false;

  std::unique_ptr<Lookahead> unlisted_;
  std::unique_ptr<Lookahead> stream_;
  std::exception_ptr unlisted_error_;
  bool unlisted_zlib_ = false;
  int unlisted_files_ = 0;
};

}  // namespace

bool EndsAsIFile(Lookahead& input) {
  const std::optional<uint64_t> size = input.FileSize();
  std::string end(kIFileTrailer, '\0');
  if (size < kHash + kIFileTrailer ||
      input.ReadAt(*size - kIFileTrailer, end.data(), kIFileTrailer) < kIFileTrailer ||
      !end.ends_with(input.Peek(kHash)))
    return false;
  const uint64_t index = BigEndian(std::string_view(end).substr(0, kIFileTrailer - kHash));
  std::string magic(kIFileIndexMagic.size(), '\0');
  if (index < *size - kIFileTrailer)
    input.ReadAt(*size - kIFileTrailer - index, magic.data(), magic.size());
  return magic == kIFileIndexMagic;
}

bool StartsWithHash(Lookahead& input) {
  const std::string_view head = input.Peek(kHash);
  // Its last character may be cut.
  if (head.size() < kHash || head.end() - utf8::find_invalid(head.begin(), head.end()) < 4)
    return false;
  std::bitset<256> seen;
  int turns = 0;
  bool has_control = false;
  for (size_t i = 0; i < kHash; ++i) {
    const uint8_t byte = head[i];
    seen.set(byte);
    turns += i > 0 && ((byte ^ head[i - 1]) & 0x80) != 0;
    has_control |= byte > 1 && byte < ' ' && byte != '\x1B' && (byte < '\b' || byte > '\r');
  }
  // A hash has 30 different bytes on average, and turns between ASCII and other bytes 15 times.
  return seen.count() >= 22 && turns >= (has_control ? 4 : 10);
}

std::unique_ptr<Container> OpenIFile(std::string name, std::unique_ptr<Lookahead> input,
                                     WindowBudget& /*budget*/) {
  return std::make_unique<IFile>(std::move(name), std::move(input));
}

}  // namespace tezlens

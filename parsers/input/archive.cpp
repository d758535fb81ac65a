#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <utility>

#include "parsers/input/container.h"

namespace tezlens {
namespace {

// libarchive gives names in the thread's locale, and none at all if that cannot hold them.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

// Reads through libarchive without seeking. Where that gives up, a new reader starts at the next
// place that can be a header.
class Archive : public Container {
 public:
  Archive(std::string name, std::unique_ptr<Lookahead> input, const char* format, size_t chunk)
      : name_(std::move(name)), input_(std::move(input)), format_(format), chunk_(chunk) {}

  std::optional<Entry> Next() override {
    block_ = {};
    if (entry_error_) std::rethrow_exception(std::exchange(entry_error_, nullptr));
    while (!done_) {
      const Utf8Locale locale;
      archive_entry* entry = nullptr;
      if (!reader_ && !Open()) continue;
      const int status = archive_read_next_header(reader_.get(), &entry);
      if (status == ARCHIVE_EOF) {
        Finish();
      } else if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        in_damage_ = false;
        ++entries_;
        if (archive_entry_filetype(entry) == AE_IFREG) return Enter(entry);
      } else {
        ReportBadHeader(status);
      }
    }
    return std::nullopt;
  }

 protected:
  virtual void Configure(archive* reader) = 0;
  /// Throws for an entry that is not to be read.
  virtual void Vet(archive* /*reader*/, archive_entry* /*entry*/, const std::string& /*name*/) {}
  /// Takes the bytes up to the next place where a header may start.
  virtual void FindHeader() = 0;
  /// Throws if the archive stops short of its proper end, which libarchive lets pass. `reader` is
  /// null if damage ended it.
  virtual void CheckEnd(archive* reader) = 0;
  virtual void Take(size_t size) { input_->Skip(size); }

  const std::string name_;
  const std::unique_ptr<Lookahead> input_;
  uint64_t entries_ = 0;
  bool damaged_ = false;

 private:
  static la_ssize_t Lend(archive* /*reader*/, void* self_pointer, const void** bytes) {
    auto& self = *static_cast<Archive*>(self_pointer);
    self.Take(self.lent_);
    if (self.input_->buffered().empty()) self.input_->Fill();
    *bytes = self.input_->buffered().data();
    self.lent_ = std::min(self.input_->buffered().size(), self.chunk_);
    self.exhausted_ = self.lent_ == 0;
    return self.lent_;
  }

  bool Open() {
    if (damaged_) {
      FindHeader();
      if (input_->Peek(1).empty()) {
        Finish();
        return false;
      }
    }
    reader_.reset(archive_read_new());
    Configure(reader_.get());
    opened_at_ = input_->position();
    if (archive_read_open(reader_.get(), this, nullptr, Lend, nullptr) == ARCHIVE_OK) return true;
    ReportBadHeader(ARCHIVE_FATAL);
    return false;
  }

  // Takes from the input what the reader has used of it.
  void TakeUsed() {
    const uint64_t used = opened_at_ + std::max<int64_t>(archive_filter_bytes(reader_.get(), 0), 1);
    const uint64_t position = input_->position();
    Take(std::clamp(used, position, position + std::exchange(lent_, 0)) - position);
  }

  void Finish() {
    done_ = true;
    if (reader_) TakeUsed();
    CheckEnd(reader_.get());
  }

  // The error for a status of failure. Leaves the reader ready for the next header, or closed.
  std::exception_ptr Fail(int status, const std::string& name) {
    damaged_ = true;
    const char* cause = archive_error_string(reader_.get());
    try {
      if (exhausted_) {
        done_ = true;
        input_->ThrowHeldError();
        throw Truncated(name, format_);
      }
      throw Damaged(name, fmt::format("its {} data is invalid ({})", format_,
                                      cause != nullptr ? cause : "no detail"));
    } catch (const Error&) {
      if (status == ARCHIVE_FATAL) {
        TakeUsed();
        reader_.reset();
      }
      return std::current_exception();
    }
  }

  // One error for a run of bad headers.
  void ReportBadHeader(int status) {
    const std::exception_ptr error = Fail(status, name_);
    if (!std::exchange(in_damage_, true) || done_) std::rethrow_exception(error);
  }

  Entry Enter(archive_entry* entry) {
    const char* pathname = archive_entry_pathname(entry);
    std::string_view path = pathname != nullptr ? pathname : "?";
    if (path.starts_with("./")) path.remove_prefix(2);
    entry_name_ = fmt::format("{}!{}", name_, path);
    entry_ended_ = false;
    Vet(reader_.get(), entry, entry_name_);
    return {entry_name_, StreamOf([this](char* to, size_t size) { return ReadEntry(to, size); })};
  }

  size_t ReadEntry(char* buffer, size_t size) {
    while (block_.empty() && !entry_ended_) {
      const void* bytes = nullptr;
      size_t count = 0;
      la_int64_t offset = 0;  // Unused: the holes of a sparse file hold no text.
      const int status = archive_read_data_block(reader_.get(), &bytes, &count, &offset);
      if (bytes != nullptr) block_ = {static_cast<const char*>(bytes), count};
      entry_ended_ = status != ARCHIVE_OK;
      if (status < ARCHIVE_OK) {
        block_ = last_block_.assign(block_);  // A wrong checksum comes with the last block.
        entry_error_ = Fail(status, entry_name_);
        in_damage_ = true;
      }
    }
    if (block_.empty() && entry_error_) std::rethrow_exception(entry_error_);
    const size_t count = block_.copy(buffer, size);
    block_.remove_prefix(count);
    return count;
  }

  const char* format_;
  size_t chunk_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{nullptr, archive_read_free};
  uint64_t opened_at_ = 0;
  size_t lent_ = 0;  ///< Buffered bytes of the input that the reader is looking at.
  bool exhausted_ = false;
  bool in_damage_ = false;
  bool done_ = false;

  std::string entry_name_;
  std::string_view block_;
  std::string last_block_;
  bool entry_ended_ = true;
  std::exception_ptr entry_error_;
};

class Tar : public Archive {
 public:
  Tar(std::string name, std::unique_ptr<Lookahead> input)
      : Archive(std::move(name), std::move(input), "tar", Lookahead::kCapacity) {}

 private:
  static constexpr int64_t kBlock = 512;

  void Configure(archive* reader) override {
    archive_read_set_format(reader, ARCHIVE_FORMAT_TAR);
    // Reading to the very end also gets the checksum of a .tar.gz checked.
    archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
  }

  void FindHeader() override {
    Take(input_->Peek((kBlock - input_->position() % kBlock) % kBlock).size());
  }

  void CheckEnd(archive* reader) override {
    input_->ThrowHeldError();
    if (reader == nullptr) return;
    const int64_t zeros = archive_filter_bytes(reader, 0) - archive_read_header_position(reader);
    if (zeros < 2 * kBlock) throw Truncated(name_, "tar");
  }
};

class Zip : public Archive {
 public:
  // libarchive drops what it inflated from the chunk that holds the damage, so chunks are small.
  Zip(std::string name, std::unique_ptr<Lookahead> input)
      : Archive(std::move(name), std::move(input), "zip", 4 << 10) {}

 private:
  static constexpr std::string_view kEntryMagic = "PK\3\4";
  static constexpr std::string_view kEndMagic = "PK\5\6";
  static constexpr size_t kEndRecord = 22;
  static constexpr size_t kLongestEnd = kEndRecord + 0xFFFF;

  void Configure(archive* reader) override { archive_read_support_format_zip_streamable(reader); }

  // The memory of libarchive's other methods cannot be bounded.
  void Vet(archive* reader, archive_entry* entry, const std::string& name) override {
    const std::string_view method = archive_format_name(reader);
    const bool encrypted = archive_entry_is_encrypted(entry) != 0;
    if (!encrypted && (method.ends_with("(deflation)") || method.ends_with("(uncompressed)") ||
                       method.ends_with("(bzip)"))) {
      return;
    }
    throw Error(fmt::format("cannot read {}", name),
                encrypted ? "it is encrypted" : fmt::format("its method is {}", method),
                "7z x FILE -oFOLDER && tezlens explain FOLDER");
  }

  void Take(size_t size) override {
    if (tail_.size() > 4 * kLongestEnd) tail_.erase(0, tail_.size() - kLongestEnd);
    tail_ += input_->buffered().substr(0, size);
    input_->Skip(size);
  }

  void FindHeader() override {
    while (true) {
      const std::string_view next = input_->Peek(kEntryMagic.size());
      if (next.empty() || next == kEntryMagic) return;
      Take(std::min(input_->buffered().find('P', 1), input_->buffered().size()));
    }
  }

  void CheckEnd(archive* reader) override {
    const uint64_t directory = reader != nullptr ? input_->position() : 0;
    while (!input_->Available().empty()) Take(input_->buffered().size());
    const size_t at = tail_.rfind(kEndMagic);
    const size_t length = tail_.size() - at;
    // An end record from before the directory is that of a zip inside this one.
    if (at == std::string::npos || length < kEndRecord ||
        input_->position() - length + kEndRecord < directory) {
      throw Truncated(name_, "zip");
    }
    const unsigned listed = uint8_t(tail_[at + 10]) | uint8_t(tail_[at + 11]) << 8;
    const bool zip64 = listed == 0xFFFF;
    if (entries_ < listed && !zip64 && !damaged_) {
      throw Damaged(name_, fmt::format("it lists {} entries, and {} were found", listed, entries_));
    }
  }

  std::string tail_;
};

}  // namespace

std::unique_ptr<Container> OpenTar(std::string name, std::unique_ptr<Lookahead> input) {
  return std::make_unique<Tar>(std::move(name), std::move(input));
}

std::unique_ptr<Container> OpenZip(std::string name, std::unique_ptr<Lookahead> input) {
  return std::make_unique<Zip>(std::move(name), std::move(input));
}

}  // namespace tezlens

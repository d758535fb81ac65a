#include <iconv.h>
#include <lzma.h>
#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_getFrameHeader, which the shared library exports too.
#include <zstd.h>

#include <boost/iostreams/filter/bzip2.hpp>
#include <cerrno>
#include <new>
#include <utility>

#include "parsers/input/decoder.h"

namespace tezlens {
namespace {

class Bzip2 : public Codec {
 public:
  explicit Bzip2(Window window) : window_(std::move(window)) {}

  std::string_view format() const override { return "bzip2"; }

  void Start(Lookahead& /*input*/) override { window_.Need(kLargestState, "bzip2 -dc"); }

  Status Step(Lookahead& input, std::span<char>& output) override {
    window_.NoteProgress();
    const std::string_view bytes = input.buffered();
    const char* in = bytes.data();
    char* out = output.data();
    Status status = Status::kDamaged;
    try {
      const bool more =
          boost_.filter().filter(in, in + bytes.size(), out, out + output.size(), false);
      status = more ? Status::kGoingOn : Status::kStreamEnded;
    } catch (const boost::iostreams::bzip2_error&) {
      // `out` has moved past what was decoded before the damage.
    }
    input.Skip(in - bytes.data());
    output = output.subspan(out - output.data());
    return status;
  }

 private:
  static constexpr uint64_t kLargestState = 4 << 20;

  Window window_;
  boost::iostreams::bzip2_decompressor boost_;
};

// Boost's xz and zstd filters cannot bound their memory, and its zstd filter misses truncation.
class Xz : public Codec {
 public:
  explicit Xz(Window window) : window_(std::move(window)) {}
  ~Xz() override { lzma_end(&stream_); }

  std::string_view format() const override { return "xz"; }

  void Start(Lookahead& /*input*/) override {
    // With the lowest limit, liblzma stops to ask before it allocates a dictionary.
    if (lzma_stream_decoder(&stream_, 1, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Status Step(Lookahead& input, std::span<char>& output) override {
    window_.NoteProgress();
    const std::string_view bytes = input.buffered();
    stream_.next_in = reinterpret_cast<const uint8_t*>(bytes.data());
    stream_.avail_in = bytes.size();
    stream_.next_out = reinterpret_cast<uint8_t*>(output.data());
    stream_.avail_out = output.size();
    lzma_ret result = lzma_code(&stream_, LZMA_RUN);
    while (result == LZMA_MEMLIMIT_ERROR && stream_.avail_out == output.size()) {
      const uint64_t needed = lzma_memusage(&stream_);
      window_.Need(needed, "xz -dc");
      lzma_memlimit_set(&stream_, needed);
      result = lzma_code(&stream_, LZMA_RUN);
    }
    input.Skip(bytes.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    if (result == LZMA_STREAM_END) return Status::kStreamEnded;
    const bool fine =
        result == LZMA_OK || result == LZMA_BUF_ERROR || result == LZMA_MEMLIMIT_ERROR;
    return fine ? Status::kGoingOn : Status::kDamaged;
  }

 private:
  Window window_;
  lzma_stream stream_{};
};

class Zstd : public Codec {
 public:
  explicit Zstd(Window window) : window_(std::move(window)) {
    if (!context_) throw std::bad_alloc();
  }

  std::string_view format() const override { return "zstd"; }

  void Start(Lookahead& input) override {
    const std::string_view head = input.Peek(ZSTD_FRAMEHEADERSIZE_MAX);
    ZSTD_frameHeader header;
    if (ZSTD_getFrameHeader(&header, head.data(), head.size()) == 0) {
      window_.Need(header.windowSize, "zstd -dc --long=31");
    }
    wanted_ = ZSTD_FRAMEHEADERSIZE_MIN(ZSTD_f_zstd1);
    flushing_ = false;
  }

  // A call that fails does not say what it wrote. So each is given one block, or asked for the
  // rest of one, and never both.
  Status Step(Lookahead& input, std::span<char>& output) override {
    window_.NoteProgress();
    const std::string_view bytes = input.buffered().substr(0, flushing_ ? 0 : wanted_);
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(result)) return Status::kDamaged;
    input.Skip(in.pos);
    output = output.subspan(out.pos);
    flushing_ = output.empty();
    // The hint counts the next block's header in.
    wanted_ = result > kBlockHeader ? result - kBlockHeader : 1;
    if (result == 0) return Status::kStreamEnded;
    const bool idle = bytes.empty() && out.pos == 0 && !input.buffered().empty();
    return idle ? Step(input, output) : Status::kGoingOn;
  }

 private:
  static constexpr size_t kBlockHeader = 3;

  Window window_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  size_t wanted_ = 0;
  bool flushing_ = false;
};

class Utf16 : public Codec {
 public:
  explicit Utf16(const char* encoding) : iconv_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<intptr_t>(iconv_) == -1) {
      throw Error("cannot read UTF-16", "this system's iconv lacks it", "save the file as UTF-8");
    }
  }
  ~Utf16() override { iconv_close(iconv_); }

  std::string_view format() const override { return "UTF-16"; }

  void Start(Lookahead& /*input*/) override {}

  Status Step(Lookahead& input, std::span<char>& output) override {
    if (pending_.empty()) {
      const std::string_view bytes = input.Available();
      if (bytes.empty()) return Status::kStreamEnded;
      char* in = const_cast<char*>(bytes.data());
      size_t in_left = bytes.size();
      char* out = decoded_;
      size_t out_left = sizeof decoded_;
      const bool invalid =
          iconv(iconv_, &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ;
      input.Skip(bytes.size() - in_left);
      pending_ = {decoded_, out};
      if (invalid && pending_.empty()) return Status::kDamaged;
    }
    const size_t count = pending_.copy(output.data(), output.size());
    pending_.remove_prefix(count);
    output = output.subspan(count);
    return Status::kGoingOn;
  }

 private:
  iconv_t iconv_;
  // iconv writes whole characters, and the reader's buffer may have room for less.
  char decoded_[32 << 10];
  std::string_view pending_;
};

}  // namespace

std::unique_ptr<Codec> Bzip2Codec(Window window) {
  return std::make_unique<Bzip2>(std::move(window));
}
std::unique_ptr<Codec> XzCodec(Window window) { return std::make_unique<Xz>(std::move(window)); }
std::unique_ptr<Codec> ZstdCodec(Window window) {
  return std::make_unique<Zstd>(std::move(window));
}
std::unique_ptr<Codec> Utf16Codec(const char* encoding) {
  return std::make_unique<Utf16>(encoding);
}

}  // namespace tezlens

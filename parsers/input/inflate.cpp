#include <isa-l/igzip_lib.h>

#include <algorithm>

#include "parsers/input/decoder.h"

namespace tezlens {
namespace {

// gzip and zlib through ISA-L, which checks their CRC-32 and Adler-32.
class Inflate : public Codec {
 public:
  explicit Inflate(bool gzip) : gzip_(gzip) {}

  std::string_view format() const override { return gzip_ ? "gzip" : "zlib"; }

  void Start(Lookahead& /*input*/) override {
    isal_inflate_init(&state_);
    state_.crc_flag = gzip_ ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB;
    header_ = {};
    isal_gzip_header_init(&header_);
    in_header_ = gzip_;
  }

  Status Step(Lookahead& input, std::span<char>& output) override {
    if (damaged_) return GiveHeldOutput(output);
    const std::string_view bytes = input.buffered();
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
    state_.avail_in = bytes.size();
    state_.next_out = reinterpret_cast<uint8_t*>(output.data());
    state_.avail_out = output.size();
    // isal_inflate can read the header too, but forgets its flags if it arrives in two parts.
    const int result =
        in_header_ ? isal_read_gzip_header(&state_, &header_) : isal_inflate(&state_);
    // By the pointers: at damage ISA-L leaves the counts short, or below zero.
    input.Skip(reinterpret_cast<char*>(state_.next_in) - bytes.data());
    size_t written = reinterpret_cast<char*>(state_.next_out) - output.data();
    if (result == ISAL_INVALID_LOOKBACK) DropLastMatch(written);
    output = output.subspan(written);

    damaged_ = result != ISAL_DECOMP_OK && result != ISAL_END_INPUT;
    if (damaged_) return GiveHeldOutput(output);
    if (result == ISAL_DECOMP_OK) in_header_ = false;
    if (state_.block_state != ISAL_BLOCK_FINISH) return Status::kGoingOn;
    ReturnReadAhead(input);
    return Status::kStreamEnded;
  }

 private:
  // ISA-L counts an invalid match as output without writing it, and does not tell its length.
  void DropLastMatch(size_t& written) {
    const int held =
        std::clamp(state_.tmp_out_valid - state_.tmp_out_processed, 0, ISAL_DEF_MAX_MATCH);
    state_.tmp_out_valid -= held;
    written -= std::min<size_t>(written, ISAL_DEF_MAX_MATCH - held);
  }

  // ISA-L inflates up to 64 KiB ahead into a buffer of its own, and leaves it there at damage.
  Status GiveHeldOutput(std::span<char>& output) {
    const int held = state_.tmp_out_valid - state_.tmp_out_processed;
    if (held <= 0) return Status::kDamaged;
    const size_t count = std::min<size_t>(held, output.size());
    std::copy_n(state_.tmp_out_buffer + state_.tmp_out_processed, count, output.data());
    state_.tmp_out_processed += count;
    output = output.subspan(count);
    return Status::kGoingOn;
  }

  // ISA-L reads 8 bytes at a time, so its bit buffer can hold the start of what follows.
  void ReturnReadAhead(Lookahead& input) const {
    std::string bytes;
    for (int bit = state_.read_in_length % 8; bit < state_.read_in_length; bit += 8) {
      bytes += static_cast<char>(state_.read_in >> bit);
    }
    input.Unread(bytes);
  }

  bool gzip_;
  bool in_header_ = false;
  bool damaged_ = false;
  isal_gzip_header header_;
  inflate_state state_;  // 85 KB, which Start sets up without clearing it.
};

}  // namespace

std::unique_ptr<Codec> GzipCodec() { return std::make_unique<Inflate>(true); }
std::unique_ptr<Codec> ZlibCodec() { return std::make_unique<Inflate>(false); }

}  // namespace tezlens

#include "parsers/input/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/iostreams/concepts.hpp>
#include <boost/iostreams/read.hpp>
#include <utility>

namespace tezlens {
namespace {

// Some libraries count in 32 bits.
constexpr size_t kMaxRead = 1 << 30;

// A codec as a Boost.Iostreams input filter. Boost's own symmetric_filter would wait for a full
// buffer on an open pipe, and drop what it had decoded when it met damage.
class CodecFilter : public boost::iostreams::multichar_input_filter {
 public:
  CodecFilter(std::string name, std::unique_ptr<Codec> codec, bool one_stream)
      : name_(std::move(name)), codec_(std::move(codec)), one_stream_(one_stream) {}

  std::streamsize read(Lookahead& input, char* buffer, std::streamsize size) {
    std::span<char> output(buffer, size);
    while (output.data() == buffer) {
      if (status_ == Codec::Status::kDamaged) {
        throw Damaged(name_, fmt::format("its {} data is invalid or fails its check, by byte {}",
                                         codec_->format(), input.position()));
      }
      if (status_ == Codec::Status::kStreamEnded && !StartStream(input)) return -1;
      const uint64_t before = input.position();
      status_ = codec_->Step(input, output);
      const bool starved = status_ == Codec::Status::kGoingOn && input.position() == before &&
                           output.data() == buffer;
      if (starved && !input.Fill()) {
        input.ThrowHeldError();
        throw Truncated(name_, codec_->format());
      }
    }
    return output.data() - buffer;
  }

 private:
  bool StartStream(Lookahead& input) {
    if (std::exchange(started_, true)) {
      if (one_stream_) return false;
      input.SkipNuls();  // Padding, as tape blocking and xz allow.
      if (input.Available().empty()) return false;
    }
    codec_->Start(input);
    return true;
  }

  std::string name_;
  std::unique_ptr<Codec> codec_;
  bool one_stream_;
  bool started_ = false;
  Codec::Status status_ = Codec::Status::kStreamEnded;
};

class FilteredStream : public Stream {
 public:
  FilteredStream(CodecFilter filter, Lookahead& input, std::unique_ptr<Lookahead> owned = nullptr)
      : filter_(std::move(filter)), input_(input), owned_(std::move(owned)) {}

  size_t Read(char* buffer, size_t size) override {
    const auto count = boost::iostreams::read(filter_, input_, buffer, std::min(size, kMaxRead));
    return std::max<std::streamsize>(count, 0);
  }

 private:
  CodecFilter filter_;
  Lookahead& input_;
  std::unique_ptr<Lookahead> owned_;
};

}  // namespace

std::unique_ptr<Stream> Decode(std::string name, std::unique_ptr<Codec> codec,
                               std::unique_ptr<Lookahead> input) {
  Lookahead& bytes = *input;
  return std::make_unique<FilteredStream>(CodecFilter(std::move(name), std::move(codec), false),
                                          bytes, std::move(input));
}

std::unique_ptr<Stream> DecodeOneStream(std::string name, std::unique_ptr<Codec> codec,
                                        Lookahead& input) {
  return std::make_unique<FilteredStream>(CodecFilter(std::move(name), std::move(codec), true),
                                          input);
}

}  // namespace tezlens

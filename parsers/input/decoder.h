#pragma once

#include <span>
#include <string_view>

#include "parsers/input/lookahead.h"
#include "parsers/input/window_budget.h"

namespace tezlens {

/// One library's streaming call. A file is any number of streams of one codec, end to end.
class Codec {
 public:
  enum class Status { kGoingOn, kStreamEnded, kDamaged };

  virtual ~Codec() = default;
  virtual std::string_view format() const = 0;
  /// Called before each stream, which is next in `input`.
  virtual void Start(Lookahead& input) = 0;
  /// Decodes what `input` has buffered, maybe nothing, and moves `output` past what it wrote.
  virtual Status Step(Lookahead& input, std::span<char>& output) = 0;
};

/// Decodes all of `input`, straight into the reader's buffer. `name` is for errors.
std::unique_ptr<Stream> Decode(std::string name, std::unique_ptr<Codec> codec,
                               std::unique_ptr<Lookahead> input);
/// Decodes one stream, and leaves `input` at the byte after it.
std::unique_ptr<Stream> DecodeOneStream(std::string name, std::unique_ptr<Codec> codec,
                                        Lookahead& input);

std::unique_ptr<Codec> GzipCodec();
std::unique_ptr<Codec> ZlibCodec();
std::unique_ptr<Codec> Bzip2Codec(Window window);
std::unique_ptr<Codec> XzCodec(Window window);
std::unique_ptr<Codec> ZstdCodec(Window window);
/// To UTF-8, from "UTF-16LE" or "UTF-16BE".
std::unique_ptr<Codec> Utf16Codec(const char* encoding);

}  // namespace tezlens

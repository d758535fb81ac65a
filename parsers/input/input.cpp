#include "parsers/input/input.h"

#include <utility>

#include "parsers/input/decoder.h"

namespace tezlens {

struct Unpacker::State {
  std::string name;
  std::unique_ptr<Lookahead> bytes;
  bool given = false;
};

Unpacker::Unpacker(std::string name, std::unique_ptr<Stream> bytes)
    : state_(std::make_unique<State>(
          State{std::move(name), std::make_unique<Lookahead>(std::move(bytes))})) {}

Unpacker::~Unpacker() = default;

std::optional<Member> Unpacker::Next() {
  if (std::exchange(state_->given, true)) return std::nullopt;
  auto& bytes = state_->bytes;
  if (!bytes->Available().starts_with('\x1f') || bytes->Peek(2) != "\x1f\x8b") {
    return Member{state_->name, bytes.get(), 0};
  }
  bytes = std::make_unique<Lookahead>(Decode(state_->name, GzipCodec(), std::move(bytes)));
  return Member{state_->name, bytes.get()};
}

}  // namespace tezlens

#include "parsers/input/input.h"

#include <utility>

namespace tezlens {

struct Unpacker::State {
  std::string name;
  std::unique_ptr<Stream> bytes;
  bool given = false;
};

Unpacker::Unpacker(std::string name, std::unique_ptr<Stream> bytes)
    : state_(std::make_unique<State>(State{std::move(name), std::move(bytes)})) {}

Unpacker::~Unpacker() = default;

std::optional<Member> Unpacker::Next() {
  if (std::exchange(state_->given, true)) return std::nullopt;
  return Member{state_->name, state_->bytes.get()};
}

}  // namespace tezlens

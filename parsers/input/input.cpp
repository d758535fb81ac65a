#include "parsers/input/input.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "parsers/input/formats.h"

namespace tezlens {
namespace {

constexpr size_t kDeepestNesting = 4;
// logrotate's copytruncate leaves a hole as long as the log was. An endless one must end somewhere.
constexpr uint64_t kLongestHole = 1 << 30;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Error Refusal(const std::string& name, std::string cause, std::string remedy, ExitCode code) {
  return {fmt::format("cannot read {}", name), std::move(cause), std::move(remedy), code};
}

Error TooDeep(const std::string& name, std::string_view what) {
  return Refusal(name, fmt::format("{} more than {} deep", what, kDeepestNesting),
                 "unpack the outer layers first", kExitIo);
}

// Moves to the first byte of text, or throws.
void FindText(const std::string& name, Lookahead& bytes) {
  bytes.SkipNuls(kLongestHole);
  if (bytes.position() > kLongestHole) {
    throw Refusal(
        name,
        fmt::format("it is binary: it starts with over {} GiB of NUL bytes", kLongestHole >> 30),
        "if a log follows them: tr -d '\\0' < FILE | tezlens explain", kExitNothingFound);
  }
  const bool only_nuls = bytes.position() > 0 && bytes.buffered().empty();
  if (only_nuls || !IsText(bytes)) {
    bytes.ThrowHeldError();
    throw Refusal(
        name, "it is binary",
        "give a log as text; for Hadoop's other codecs: hadoop fs -text FILE | tezlens explain",
        kExitNothingFound);
  }
  if (bytes.buffered().starts_with(kByteOrderMark)) bytes.Skip(kByteOrderMark.size());
}

}  // namespace

struct Unpacker::State : Stream {
  // Damage deep down reaches us through every layer above it, and is reported once.
  bool IsNew(const std::exception_ptr& error) { return std::exchange(reported, error) != error; }

  // The current member's text.
  size_t Read(char* buffer, size_t size) override {
    try {
      return text ? text->Read(buffer, size) : 0;
    } catch (const Error&) {
      text.reset();
      reported = std::current_exception();
      throw;
    }
  }

  bool HasReadAhead() const override { return text && !text->buffered().empty(); }

  std::optional<Container::Entry> NextEntry() {
    if (input) return std::exchange(input, std::nullopt);
    for (; !containers.empty(); containers.pop_back()) {
      if (auto entry = containers.back()->Next()) return entry;
    }
    return std::nullopt;
  }

  // Nothing if the entry is a container, which is then entered.
  std::optional<Member> Open(Container::Entry entry) {
    const std::string& name = entry.name;
    auto bytes = std::make_unique<Lookahead>(std::move(entry.bytes));
    size_t codecs = 0;
    while (const Format* format = Recognise(*bytes)) {
      if (format->container != nullptr) {
        if (containers.size() == kDeepestNesting) throw TooDeep(name, "archives are nested");
        containers.push_back(format->container(name, std::move(bytes), budget));
        return std::nullopt;
      }
      if (format->sequence_file) {
        text = std::move(bytes);
        return Member{.name = name, .bytes = this, .sequence_file = true};
      }
      if (format->codec == nullptr) {
        throw Refusal(name, fmt::format("it is {}", format->description), format->remedy,
                      format->code);
      }
      if (++codecs > kDeepestNesting) throw TooDeep(name, "it is compressed");
      auto decoded = Decode(name, format->codec(Window(budget, name)), std::move(bytes));
      bytes = std::make_unique<Lookahead>(std::move(decoded));
    }
    FindText(name, *bytes);
    text = std::move(bytes);
    Member member{.name = name, .bytes = this};
    if (codecs == 0 && containers.empty()) member.plain_offset = text->position();
    return member;
  }

  WindowBudget budget;
  std::optional<Container::Entry> input;
  std::vector<std::unique_ptr<Container>> containers;  ///< The outermost is first.
  std::unique_ptr<Lookahead> text;
  std::exception_ptr reported;
};

Unpacker::Unpacker(std::string name, std::unique_ptr<Stream> bytes)
    : state_(std::make_unique<State>()) {
  state_->input = {std::move(name), std::move(bytes)};
}

Unpacker::~Unpacker() = default;

std::optional<Member> Unpacker::Next() {
  state_->text.reset();
  while (true) {
    try {
      std::optional<Container::Entry> entry = state_->NextEntry();
      if (!entry) return std::nullopt;
      if (auto member = state_->Open(std::move(*entry))) return member;
    } catch (const Error&) {
      if (state_->IsNew(std::current_exception())) throw;
    }
  }
}

}  // namespace tezlens

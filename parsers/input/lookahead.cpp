#include "parsers/input/lookahead.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace tezlens {

Error Truncated(std::string_view name, std::string_view format) {
  return {fmt::format("{} is truncated", name), fmt::format("its {} data ends early", format),
          "what came before the cut was read; copy the file again, once it is complete"};
}

Error Damaged(std::string_view name, std::string cause) {
  return {fmt::format("{} is damaged", name), std::move(cause),
          "what came before the damage was read; copy the file again for the rest"};
}

std::unique_ptr<Stream> StreamOf(std::function<size_t(char*, size_t)> read) {
  struct FunctionStream : Stream {
    size_t Read(char* buffer, size_t size) override { return function(buffer, size); }
    std::function<size_t(char*, size_t)> function;
  };
  auto stream = std::make_unique<FunctionStream>();
  stream->function = std::move(read);
  return stream;
}

Lookahead::Lookahead(std::unique_ptr<Stream> source)
    : source_(std::move(source)), buffer_(new char[kUnreadRoom + kCapacity]) {}

size_t Lookahead::ReadSource(char* buffer, size_t size) {
  if (ended_) return 0;
  size_t count = 0;
  try {
    count = source_->Read(buffer, size);
  } catch (const Error&) {
    held_error_ = std::current_exception();
  }
  ended_ = count == 0;
  return count;
}

size_t Lookahead::Read(char* buffer, size_t size) {
  if (size == 0) return 0;
  size_t count = buffered().copy(buffer, size);
  begin_ += count;
  if (count == 0) count = ReadSource(buffer, size);
  if (count == 0) ThrowHeldError();
  position_ += count;
  return count;
}

bool Lookahead::Fill(size_t limit) {
  const size_t kept = end_ - begin_;
  if (kept >= kCapacity) return false;
  std::memmove(buffer_.get() + kUnreadRoom, buffer_.get() + begin_, kept);
  begin_ = kUnreadRoom;
  end_ = begin_ + kept;
  const size_t count = ReadSource(buffer_.get() + end_, std::min(limit, kCapacity - kept));
  end_ += count;
  return count > 0;
}

std::string_view Lookahead::Peek(size_t size) {
  while (end_ - begin_ < size && Fill()) {
  }
  return buffered().substr(0, size);
}

std::string_view Lookahead::Available() {
  if (begin_ == end_ && !Fill()) ThrowHeldError();
  return buffered();
}

void Lookahead::Skip(size_t size) {
  begin_ += size;
  position_ += size;
}

uint64_t Lookahead::Discard(uint64_t size) {
  uint64_t left = size;
  while (left > 0 && !Available().empty()) {
    const size_t count = std::min<uint64_t>(left, buffered().size());
    Skip(count);
    left -= count;
  }
  return size - left;
}

void Lookahead::Unread(std::string_view bytes) {
  begin_ -= bytes.size();
  position_ -= bytes.size();
  bytes.copy(buffer_.get() + begin_, bytes.size());
}

void Lookahead::SkipNuls(uint64_t limit) {
  const uint64_t start = position_;
  while (position_ - start <= limit && Available().starts_with('\0')) {
    const std::string_view bytes = buffered();
    // Each byte equals the next: many times faster than looking at them one by one.
    const bool all = std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
    Skip(all ? bytes.size() : bytes.find_first_not_of('\0'));
  }
}

void Lookahead::ThrowHeldError() const {
  if (held_error_) std::rethrow_exception(held_error_);
}

}  // namespace tezlens

#pragma once

#include <exception>
#include <functional>
#include <string_view>

#include "parsers/error.h"
#include "parsers/input/input.h"

namespace tezlens {

/// The errors of a reader of `format` that meets an early end, or bytes that make no sense.
Error Truncated(std::string_view name, std::string_view format);
Error Damaged(std::string_view name, std::string cause);

/// A stream whose Read is `read`.
std::unique_ptr<Stream> StreamOf(std::function<size_t(char*, size_t)> read);

/// A stream whose next bytes can be looked at before they are taken. An Error from below is held
/// back until the bytes before it are taken, and then thrown by every read.
class Lookahead : public Stream {
 public:
  static constexpr size_t kCapacity = 64 << 10;

  explicit Lookahead(std::unique_ptr<Stream> source);

  /// Gives what is buffered, or else reads straight into `buffer`.
  size_t Read(char* buffer, size_t size) override;
  std::optional<uint64_t> FileSize() const override { return source_->FileSize(); }
  size_t ReadAt(uint64_t offset, char* buffer, size_t size) override {
    return source_->ReadAt(offset, buffer, size);
  }

  /// Views are valid until the next call that reads.
  std::string_view buffered() const { return {buffer_.get() + begin_, end_ - begin_}; }
  /// Adds one read of at most `limit` bytes. False at the end, at an error, or when full.
  bool Fill(size_t limit = kCapacity);
  /// The next `size` bytes, or fewer at the end or before an error.
  std::string_view Peek(size_t size);
  /// At least one byte, or none at the end. Throws as Read does.
  std::string_view Available();
  /// Takes `size` of the buffered bytes.
  void Skip(size_t size);
  /// Takes `size` bytes, or all that are left. Returns how many.
  uint64_t Discard(uint64_t size);
  /// Puts back up to 8 bytes that were just taken.
  void Unread(std::string_view bytes);
  /// Takes NULs until another byte comes, or about `limit` are taken.
  void SkipNuls(uint64_t limit = UINT64_MAX);
  /// Throws the error that was held back, if any.
  void ThrowHeldError() const;

  /// How many bytes were taken.
  uint64_t position() const { return position_; }
  /// Whether the source has thrown.
  bool failed() const { return held_error_ != nullptr; }

 private:
  static constexpr size_t kUnreadRoom = 8;

  size_t ReadSource(char* buffer, size_t size);

  std::unique_ptr<Stream> source_;
  std::unique_ptr<char[]> buffer_;
  size_t begin_ = kUnreadRoom;
  size_t end_ = kUnreadRoom;
  uint64_t position_ = 0;
  bool ended_ = false;
  std::exception_ptr held_error_;
};

}  // namespace tezlens

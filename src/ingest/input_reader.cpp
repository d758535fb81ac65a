#include "src/ingest/input_reader.h"

#include <filesystem>

#include "parsers/error.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// A file that ends early when a stop is requested, and counts its bytes.
class Watched : public Stream {
 public:
  Watched(std::unique_ptr<Stream> file, std::atomic<uint64_t>& bytes)
      : file_(std::move(file)), bytes_(bytes) {}

  size_t Read(char* buffer, size_t size) override {
    const size_t count = StopRequested() ? 0 : file_->Read(buffer, size);
    bytes_ += count;
    return count;
  }

  std::optional<uint64_t> FileSize() const override { return file_->FileSize(); }

  size_t ReadAt(uint64_t offset, char* buffer, size_t size) override {
    return StopRequested() ? 0 : file_->ReadAt(offset, buffer, size);
  }

 private:
  std::unique_ptr<Stream> file_;
  std::atomic<uint64_t>& bytes_;
};

}  // namespace

void InputReader::Open() {
  std::error_code missing;
  if (file_.size || (file_.path != "-" && !std::filesystem::is_other(file_.path, missing))) {
    unpacker_.emplace(name_, std::make_unique<Watched>(source_.Open(file_), stored_bytes_));
    return;
  }
  auto pipe = std::make_unique<PipeStream>(file_.path);
  pipe_ = pipe.get();
  unpacker_.emplace(name_, std::move(pipe));
}

InputBlock InputReader::Next(BlockBuffer& buffer) {
  InputBlock next;
  try {
    if (!unpacker_) Open();
    if (!blocks_) {
      const std::optional<Member> member = unpacker_->Next();
      next.ends_input = !member;
      if (member) {
        next.opens = member->name;
        BlockReader::Wait wait;
        if (live_ && pipe_ != nullptr && member->plain_offset)
          wait = [this](auto patience) { return pipe_->Wait(patience); };
        blocks_.emplace(*member, wait);
      }
    }
  } catch (const Error&) {
    next.failure = std::current_exception();
    next.ends_input = !unpacker_;
  }
  if (blocks_) {
    next.has_block = true;
    next.block = blocks_->Next(buffer);
    if (next.block.last) blocks_.reset();
  }
  if (StopRequested() && !blocks_) {
    // Stopping cuts the input at any byte, which is no damage.
    next.block.text = WholeLines(next.block.text);
    next.block.damage = next.failure = nullptr;
    if (next.block.messages) next.block.messages->unfinished = false;
    if (next.block.exported) next.block.exported->flaw.reset();
    next.ends_input = true;
    next.interrupted = pipe_ == nullptr;
  }
  if (next.ends_input) unpacker_.reset();
  return next;
}

}  // namespace tezlens

#include "src/ingest/reading.h"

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

  bool Lend(Loan& loan, size_t behind, size_t size) override {
    if (StopRequested() || !file_->Lend(loan, behind, size)) return false;
    bytes_ += size;
    return true;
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

void Reading::Open() {
  std::error_code missing;
  if (file_.size || (file_.path != "-" && !std::filesystem::is_other(file_.path, missing))) {
    unpacker_.emplace(name_, std::make_unique<Watched>(OpenFile(file_.path), stored_bytes_));
    return;
  }
  auto pipe = std::make_unique<PipeStream>(file_.path);
  pipe_ = pipe.get();
  unpacker_.emplace(name_, std::move(pipe));
}

Piece Reading::Next(BlockBuffer& buffer) {
  Piece piece;
  try {
    if (!unpacker_) Open();
    if (!blocks_) {
      const std::optional<Member> member = unpacker_->Next();
      piece.ends_input = !member;
      if (member) {
        piece.opens = member->name;
        BlockReader::Wait wait;
        if (live_ && pipe_ != nullptr && member->plain_offset)
          wait = [this](auto patience) { return pipe_->Wait(patience); };
        blocks_.emplace(*member->text, wait);
      }
    }
  } catch (const Error&) {
    piece.failure = std::current_exception();
    piece.ends_input = !unpacker_;
  }
  if (blocks_) {
    piece.has_block = true;
    piece.block = blocks_->Next(buffer);
    if (piece.block.last) blocks_.reset();
  }
  if (StopRequested() && !blocks_) {
    // Stopping cuts the input at any byte, which is no damage.
    piece.block.text = WholeLines(piece.block.text);
    piece.block.damage = piece.failure = nullptr;
    if (piece.block.exported) piece.block.exported->flaw.reset();
    piece.ends_input = true;
    piece.interrupted = pipe_ == nullptr;
  }
  if (piece.ends_input) unpacker_.reset();
  return piece;
}

}  // namespace tezlens

#include "src/ingest/committer.h"

#include <algorithm>

#include "src/store/writer.h"

namespace tezlens {
namespace {

constexpr std::chrono::milliseconds kInterval(800);
/// The lock is left free for this long once or twice in each interval, so that a waiting writer
/// gets it. Any such pause between two transactions counts.
constexpr std::chrono::milliseconds kOthersTurn(10);
constexpr size_t kSmallestWrite = 512 << 10;
constexpr size_t kLargestWrite = 24 << 20;

}  // namespace

void Committer::Tick() {
  if (Advance(kLargestCommit)) Commit();
}

bool Committer::Advance(size_t commit_bytes) {
  if (Clock::now() < resume_at_) return false;
  if (batch_.bytes + batch_.sources.size() * sizeof(SourceRow) >=
      std::max(threshold_, std::min(kSmallestWrite, commit_bytes)))
    Write();
  return Clock::now() - committed_at_ >= kInterval || uncommitted_ >= commit_bytes;
}

void Committer::Write() {
  if (batch_.empty()) return;
  if (!transaction_) {
    if (Clock::now() - committed_at_ >= kOthersTurn) resume_at_ = Clock::now();
    transaction_.emplace(database_);
  }
  uncommitted_ += batch_.bytes;
  // Adding to a large scope rewrites it, so the next write waits until it is worth as much.
  threshold_ = std::min(2 * WriteBatch(database_, batch_), kLargestWrite);
}

void Committer::Commit() {
  Write();
  if (transaction_) transaction_->Commit();
  transaction_.reset();
  uncommitted_ = 0;
  committed_at_ = Clock::now();
  if (committed_at_ - resume_at_ >= kInterval / 2) resume_at_ = committed_at_ + kOthersTurn;
}

}  // namespace tezlens

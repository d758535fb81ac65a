#include "src/store/committer.h"

#include <algorithm>
#include <thread>

#include "src/store/reread.h"
#include "src/store/writer.h"

namespace tezlens {
namespace {

constexpr std::chrono::milliseconds kInterval(800);
/// The lock is left free for this long once in each interval, so that a waiting writer gets it.
constexpr std::chrono::milliseconds kOthersTurn(10);
constexpr size_t kLargestBatch = 24 << 20;

}  // namespace

void Committer::Tick() {
  if (batch_.memory() >= threshold_ || Clock::now() - committed_at_ >= kInterval) Commit();
}

void Committer::Commit() {
  if (!batch_.empty()) {
    if (Clock::now() - yielded_at_ >= kInterval)
      std::this_thread::sleep_until(committed_at_ + kOthersTurn);
    if (Clock::now() - committed_at_ >= kOthersTurn) yielded_at_ = Clock::now();
    Transaction transaction(database_);
    // Adding to a large scope rewrites it, so the next batch waits until it is worth as much.
    threshold_ = std::clamp(2 * WriteBatch(database_, batch_), kBatchBytes, kLargestBatch);
    transaction.Commit();
  }
  committed_at_ = Clock::now();
}

void Committer::Finish() {
  Commit();
  DropRereadObservations(database_);
}

}  // namespace tezlens

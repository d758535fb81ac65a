// Workers read and scan blocks, of several inputs or of one. Whichever has an input's next block
// attributes its records, while they are still in its core's cache. The calling thread stores them.

#include "src/ingest/pipeline.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <thread>

#include "src/ingest/committer.h"
#include "src/ingest/job.h"
#include "src/ingest/pace.h"

namespace tezlens {
namespace {

/// Beyond this the one storing thread is the limit, and more workers only cost memory.
constexpr int kMaxThreads = 16;
/// Records that may wait to be stored, and as much again for blocks that are ahead of their turn.
constexpr size_t kQueueBytes = 4 << 20;
/// The storing thread is woken for this much, or when it has slept for kNap. Each time it has to
/// fill its core's caches anew.
constexpr size_t kWakeBytes = 1 << 20;
constexpr std::chrono::milliseconds kNap(50);

/// What the workers have made since the storing thread last looked.
struct Delivery {
  Batch batch;
  uint64_t bytes_read = 0;
  std::vector<std::shared_ptr<Job>> ended;

  size_t memory() const { return batch.bytes + ended.size() * sizeof(Job); }
};

int Cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

class Pipeline {
 public:
  Pipeline(Database& database, const IngestOptions& options)
      : options_(options), walker_(options.inputs), committer_(database, [this] { LendCore(); }) {}

  IngestTotals Run() {
    const int cores = Cores();
    const int count = std::min(options_.threads > 0 ? options_.threads : cores, kMaxThreads);
    working_ = count;
    std::vector<std::jthread> workers(count);
    for (int i = 0; i < count; ++i) {
      const bool shares_core = i > 0 && i == cores - 1;
      workers[i] = std::jthread([this, shares_core] { Work(shares_core); });
    }
    try {
      Store();
    } catch (...) {
      RequestStop();
      const std::lock_guard lock(mutex_);
      abandoned_ = true;
      for_core_.notify_one();
      for_workers_.notify_all();
      throw;
    }
    return totals_;
  }

 private:
  void Work(bool shares_core) {
    try {
      Scanner scanner;
      BlockBuffer buffer;
      for (std::shared_ptr<Job> job; (job = Claim(job, shares_core));) {
        const int64_t number = job->issued++;
        Parcel parcel{job->reading ? job->reading->Next(buffer) : Piece{.ends_input = true}};
        Release(job, parcel.piece.ends_input);
        if (parcel.piece.has_block) parcel.scanned = scanner.Scan(parcel.piece.block);
        buffer.Shrink();
        Deliver(job, number, std::move(parcel));
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    --working_;
    for_store_.notify_one();
  }

  /// The input to read a block of: the last one, else a new one, else any. Null when all have
  /// ended.
  std::shared_ptr<Job> Claim(const std::shared_ptr<Job>& last, bool shares_core) {
    std::unique_lock lock(mutex_);
    for (;; for_workers_.wait(lock)) {
      if (shares_core) LeaveCore(lock);
      if (abandoned_) return nullptr;
      if (std::max(delivery_.memory(), early_bytes_) >= kQueueBytes) continue;
      std::shared_ptr<Job> job = last != nullptr && !last->busy ? last : OpenNext();
      const auto idle = std::ranges::find(open_, false, &Job::busy);
      if (job == nullptr && idle != open_.end()) job = *idle;
      if (job != nullptr) job->busy = true;
      if (job != nullptr || open_.empty()) return job;
    }
  }

  /// The worker on the last core leaves it to the storing thread whenever that has work. Given only
  /// an equal share, storing falls behind, and then has to finish alone. Woken by this worker, it
  /// gets this core; woken by another, it may queue for that one's while this one is idle.
  void LeaveCore(std::unique_lock<std::mutex>& lock) {
    if (store_ == kNapping && delivery_.memory() >= WakeBytes()) {
      store_ = kWorking;
      for_store_.notify_one();
    }
    for_core_.wait(lock, [&] { return store_ != kWorking || abandoned_; });
  }

  size_t WakeBytes() const { return std::min(kWakeBytes, pace_.CommitBytes(stored_bytes_)); }

  std::shared_ptr<Job> OpenNext() {
    while (std::optional<InputFile> file = StopRequested() ? std::nullopt : walker_.Next()) {
      std::string name = SourceName(options_, *file);
      if (!file->stamp.empty() && options_.is_unchanged && options_.is_unchanged(*file, name)) {
        ++unchanged_;
        stored_bytes_ += file->size.value_or(0);
        pace_.AddUnchanged(file->size.value_or(0));
        continue;
      }
      if (file->skipped.empty()) pace_.AddInput(file->size);
      auto job = open_.emplace_back(std::make_shared<Job>());
      if (file->skipped.empty()) job->reading.emplace(*file, name, options_.live, stored_bytes_);
      job->report = {.name = std::move(name), .named = file->named, .skipped = file->skipped};
      job->file = std::move(*file);
      return job;
    }
    pace_.EndInputs();
    return nullptr;
  }

  void Release(const std::shared_ptr<Job>& job, bool ended) {
    const std::lock_guard lock(mutex_);
    ended ? void(std::erase(open_, job)) : void(job->busy = false);
    for_workers_.notify_all();
  }

  /// Leaves a parcel that is ahead of its turn for the worker that has the one before.
  void Deliver(const std::shared_ptr<Job>& job, int64_t number, Parcel parcel) {
    std::unique_lock lock(mutex_);
    early_bytes_ += parcel.memory();
    job->early.emplace(number, std::move(parcel));
    while (auto next = job->early.extract(job->next)) {
      early_bytes_ -= next.mapped().memory();
      lock.unlock();
      job->Attribute(next.mapped());
      lock.lock();
      ++job->next;
      pace_.AddRecords(job->batch.bytes);
      delivery_.batch.Append(job->batch);
      delivery_.bytes_read += next.mapped().piece.block.bytes;
      if (next.mapped().piece.ends_input) delivery_.ended.push_back(job);
      if (delivery_.memory() >= 2 * WakeBytes()) for_store_.notify_one();
      for_workers_.notify_all();
    }
  }

  void Store() {
    for (bool more = true; more;) {
      Delivery delivery;
      size_t commit_bytes = 0;
      {
        std::unique_lock lock(mutex_);
        if (delivery_.memory() < WakeBytes()) {
          store_ = kNapping;
          for_core_.notify_one();
          for_store_.wait_for(lock, kNap, [&] {
            return store_ == kWorking || delivery_.memory() >= WakeBytes() || working_ == 0;
          });
        }
        if (failure_) std::rethrow_exception(failure_);
        store_ = kWorking;
        commit_bytes = pace_.CommitBytes(stored_bytes_);
        std::swap(delivery, delivery_);
        more = working_ > 0;
        totals_.unchanged = unchanged_;
        for_workers_.notify_all();
      }
      committer_.batch().Append(delivery.batch);
      totals_.bytes += delivery.bytes_read;
      totals_.stored_bytes = stored_bytes_;
      for (const std::shared_ptr<Job>& job : delivery.ended) Report(*job);
      committer_.Tick(commit_bytes);
      if (options_.on_progress) options_.on_progress(totals_);
    }
    committer_.Commit();
  }

  void LendCore() {
    const std::lock_guard lock(mutex_);
    store_ = kCommitting;
    for_core_.notify_one();
  }

  void Report(const Job& job) {
    const InputReport& report = job.report;
    totals_.inputs += job.opened() ? 1 : 0;
    totals_.damaged += report.damaged ? 1 : 0;
    totals_.records += report.records;
    totals_.rejected += report.rejected;
    totals_.interrupted |= job.interrupted;
    if (options_.on_input) options_.on_input(report);
  }

  const IngestOptions& options_;
  std::atomic<uint64_t> stored_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable for_workers_;
  std::condition_variable for_store_;
  std::condition_variable for_core_;
  InputWalker walker_;
  std::vector<std::shared_ptr<Job>> open_;
  Delivery delivery_;
  size_t early_bytes_ = 0;
  Pace pace_;
  int working_ = 0;
  int64_t unchanged_ = 0;
  enum { kNapping, kWorking, kCommitting } store_ = kNapping;  ///< What the storing thread does.
  bool abandoned_ = false;
  std::exception_ptr failure_;

  Committer committer_;
  IngestTotals totals_;
};

}  // namespace

std::string SourceName(const IngestOptions& options, const InputFile& file) {
  if (file.path == "-") return options.stdin_name;
  if (!options.absolute_names) return file.path;
  if (file.path.starts_with('/') && file.path.find("/.") == std::string::npos &&
      file.path.find("//") == std::string::npos)
    return file.path;
  return std::filesystem::absolute(file.path).lexically_normal();
}

IngestTotals Ingest(Database& database, const IngestOptions& options) {
  return Pipeline(database, options).Run();
}

}  // namespace tezlens

// Workers read and scan blocks, of several inputs or of one. Whichever has an input's next block
// attributes its records, while they are still in its core's cache. The calling thread commits.
//
// Storing needs a whole core to keep up. If one is left over, the calling thread stores. If not,
// the first worker does so between blocks, and the calling thread only when that one is held up.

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

/// Beyond this storing, by one thread at a time, is the limit, and more workers only cost memory.
constexpr int kMaxThreads = 16;
/// Records that may wait to be stored, and as much again for blocks that are ahead of their turn.
constexpr size_t kQueueBytes = 4 << 20;
/// Records are stored when there are this many, or after kNap. Each time the core's caches have to
/// be filled anew.
constexpr size_t kWorthStoring = 1 << 20;
constexpr std::chrono::milliseconds kNap(50);

/// What the workers have made since the last storing.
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
      : options_(options), walker_(options.inputs), committer_(database) {}

  IngestTotals Run() {
    const int cores = Cores();
    const int count = std::min(options_.threads > 0 ? options_.threads : cores, kMaxThreads);
    working_ = count;
    worker_stores_ = count > 1 && count >= cores;
    std::vector<std::jthread> workers(count);
    for (int i = 0; i < count; ++i)
      workers[i] = std::jthread([this, i] { Work(worker_stores_ && i == 0); });
    try {
      Supervise();
    } catch (...) {
      RequestStop();
      const std::lock_guard lock(mutex_);
      abandoned_ = true;
      for_workers_.notify_all();
      throw;
    }
    return totals_;
  }

 private:
  void Work(bool stores) {
    try {
      Scanner scanner;
      BlockBuffer buffer;
      for (std::shared_ptr<Job> job; (job = Claim(job, stores));) {
        const int64_t number = job->issued++;
        Parcel parcel{job->reading ? job->reading->Next(buffer) : Piece{.ends_input = true}};
        Release(job, parcel.piece.ends_input);
        job->Scan(parcel, scanner, buffer);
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
  std::shared_ptr<Job> Claim(const std::shared_ptr<Job>& last, bool stores) {
    std::unique_lock lock(mutex_);
    for (;; for_workers_.wait(lock)) {
      while (stores && !abandoned_ && storing_ == kFree && IsWorthStoring()) Store(lock);
      if (abandoned_) return nullptr;
      if (std::max(delivery_.memory(), early_bytes_) >= kQueueBytes) continue;
      std::shared_ptr<Job> job = last != nullptr && !last->busy ? last : OpenNext();
      const auto idle = std::ranges::find(open_, false, &Job::busy);
      if (job == nullptr && idle != open_.end()) job = *idle;
      if (job != nullptr) job->busy = true;
      if (job != nullptr || open_.empty()) return job;
    }
  }

  bool IsWorthStoring() const {
    return delivery_.memory() >= std::min(kWorthStoring, pace_.CommitBytes(stored_bytes_));
  }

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
      job->report = ReportOf(*file, std::move(name));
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
      if (!worker_stores_ && IsWorthStoring()) for_store_.notify_one();
      for_workers_.notify_all();
    }
  }

  void Supervise() {
    std::unique_lock lock(mutex_);
    while (working_ > 0 || storing_ != kFree) {
      const bool woken = for_store_.wait_for(lock, kNap, [&] {
        return working_ == 0 || storing_ == kToCommit || (!worker_stores_ && IsWorthStoring());
      });
      if (failure_) std::rethrow_exception(failure_);
      const bool held_up = !woken && !std::exchange(has_stored_, false);
      if (storing_ == kFree && (woken || held_up)) {
        Store(lock);
        has_stored_ = false;
      }
      if (storing_ != kToCommit) continue;
      lock.unlock();
      committer_.Commit();
      lock.lock();
      storing_ = kFree;
      for_workers_.notify_all();
    }
    if (failure_) std::rethrow_exception(failure_);
    Store(lock);
    committer_.Commit();
  }

  /// Unlocks `lock` while it works.
  void Store(std::unique_lock<std::mutex>& lock) {
    storing_ = kInUse;
    Delivery delivery = std::exchange(delivery_, {});
    const size_t commit_bytes = pace_.CommitBytes(stored_bytes_);
    totals_.unchanged = unchanged_;
    for_workers_.notify_all();
    lock.unlock();

    committer_.batch().Append(delivery.batch);
    totals_.bytes += delivery.bytes_read;
    totals_.stored_bytes = stored_bytes_;
    for (const std::shared_ptr<Job>& job : delivery.ended) Report(*job);
    const bool commit_due = committer_.Advance(commit_bytes);
    if (options_.on_progress) options_.on_progress(totals_);

    lock.lock();
    has_stored_ = true;
    storing_ = commit_due ? kToCommit : kFree;
    if (commit_due) for_store_.notify_one();
  }

  void Report(const Job& job) {
    const InputReport& report = job.report;
    totals_.inputs += job.opened() ? 1 : 0;
    totals_.damaged += report.damaged ? 1 : 0;
    totals_.skipped += report.passed_over() ? 1 : 0;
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
  InputWalker walker_;
  std::vector<std::shared_ptr<Job>> open_;
  Delivery delivery_;
  size_t early_bytes_ = 0;
  Pace pace_;
  int working_ = 0;
  int64_t unchanged_ = 0;
  /// `committer_` and `totals_` belong to the thread that set kInUse, and with kToCommit to the
  /// calling one.
  enum { kFree, kInUse, kToCommit } storing_ = kFree;
  bool worker_stores_ = false;
  bool has_stored_ = false;  ///< A worker has, since the calling thread's last nap.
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

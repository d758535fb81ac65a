// Workers read and scan blocks, of several inputs or of one. The calling thread puts each input's
// blocks back in order, attributes their records and stores them.

#include "src/ingest/pipeline.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <thread>

#include "src/ingest/attribution.h"
#include "src/ingest/committer.h"
#include "src/ingest/reading.h"

namespace tezlens {
namespace {

/// Beyond this the one storing thread is the limit, and more workers only cost memory.
constexpr int kMaxThreads = 16;
/// Scanned blocks that may wait to be stored.
constexpr size_t kQueueBytes = 16 << 20;
/// The storing thread is woken for this much, or when it has slept for kNap.
constexpr size_t kWakeBytes = 1 << 20;
constexpr std::chrono::milliseconds kNap(20);

struct Job;

struct Parcel {
  std::shared_ptr<Job> job;
  int64_t number = 0;
  Piece piece;
  ScannedBlock scanned;

  size_t memory() const {
    return 4096 + scanned.batch.memory() + scanned.rejected.size() * sizeof(RejectedLine);
  }
};

struct Job {
  InputFile file;
  // Guarded by the pipeline's mutex; `reading` belongs to the worker that set `busy`.
  std::optional<Reading> reading;
  bool busy = false;
  int64_t issued = 0;
  // The storing thread's.
  InputReport report;
  std::map<int64_t, Parcel> early;
  int64_t next = 0;
  std::optional<Attribution> attribution;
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
  /// The worker on the last core leaves it to the storing thread whenever that has work. Given only
  /// an equal share, storing falls behind, and then has to finish alone.
  void Work(bool shares_core) {
    try {
      Scanner scanner;
      BlockBuffer buffer;
      for (std::shared_ptr<Job> job; (job = Claim(job, shares_core));) {
        Parcel parcel{job, job->issued++,
                      job->reading ? job->reading->Next(buffer) : Piece{.ends_input = true}};
        Release(job, parcel.piece.ends_input);
        if (parcel.piece.has_block) parcel.scanned = scanner.Scan(parcel.piece.block);
        buffer.Shrink();
        Deliver(std::move(parcel));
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
      if (shares_core) for_core_.wait(lock, [&] { return !storing_ || abandoned_; });
      if (abandoned_) return nullptr;
      if (queued_bytes_ >= kQueueBytes) continue;
      std::shared_ptr<Job> job = last != nullptr && !last->busy ? last : OpenNext();
      const auto idle = std::ranges::find(open_, false, &Job::busy);
      if (job == nullptr && idle != open_.end()) job = *idle;
      if (job != nullptr) job->busy = true;
      if (job != nullptr || open_.empty()) return job;
    }
  }

  std::shared_ptr<Job> OpenNext() {
    while (std::optional<InputFile> file = StopRequested() ? std::nullopt : walker_.Next()) {
      std::string name = SourceName(options_, *file);
      if (!file->stamp.empty() && options_.is_unchanged && options_.is_unchanged(*file, name)) {
        ++unchanged_;
        stored_bytes_ += file->size.value_or(0);
        continue;
      }
      auto job = open_.emplace_back(std::make_shared<Job>());
      if (file->skipped.empty()) job->reading.emplace(*file, name, stored_bytes_);
      job->report = {.name = std::move(name), .named = file->named, .skipped = file->skipped};
      job->file = std::move(*file);
      return job;
    }
    return nullptr;
  }

  void Release(const std::shared_ptr<Job>& job, bool ended) {
    const std::lock_guard lock(mutex_);
    ended ? void(std::erase(open_, job)) : void(job->busy = false);
    for_workers_.notify_all();
  }

  void Deliver(Parcel parcel) {
    const std::lock_guard lock(mutex_);
    queued_bytes_ += parcel.memory();
    queue_.push_back(std::move(parcel));
    if (queued_bytes_ >= kWakeBytes) for_store_.notify_one();
  }

  void Store() {
    for (bool more = true; more;) {
      std::deque<Parcel> parcels;
      {
        std::unique_lock lock(mutex_);
        storing_ = false;
        if (queued_bytes_ < kWakeBytes) for_core_.notify_one();
        for_store_.wait_for(lock, kNap,
                            [&] { return queued_bytes_ >= kWakeBytes || working_ == 0; });
        if (failure_) std::rethrow_exception(failure_);
        storing_ = true;
        parcels.swap(queue_);
        queued_bytes_ = 0;
        more = working_ > 0;
        totals_.unchanged = unchanged_;
        for_workers_.notify_all();
      }
      for (; !parcels.empty(); parcels.pop_front()) {
        Accept(std::move(parcels.front()));
        committer_.Tick();
      }
      committer_.Tick();
      totals_.stored_bytes = stored_bytes_;
      if (options_.on_progress) options_.on_progress(totals_);
    }
    committer_.Commit();
  }

  void Accept(Parcel parcel) {
    const std::shared_ptr<Job> job = std::move(parcel.job);
    job->early.emplace(parcel.number, std::move(parcel));
    while (auto next = job->early.extract(job->next)) {
      ++job->next;
      Piece& piece = next.mapped().piece;
      if (piece.failure) AddError(job->report, piece.failure);
      if (piece.opens) job->attribution.emplace(*piece.opens, committer_.batch(), job->report);
      if (piece.has_block) job->attribution->Add(next.mapped().scanned, piece.block);
      totals_.bytes += piece.block.bytes;
      if (piece.ends_input) Finish(*job, piece.interrupted);
    }
  }

  void Finish(const Job& job, bool interrupted) {
    const InputReport& report = job.report;
    const bool opened = report.skipped.empty() && (report.bytes > 0 || !report.damaged);
    if (opened)
      committer_.batch().sources.push_back(
          SourceRowOf(report, interrupted ? "" : job.file.stamp, !job.file.stamp.empty()));
    totals_.inputs += opened ? 1 : 0;
    totals_.damaged += report.damaged ? 1 : 0;
    totals_.records += report.records;
    totals_.rejected += report.rejected;
    totals_.interrupted |= interrupted;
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
  std::deque<Parcel> queue_;
  size_t queued_bytes_ = 0;
  int working_ = 0;
  int64_t unchanged_ = 0;
  bool storing_ = false;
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

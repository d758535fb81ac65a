// Workers read and scan blocks, of several inputs or of one. Whichever has an input's next block
// attributes its events, while they are still in its core's cache. The calling thread takes what
// they have made in batches, and commits each.

#include "src/ingest/pipeline.h"

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <thread>

#include "src/ingest/open_input.h"
#include "src/store/committer.h"
#include "src/store/workers.h"

namespace tezlens {
namespace {

/// Beyond this the one writer is the limit, and more workers only cost memory.
constexpr int kMaxWorkers = 16;
/// Events that may wait to be stored, and as much again for blocks that are ahead of their turn.
constexpr size_t kQueueBytes = 8 << 20;
constexpr std::chrono::milliseconds kLongestWait(100);

/// What the workers have made since the writer last took it.
struct Unstored {
  Batch batch;
  uint64_t bytes_read = 0;
  std::vector<std::shared_ptr<OpenInput>> ended;

  size_t memory() const { return batch.memory() + ended.size() * sizeof(OpenInput); }
};

class Pipeline {
 public:
  Pipeline(Database& database, InputSource& inputs, const IngestOptions& options)
      : options_(options), inputs_(inputs), committer_(database) {}

  IngestTotals Run() {
    working_ = std::min(options_.threads > 0 ? options_.threads : Cores(), kMaxWorkers);
    std::vector<std::jthread> workers(working_);
    for (std::jthread& worker : workers) worker = std::jthread([this] { Work(); });
    try {
      if (options_.before_storing) options_.before_storing();
      while (Store()) continue;
      committer_.Finish();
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
  using Input = std::shared_ptr<OpenInput>;

  void Work() {
    try {
      Scanner scanner;
      BlockBuffer buffer;
      for (Input input; (input = Claim(input));) {
        const int64_t number = input->issued++;
        InputBlock block =
            input->reader ? input->reader->Next(buffer) : InputBlock{.ends_input = true};
        Release(input, block.ends_input);
        AttributeInTurn(input, number, Scan(std::move(block), scanner, buffer));
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    --working_;
    for_writer_.notify_one();
  }

  /// The input to read a block of: the last one, else a new one, else any. Null when all have
  /// ended.
  Input Claim(const Input& last) {
    std::unique_lock lock(mutex_);
    while (!abandoned_) {
      Input input;
      if (std::max(unstored_.memory(), early_bytes_) < kQueueBytes) {
        const auto idle = std::ranges::find(open_, false, &OpenInput::busy);
        if (last != nullptr && !last->busy) {
          input = last;
        } else if (!listed_all_ && !listing_) {
          input = ListNext(lock);
          if (input == nullptr) continue;
        } else if (idle != open_.end()) {
          input = *idle;
        } else if (open_.empty() && listed_all_) {
          break;
        }
      }
      if (input != nullptr) {
        input->busy = true;
        return input;
      }
      for_workers_.wait(lock);
    }
    return nullptr;
  }

  /// Unlocks `lock` meanwhile, as listing may wait for a disk or a server.
  Input ListNext(std::unique_lock<std::mutex>& lock) {
    listing_ = true;
    lock.unlock();
    Input input = OpenNext();
    lock.lock();
    listing_ = false;
    listed_all_ = input == nullptr;
    if (input != nullptr) open_.push_back(input);
    for_workers_.notify_all();
    return input;
  }

  Input OpenNext() {
    while (std::optional<InputFile> file = StopRequested() ? std::nullopt : inputs_.Next()) {
      std::string name = SourceName(options_, *file);
      if (!file->stamp.empty() && options_.is_unchanged && options_.is_unchanged(*file, name)) {
        ++unchanged_;
        stored_bytes_ += file->size.value_or(0);
        continue;
      }
      auto input = std::make_shared<OpenInput>();
      if (file->skipped.empty())
        input->reader.emplace(inputs_, *file, name, options_.live, stored_bytes_);
      input->report = ReportOf(*file, std::move(name));
      input->file = std::move(*file);
      return input;
    }
    return nullptr;
  }

  void Release(const Input& input, bool ended) {
    const std::lock_guard lock(mutex_);
    ended ? void(std::erase(open_, input)) : void(input->busy = false);
    for_workers_.notify_all();
  }

  /// Leaves a block that is ahead of its turn for the worker that has the one before.
  void AttributeInTurn(const Input& input, int64_t number, ScannedInputBlock block) {
    std::unique_lock lock(mutex_);
    early_bytes_ += block.memory();
    input->early.emplace(number, std::move(block));
    while (auto next = input->early.extract(input->next)) {
      early_bytes_ -= next.mapped().memory();
      lock.unlock();
      input->Attribute(next.mapped());
      lock.lock();
      ++input->next;
      unstored_.batch.Append(input->batch);
      unstored_.bytes_read += next.mapped().input.block.bytes;
      if (next.mapped().input.ends_input) unstored_.ended.push_back(input);
      if (unstored_.memory() >= Committer::kBatchBytes) for_writer_.notify_one();
      for_workers_.notify_all();
    }
  }

  /// False once the workers have ended.
  bool Store() {
    std::unique_lock lock(mutex_);
    for_writer_.wait_for(lock, kLongestWait, [&] {
      return working_ == 0 || failure_ || unstored_.memory() >= Committer::kBatchBytes;
    });
    if (failure_) std::rethrow_exception(failure_);
    Unstored unstored = std::exchange(unstored_, {});
    const bool more = working_ > 0;
    for_workers_.notify_all();
    lock.unlock();

    committer_.batch().Append(unstored.batch);
    totals_.bytes += unstored.bytes_read;
    totals_.stored_bytes = stored_bytes_;
    totals_.unchanged = unchanged_;
    for (const Input& input : unstored.ended) Report(*input);
    committer_.Tick();
    if (options_.on_progress) options_.on_progress(totals_);
    return more;
  }

  void Report(const OpenInput& input) {
    const InputReport& report = input.report;
    totals_.inputs += input.opened() ? 1 : 0;
    totals_.damaged += report.damaged ? 1 : 0;
    totals_.skipped += report.passed_over() ? 1 : 0;
    totals_.records += report.records;
    totals_.rejected += report.rejected;
    totals_.interrupted |= input.interrupted;
    if (options_.on_input) options_.on_input(report);
  }

  const IngestOptions& options_;
  InputSource& inputs_;  ///< Listed by the worker that set `listing_`.
  std::atomic<uint64_t> stored_bytes_ = 0;
  std::atomic<int64_t> unchanged_ = 0;

  std::mutex mutex_;
  std::condition_variable for_workers_;
  std::condition_variable for_writer_;
  std::vector<Input> open_;
  Unstored unstored_;
  size_t early_bytes_ = 0;
  int working_ = 0;
  bool listing_ = false;
  bool listed_all_ = false;
  bool abandoned_ = false;
  std::exception_ptr failure_;

  // These belong to the calling thread.
  Committer committer_;
  IngestTotals totals_;
};

}  // namespace

std::string SourceName(const IngestOptions& options, const InputFile& file) {
  if (file.path == "-") return options.stdin_name;
  if (!options.absolute_names || file.open_remote) return file.path;
  if (file.path.starts_with('/') && file.path.find("/.") == std::string::npos &&
      file.path.find("//") == std::string::npos)
    return file.path;
  return std::filesystem::absolute(file.path).lexically_normal();
}

IngestTotals Ingest(Database& database, InputSource& inputs, const IngestOptions& options) {
  return Pipeline(database, inputs, options).Run();
}

IngestTotals Ingest(Database& database, const IngestOptions& options) {
  InputWalker walker(options.inputs);
  return Ingest(database, walker, options);
}

}  // namespace tezlens

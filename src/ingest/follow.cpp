// Polls, since inotify misses writes to NFS and other mounted stores. Text files that are being
// written get a Tail. All others are read whole, again if they change, which doubles nothing.

#include "src/ingest/follow.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <thread>
#include <unordered_set>

#include "src/ingest/live.h"
#include "src/ingest/tail.h"
#include "src/store/committer.h"

namespace tezlens {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPause(250);
/// Each holds a descriptor and a context.
constexpr size_t kMaxTails = 128;
/// A tail is closed after this long without growth; sooner if it was rotated or others wait.
constexpr std::chrono::seconds kIdle(3600);
constexpr std::chrono::seconds kIdleIfUnwanted(5);
/// Files that are read whole in one go, before the tails get their turn.
constexpr size_t kMaxWhole = 4096;

bool WrittenLately(const InputFile& file) {
  struct stat status = {};
  return stat(file.path.c_str(), &status) == 0 &&
         status.st_mtime > std::time(nullptr) - kIdle.count();
}

size_t StateOf(const InputFile& file) {
  return std::hash<std::string>()(file.path + '\0' + file.stamp + file.skipped);
}

class Follower {
 public:
  Follower(Database& database, const IngestOptions& options)
      : database_(database), options_(options), committer_(database) {}

  IngestTotals Run() {
    for (; !StopRequested(); first_ = false) {
      const Clock::time_point next = Clock::now() + kPause;
      Walk();
      ReadTails();
      ReadWhole();
      Report({});
      if (!behind_) std::this_thread::sleep_until(next);
    }
    for (const auto& [name, tail] : tails_) Close(*tail, false);
    for (const auto& tail : rotated_) Close(*tail, true);
    committer_.Finish();
    damaged_.merge(unreachable_);
    damaged_.merge(truncated_);
    for (const std::string& name : never_there_) {
      Note(ReportOf({.skipped = "missing, and never appeared", .lost = true}, name));
    }
    totals_.damaged = std::ssize(damaged_);
    totals_.skipped = std::ssize(skipped_);
    return totals_;
  }

 private:
  /// What StateOf gave.
  using States = std::unordered_set<size_t>;
  using Tails = std::map<std::string, std::unique_ptr<Tail>>;

  void Walk() {
    const States settled = std::exchange(settled_, {});
    const States waiting = std::exchange(waiting_, {});
    Tails unseen = std::exchange(tails_, {});
    unreachable_.clear();
    InputWalker walker(options_.inputs);
    while (std::optional<InputFile> file = walker.Next()) {
      const std::string name = SourceName(options_, *file);
      if (!Exists(*file, name)) continue;
      if (file->named && file->stamp.empty()) {
        file->skipped = "unreadable: no permission, or neither a file nor a folder";
        file->lost = true;
      }
      if (file->lost) unreachable_.insert(name);
      if (const auto tail = unseen.find(name);
          tail != unseen.end() && tail->second->Recognises(*file)) {
        tails_.insert(unseen.extract(tail));
        continue;
      }
      const size_t state = StateOf(*file);
      if (tails_.contains(name) || settled_.contains(state)) continue;
      if (settled.contains(state) || NeedsNoReading(*file, name)) {
        settled_.insert(state);
      } else if (!StartTail(*file, name, unseen.size())) {
        // One that is still changing, such as a rotated log being compressed, would look damaged.
        const bool ready = waiting.contains(state) || crowded_ || (first_ && !WrittenLately(*file));
        (ready ? settled_ : waiting_).insert(state);
        if (ready) whole_.push_back(file->path);
        if (whole_.size() >= kMaxWhole) ReadWhole();
      }
    }
    std::erase_if(never_there_,
                  [](const std::string& name) { return access(name.c_str(), F_OK) == 0; });
    for (auto& [name, tail] : unseen) rotated_.emplace_back(std::move(tail))->Disown();
  }

  /// False for a file that rotation has just taken away, or a named one that is yet to come.
  bool Exists(const InputFile& file, const std::string& name) {
    struct stat status = {};
    if (!file.stamp.empty() || lstat(file.path.c_str(), &status) == 0 || errno != ENOENT)
      return true;
    if (file.named && first_ && never_there_.insert(name).second)
      options_.on_input({.name = name, .skipped = "no file is there; waiting for one"});
    return false;
  }

  bool NeedsNoReading(const InputFile& file, const std::string& name) {
    if (!file.skipped.empty()) {
      if (!file.lost) skipped_.insert(name);
      options_.on_input(ReportOf(file, name));
      return true;
    }
    // An empty file does not show yet whether it will be text.
    if (file.size == 0) return true;
    const bool unchanged = options_.is_unchanged(file, name);
    totals_.unchanged += unchanged && first_ ? 1 : 0;
    return unchanged;
  }

  bool StartTail(const InputFile& file, const std::string& name, size_t unseen) {
    crowded_ = tails_.size() + rotated_.size() + unseen >= kMaxTails;
    if (crowded_ || (first_ && !WrittenLately(file))) return false;
    std::unique_ptr<Tail> tail = Tail::Open(file, name, committer_.batch());
    if (tail == nullptr) return false;
    tails_[name] = std::move(tail);
    return true;
  }

  /// Block by block in turn, so that one file's backlog does not delay the others.
  void ReadTails() {
    const Clock::time_point deadline = Clock::now() + 2 * kPause;
    for (bool more = true; more && Clock::now() < deadline && !StopRequested(); committer_.Tick()) {
      more = false;
      for (const auto& tail : rotated_) more |= tail->Read(scanner_, buffer_);
      for (const auto& [name, tail] : tails_) more |= tail->Read(scanner_, buffer_);
      behind_ = more;
    }
    const bool full = tails_.size() + rotated_.size() >= kMaxTails;
    std::erase_if(rotated_, [&](const auto& tail) { return Retire(*tail, kIdleIfUnwanted); });
    std::erase_if(tails_, [&](const auto& entry) {
      return Retire(*entry.second, full ? kIdleIfUnwanted : kIdle);
    });
    committer_.Commit();
  }

  bool Retire(Tail& tail, std::chrono::seconds idle) {
    if (!tail.ended() && (behind_ || tail.quiet() < idle)) return false;
    if (tail.failed()) settled_.insert(StateOf(tail.file()));
    Close(tail, !tail.ended());
    return true;
  }

  void Close(Tail& tail, bool complete) {
    tail.Close(scanner_, buffer_, complete);
    const InputReport& report = tail.report();
    Add(totals_, {.inputs = 1,
                  .bytes = report.bytes,
                  .records = report.records,
                  .rejected = report.rejected});
    if (tail.truncated()) truncated_.insert(report.name);
    Note(report);
  }

  void ReadWhole() {
    if (whole_.empty()) return;
    committer_.Commit();
    IngestOptions options = options_;
    options.inputs = std::exchange(whole_, {});
    options.is_unchanged = nullptr;
    options.on_input = [&](const InputReport& report) { Note(report); };
    options.on_progress = [&](const IngestTotals& so_far) { Report(so_far); };
    Add(totals_, Ingest(database_, options));
  }

  void Note(const InputReport& report) {
    report.damaged ? void(damaged_.insert(report.name)) : void(damaged_.erase(report.name));
    if (report.passed_over()) skipped_.insert(report.name);
    options_.on_input(report);
  }

  void Report(IngestTotals totals) const {
    Add(totals, totals_);
    for (const auto& [name, tail] : tails_)
      Add(totals, {.bytes = tail->report().bytes, .records = tail->report().records});
    options_.on_progress(totals);
  }

  static void Add(IngestTotals& sum, const IngestTotals& part) {
    sum.inputs += part.inputs;
    sum.bytes += part.bytes;
    sum.records += part.records;
    sum.rejected += part.rejected;
  }

  Database& database_;
  const IngestOptions& options_;
  Committer committer_;
  Scanner scanner_;
  BlockBuffer buffer_;
  IngestTotals totals_;

  Tails tails_;
  std::vector<std::unique_ptr<Tail>> rotated_;
  std::vector<std::string> whole_;
  States settled_;                     ///< Read, or not to be read.
  States waiting_;                     ///< To be read whole if the next walk finds them the same.
  std::set<std::string> damaged_;      ///< At their last reading.
  std::set<std::string> unreachable_;  ///< At the last walk.
  std::set<std::string> truncated_;    ///< Ever: no later reading brings their lines back.
  std::set<std::string> never_there_;
  std::set<std::string> skipped_;
  bool first_ = true;
  bool crowded_ = false;  ///< The last file found no room for a tail.
  bool behind_ = false;   ///< A tail has more to read.
};

}  // namespace

IngestTotals Follow(Database& database, const IngestOptions& options) {
  return Follower(database, options).Run();
}

}  // namespace tezlens

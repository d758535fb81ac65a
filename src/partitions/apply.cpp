#include "src/partitions/apply.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "rules/units.h"
#include "src/format/progress.h"
#include "src/format/terminal.h"
#include "src/partitions/batches.h"
#include "src/partitions/work_queue.h"

namespace tezlens {
namespace {

/// If no batch is taken, and none of so many single partitions, the fault is not the partitions'.
constexpr size_t kProbes = 16;

class ChangeCount {
 public:
  explicit ChangeCount(size_t total) : total_(total) {}

  void Advance(size_t count) {
    const std::lock_guard lock(mutex_);
    done_ += count;
    if (StatusLine::Available())
      status_.Show(fmt::format("{} of {}", Commas(done_), Commas(total_)));
  }

  void NoteStop() {
    status_.Clear();
    PrintNote(fmt::format("stopped after {} of {}; running it again does the rest", Commas(done_),
                          Counted(total_, "change")));
  }

 private:
  size_t total_;
  size_t done_ = 0;
  StatusLine status_;
  std::mutex mutex_;
};

/// Sends batches of one kind of change, which must be harmless to repeat.
template <typename Change>
class Sender {
 public:
  using Batch = std::span<const Change>;
  struct Refused {
    Batch batch;
    MetastoreRefusal refusal;
  };

  Sender(std::function<void(Batch)> call, size_t connections, ChangeCount& progress)
      : call_(std::move(call)), connections_(connections), progress_(progress) {}

  /// Returns the changes that were refused even alone.
  std::vector<Refused> Send(std::vector<Batch> batches) {
    std::vector<Refused> refused = TryEach(batches, true);
    if (!refused.empty() && refused.size() == batches.size()) CheckAnyIsTaken(batches);
    std::vector<Refused> alone;
    while (!refused.empty()) {
      batches.clear();
      for (const Refused& each : refused) {
        if (each.batch.size() == 1) {
          alone.push_back(each);
        } else {
          batches.push_back(each.batch.first(each.batch.size() / 2));
          batches.push_back(each.batch.subspan(each.batch.size() / 2));
        }
      }
      refused = TryEach(batches, true);
    }
    return alone;
  }

 private:
  std::vector<Refused> TryEach(const std::vector<Batch>& batches, bool counted) {
    std::vector<Refused> refused;
    std::mutex keeping;
    WorkQueue queue(connections_);
    for (const Batch batch : batches) {
      queue.Add([&, batch] {
        try {
          call_(batch);
          if (counted) progress_.Advance(batch.size());
        } catch (const MetastoreRefusal& refusal) {
          const std::lock_guard lock(keeping);
          refused.push_back({batch, refusal});
        }
      });
      // The very first goes alone, since a new server sets its schema up with it.
      if (!std::exchange(started_, true)) queue.Wait();
    }
    queue.Wait();
    return refused;
  }

  /// Spares a server that denies everything two calls for each partition.
  void CheckAnyIsTaken(const std::vector<Batch>& batches) {
    std::vector<Batch> singles;
    for (const Batch batch : batches) {
      std::ranges::copy(InBatches(batch, 1), std::back_inserter(singles));
    }
    if (singles.size() <= kProbes) return;
    std::vector<Batch> probes;
    probes.reserve(kProbes);
    for (size_t i = 0; i < kProbes; ++i) {
      probes.push_back(singles[i * (singles.size() - 1) / (kProbes - 1)]);
    }
    const std::vector<Refused> refused = TryEach(probes, false);
    if (refused.size() == kProbes) throw MetastoreRefusal(refused.front().refusal);
  }

  std::function<void(Batch)> call_;
  size_t connections_;
  ChangeCount& progress_;
  bool started_ = false;
};

std::vector<Remark> AddAll(std::vector<const FoundPartition*> partitions, CatalogTable& table,
                           const RecoveryOptions& options, ChangeCount& progress) {
  // A server tries for 20 s to store a name that is too long, so halving would take minutes.
  const auto fits = [&](const FoundPartition* partition) {
    return CharacterCount(partition->name) <= table.longest_name();
  };
  const size_t long_names = std::ranges::stable_partition(partitions, fits).size();
  const std::span<const FoundPartition* const> all(partitions);
  auto batches = InBatches(all.first(all.size() - long_names), options.batch);
  std::ranges::copy(InBatches(all.last(long_names), 1), std::back_inserter(batches));

  Sender<const FoundPartition*> sender([&](auto batch) { table.Add(batch); }, options.connections,
                                       progress);
  std::vector<Remark> remarks;
  for (const auto& [batch, refusal] : sender.Send(std::move(batches))) {
    const std::string hint =
        fits(batch[0])
            ? ""
            : fmt::format(" (its name is longer than {} characters)", table.longest_name());
    remarks.push_back({batch[0]->directory, "the metastore refused it: " + refusal.cause() + hint});
  }
  return remarks;
}

std::vector<Remark> DropAll(std::span<const std::string_view> names, CatalogTable& table,
                            const RecoveryOptions& options, ChangeCount& progress) {
  Sender<std::string_view> sender([&](auto batch) { table.Drop(batch); }, 1, progress);
  std::vector<Remark> remarks;
  for (const auto& [batch, refusal] : sender.Send(InBatches(names, options.batch))) {
    remarks.push_back({batch[0], "the metastore refused to drop it: " + refusal.cause()});
  }
  return remarks;
}

}  // namespace

bool Apply(Plan& plan, CatalogTable& table, const RecoveryOptions& options) {
  const size_t withheld = plan.withheld.size();
  ChangeCount progress(plan.add.size() + (options.drop ? plan.missing.size() : 0));
  try {
    plan.WithholdAdds(AddAll(plan.add, table, options, progress));
    if (options.drop) plan.WithholdDrops(DropAll(plan.missing, table, options, progress));
  } catch (const Error&) {
    progress.NoteStop();
    throw;
  }
  return plan.withheld.size() == withheld;
}

}  // namespace tezlens

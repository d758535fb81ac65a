#include "src/partitions/recovery.h"

#include <fmt/core.h>

#include <algorithm>

#include "parsers/listing/show_partitions.h"
#include "rules/units.h"
#include "src/partitions/work_queue.h"
#include "src/render/progress.h"
#include "src/render/terminal.h"

namespace tezlens {
namespace {

/// The width of a value in the metastore's schema.
constexpr size_t kLongestMetastoreValue = 256;

template <typename T, typename Action>
void InBatches(const std::vector<T>& all, size_t batch, Action act) {
  for (size_t done = 0; done < all.size(); done += batch) {
    act(std::span(all).subspan(done, std::min(batch, all.size() - done)));
  }
}

/// The table's own columns, with the types that `given` adds. Throws if the two disagree.
PartitionColumns Reconcile(PartitionColumns own, const std::string& given_text) {
  PartitionColumns given = ParseColumns(given_text);
  if (own.empty()) return given;
  if (given.empty()) return own;
  if (!std::ranges::equal(own, given, {}, &PartitionColumn::name, &PartitionColumn::name)) {
    throw Error("cannot use --columns " + given_text,
                "the table's partitions have the columns " + ColumnsText(own),
                "check that both are of the same table", kExitUsage);
  }
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i].type.empty()) own[i].type = given[i].type;
  }
  return own;
}

Location WhereToList(const MetastoreTable& table, const RecoveryOptions& options) {
  if (options.location.empty()) return table.location();
  Location given = Location::Parse(options.location);
  if (table.location().Below(given.url() + "/") == "" &&
      given.is_s3() == table.location().is_s3() &&
      given.is_local() == table.location().is_local()) {
    return table.location();
  }
  if (!given.is_local() || options.drop) {
    throw Error("cannot list " + given.url() + " for " + table.name(),
                "the table is at " + table.location().url(),
                "leave LOCATION out; it is only for a mount of the table's, without --drop",
                kExitUsage);
  }
  return given;
}

/// A partition is gone only if the listing covered the place where the metastore has it.
void SetAsideThoseElsewhere(Recovery& recovery, MetastoreTable& table, size_t batch) {
  const Discovery& discovery = recovery.discovery;
  const PartitionLayout layout(discovery.columns, discovery.filter);
  std::vector<Remark> candidates;
  InBatches(recovery.plan.missing, batch, [&](std::span<const std::string_view> names) {
    const auto locations = table.ReadLocations(names);
    for (const std::string_view name : names) {
      const auto stored = locations.find(name);
      if (stored != locations.end())
        candidates.push_back({name, Location::Parse(stored->second).url()});
    }
  });
  std::vector<std::string_view> directories;
  if (!candidates.empty()) {
    for (const FoundPartition& found : discovery.contents.partitions)
      directories.push_back(found.directory);
    std::ranges::sort(directories);
  }
  recovery.plan.missing.clear();
  const std::string root = recovery.location.url() + "/";
  for (Remark& candidate : candidates) {
    const std::string below =
        candidate.text.starts_with(root) ? candidate.text.substr(root.size()) : "";
    const std::string directory = below + "/";
    const Place place = layout.Classify(directory);
    if (place.kind == Place::kPartition && place.directory == directory &&
        !std::ranges::binary_search(directories, std::string_view(below))) {
      recovery.plan.missing.push_back(candidate.subject);
    } else {
      recovery.elsewhere.push_back(std::move(candidate));
    }
  }
}

}  // namespace

Recovery PlanFromFile(const std::string& known_file, const RecoveryOptions& options,
                      size_t longest_value) {
  Recovery recovery{.known = {.blanks_unsure = true}};
  const ShownPartitions shown =
      ReadShowPartitions(known_file, [&](std::string_view name) { recovery.known.Add(name); });
  if (shown.unread.count > 0) {
    PrintNote(fmt::format("passed over {} with no partition's name, first {}",
                          Counted(shown.unread.count, "line"), shown.unread.first));
  }
  PartitionColumns columns;
  for (const std::string& name : shown.columns) columns.push_back({name});
  recovery.discovery = Discover(Location::Parse(options.location),
                                Reconcile(columns, options.discovery.columns), options.discovery);
  recovery.location = recovery.discovery.location;
  if (!recovery.location.path.starts_with('/') && recovery.location.scheme.empty()) {
    throw Error("cannot write " + options.location + " in DDL", "it is a relative path",
                "list the table by its URL, and give that", kExitUsage);
  }
  if (options.drop) CheckMayDrop(recovery.discovery);
  recovery.plan = MakePlan(recovery.discovery, recovery.known, longest_value);
  if (options.drop) CheckListingCovers(recovery.discovery, recovery.plan.missing);
  return recovery;
}

Recovery PlanFromMetastore(MetastoreTable& table, const RecoveryOptions& options) {
  const Location listed = WhereToList(table, options);
  // Names are read first. A partition that a job adds meanwhile then seems new, never missing.
  Recovery recovery{.location = table.location(), .known = table.ReadNames()};
  recovery.discovery =
      Discover(listed, Reconcile(table.columns(), options.discovery.columns), options.discovery);
  if (options.drop) CheckMayDrop(recovery.discovery);
  recovery.plan = MakePlan(recovery.discovery, recovery.known, kLongestMetastoreValue);
  SetAsideThoseElsewhere(recovery, table, options.batch);
  if (options.drop) CheckListingCovers(recovery.discovery, recovery.plan.missing);
  return recovery;
}

void Apply(const Plan& plan, MetastoreTable& table, const RecoveryOptions& options) {
  const size_t total = plan.add.size() + (options.drop ? plan.missing.size() : 0);
  size_t done = 0;
  StatusLine status;
  std::mutex counting;
  const auto advance = [&](size_t count) {
    const std::lock_guard lock(counting);
    done += count;
    if (StatusLine::Available()) status.Show(fmt::format("{} of {}", Commas(done), Commas(total)));
  };
  try {
    WorkQueue queue(options.connections);
    InBatches(plan.add, options.batch, [&](auto batch) {
      queue.Add([&, batch] {
        table.Add(batch);
        advance(batch.size());
      });
      // The first goes alone: a refusal then comes once, and a new server sets its schema up.
      if (batch.data() == plan.add.data()) queue.Wait();
    });
    queue.Wait();
    if (!options.drop) return;
    InBatches(plan.missing, options.batch, [&](auto batch) {
      table.Drop(batch);
      advance(batch.size());
    });
  } catch (const Error&) {
    status.Clear();
    PrintNote(fmt::format("stopped after {} of {}; running it again does the rest", Commas(done),
                          Counted(total, "change")));
    throw;
  }
}

}  // namespace tezlens

#include "src/partitions/stale_listing.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <ctime>
#include <map>
#include <set>

#include "parsers/error.h"
#include "rules/units.h"
#include "src/partitions/work_queue.h"

namespace tezlens {
namespace {

constexpr size_t kThreads = 16;
constexpr int64_t kFreshMinutes = 10;
constexpr const char* kDanger = "the metastore would create again any directory deleted since";

/// A pipe is as fresh as the command that fills it.
void RequireFresh(const std::string& listing, const Location& location) {
  struct stat status = {};
  if (stat(listing == "-" ? "/dev/stdin" : listing.c_str(), &status) != 0 ||
      S_ISFIFO(status.st_mode)) {
    return;
  }
  const int64_t minutes = (std::time(nullptr) - status.st_mtime) / 60;
  if (minutes < kFreshMinutes) return;
  throw Error(
      "will not apply a listing that is " + Counted(minutes, "minute") + " old", kDanger,
      fmt::format("list {} again and apply it within {} minutes, or pipe it into --listing -",
                  location.url(), kFreshMinutes),
      kExitUsage);
}

/// Lists each parent once, which takes far fewer calls than one for each directory.
std::vector<Remark> Deleted(const Plan& plan, ObjectStore& store) {
  std::map<std::string_view, std::set<std::string_view>> unseen;
  for (const FoundPartition* partition : plan.add) {
    const std::string_view directory = partition->directory;
    unseen[directory.substr(0, directory.rfind('/') + 1)].insert(directory);
  }
  WorkQueue queue(kThreads);
  for (auto& parent : unseen) {
    queue.Add([&store, &parent] {
      Pager pager({.prefix = std::string(parent.first), .one_level = true});
      for (bool more = true; more && !parent.second.empty();) {
        const ListPage page = store.List(pager.request());
        for (const std::string_view path : page.directories) {
          parent.second.erase(path.substr(0, path.size() - 1));
        }
        more = pager.Advance(page);
      }
    });
  }
  queue.Wait();
  std::vector<Remark> remarks;
  for (const auto& [parent, directories] : unseen) {
    for (const std::string_view directory : directories) {
      remarks.push_back({directory, "it is in the listing, but has been deleted since"});
    }
  }
  return remarks;
}

}  // namespace

void WithholdDeletedDirectories(Plan& plan, const Location& location,
                                const DiscoveryOptions& options) {
  if (plan.add.empty()) return;
  if (!location.is_s3() && !location.is_local()) return RequireFresh(options.listing, location);
  try {
    plan.WithholdAdds(Deleted(plan, *OpenStore(location, options)));
  } catch (const Error& error) {
    throw Error(fmt::format("{}, to check the saved listing; {}", error.what(), kDanger),
                error.cause(), error.remedy(), error.code());
  }
}

}  // namespace tezlens

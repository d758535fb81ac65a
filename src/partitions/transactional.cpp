#include "src/partitions/transactional.h"

#include <re2/re2.h>

#include <set>

#include "parsers/error.h"

namespace tezlens {
namespace {

std::string FindInNewPartitions(const Plan& plan, ObjectStore& store) {
  const size_t count = plan.add.size();
  for (const size_t index : std::set<size_t>{0, count / 2, count - 1}) {
    const std::string prefix = std::string(plan.add[index]->directory) + "/";
    const ListPage page = store.List({.prefix = prefix, .one_level = true});
    for (const std::string_view directory : page.directories) {
      const std::string_view found = AcidDirectoryOf(directory.substr(prefix.size()));
      if (!found.empty()) return prefix + std::string(found);
    }
  }
  return "";
}

}  // namespace

std::string_view AcidDirectoryOf(std::string_view inside) {
  if (!inside.starts_with("base_") && !inside.starts_with("del")) return {};
  static const RE2 kName(R"((?:base_\d{7,}|(?:delete_)?delta_\d{7,}_\d{7,}(?:_\d+)?)(?:_v\d+)?)");
  const std::string_view name = inside.substr(0, inside.find('/'));
  return RE2::FullMatch(name, kName) ? name : std::string_view();
}

void RequireNoAcidDirectory(Discovery& discovery, const Plan& plan,
                            const DiscoveryOptions& options) {
  if (plan.add.empty()) return;
  std::string found = discovery.contents.acid_directory;
  if (found.empty() && options.listing.empty()) {
    const std::unique_ptr<ObjectStore> store = OpenStore(discovery.location, options);
    found = FindInNewPartitions(plan, *store);
    discovery.calls = discovery.calls.value_or(0) + store->calls();
  }
  if (found.empty()) return;
  throw Error("will not write DDL for " + discovery.location.url(),
              found +
                  " shows that it is transactional, and there ADD PARTITION loads a location's "
                  "files as new data",
              std::string(kTransactionalRemedy) + ". If the table is EXTERNAL, add --external");
}

}  // namespace tezlens

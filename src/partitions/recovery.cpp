#include "src/partitions/recovery.h"

#include <fmt/core.h>

#include <algorithm>

#include "parsers/error.h"
#include "parsers/listing/show_partitions.h"
#include "rules/units.h"
#include "src/format/terminal.h"
#include "src/partitions/ddl_limits.h"
#include "src/partitions/glue_table.h"
#include "src/partitions/stale_listing.h"
#include "src/partitions/stored_locations.h"
#include "src/partitions/transactional.h"

namespace tezlens {
namespace {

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

bool IsWebHdfs(const Location& location) { return location.is_hdfs() && location.scheme != "hdfs"; }

Location WhereToList(const CatalogTable& table, const RecoveryOptions& options) {
  if (options.location.empty()) return table.location();
  Location given = Location::Parse(options.location);
  // WebHDFS is one more way to the table's own folder, as a mount is.
  if (IsWebHdfs(given) && table.location().is_hdfs() && given.path == table.location().path &&
      !options.drop)
    return given;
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

}  // namespace

Recovery PlanFromFile(const std::string& known_file, const RecoveryOptions& options,
                      DdlWriter::Dialect dialect) {
  if (options.discovery.listing.empty() && IsWebHdfs(Location::Parse(options.location))) {
    throw Error("will not write a WebHDFS URL in DDL",
                "queries would read the new partitions through it",
                "give the table's own hdfs:// location, with HADOOP_CONF_DIR set", kExitUsage);
  }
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
  recovery.plan =
      MakePlan(recovery.discovery, recovery.known,
               {dialect == DdlWriter::kAthena ? kLongestGlueValue : kLongestMetastoreValue});
  if (!options.external)
    RequireNoAcidDirectory(recovery.discovery, recovery.plan, options.discovery);
  WithholdAddsThatFail(recovery.plan, recovery.discovery.columns, dialect);
  if (options.drop) {
    CheckListingCovers(recovery.discovery, recovery.plan.missing);
    WithholdDropsThatFail(recovery.plan, recovery.discovery.columns, recovery.known, dialect);
  }
  return recovery;
}

Recovery PlanFromMetastore(CatalogTable& table, const RecoveryOptions& options) {
  const Location listed = WhereToList(table, options);
  // Names are read first. A partition that a job adds meanwhile then seems new, never missing.
  Recovery recovery{.location = table.location(), .known = table.ReadNames()};
  recovery.discovery =
      Discover(listed, Reconcile(table.columns(), options.discovery.columns), options.discovery);
  if (options.drop) CheckMayDrop(recovery.discovery);
  const StoredLocations locations(table, recovery.known, recovery.discovery, options.batch,
                                  options.connections);
  recovery.plan = MakePlan(recovery.discovery, recovery.known,
                           {.longest_value = table.longest_value(),
                            .locations = &locations,
                            .before_hive_3 = table.before_hive_3()});
  if (options.drop) CheckListingCovers(recovery.discovery, recovery.plan.missing);
  if (options.apply && !options.discovery.listing.empty()) {
    WithholdDeletedDirectories(recovery.plan, listed, options.discovery);
  }
  return recovery;
}

}  // namespace tezlens

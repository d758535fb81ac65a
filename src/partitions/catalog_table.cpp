#include "src/partitions/catalog_table.h"

#include <algorithm>

#include "src/partitions/transactional.h"

namespace tezlens {

void CatalogTable::Describe(TableDescription table) {
  name_ = std::move(table.name);
  if (table.type.ends_with("VIEW")) {
    throw Error("will not recover " + name_, "it is a view", "name the table that it reads");
  }
  if (AsciiLower(table.transactional) == "true") {
    throw Error("will not recover " + name_,
                "it is transactional: its files count only with write ids that Hive has recorded",
                kTransactionalRemedy);
  }
  if (table.columns.empty()) {
    throw Error("cannot recover " + name_, "it has no partition columns", "check --table");
  }
  location_ = Location::Parse(table.from_spark && !table.serde_path.empty() ? table.serde_path
                                                                            : table.location);
  for (const PartitionColumn& column : table.columns)
    columns_.push_back({AsciiLower(column.name), AsciiLower(column.type)});
}

std::string CatalogTable::NameOf(const std::vector<std::string>& values) const {
  PartitionKey key;
  for (size_t i = 0; i < std::min(values.size(), columns_.size()); ++i)
    key.push_back({columns_[i].name, values[i]});
  return PartitionName(key);
}

}  // namespace tezlens

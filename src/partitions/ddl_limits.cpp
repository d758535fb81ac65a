#include "src/partitions/ddl_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "parsers/text.h"
#include "src/partitions/typed_value.h"

namespace tezlens {
namespace {

/// Hive refuses to add a value that holds one of these, with error 10111.
constexpr std::array<std::string_view, 5> kReserved = {
    kDefaultPartition, "__HIVE_DEFAULT_ZOOKEEPER_PARTITION__", "_INTERMEDIATE_ORIGINAL",
    "_INTERMEDIATE_ARCHIVED", "_INTERMEDIATE_EXTRACTED"};

/// Whether `value` must be quoted, and would then be true to Hive 2 though it says false.
bool IsMisreadFalse(const std::string& type, const std::string& value) {
  if (value == "false") return false;
  return type.empty() ? AsciiLower(value) == "false"
                      : type == "boolean" && CanonicalValue(type, value) == "false";
}

std::string AddProblem(std::string_view name, const PartitionColumns& columns,
                       DdlWriter::Dialect dialect) {
  if (dialect != DdlWriter::kAthena && CharacterCount(name) > kLongestMetastoreName) {
    return fmt::format("its name is longer than {} characters", kLongestMetastoreName);
  }
  if (dialect != DdlWriter::kHive) return "";
  for (const std::string_view reserved : kReserved) {
    if (!Contains(name, reserved)) continue;
    return fmt::format(
        "Hive's ADD PARTITION refuses {}; use --metastore, MSCK REPAIR TABLE or, in Spark, "
        "--dialect spark",
        reserved);
  }
  const PartitionKey key = ParsePartitionKey(name).value();
  for (size_t i = 0; i < key.size(); ++i) {
    if (!IsMisreadFalse(columns[i].type, key[i].value)) continue;
    return fmt::format(
        "if {} is a boolean, Hive 2 stores '{}' as true; give its type with --columns",
        columns[i].name, key[i].value);
  }
  return "";
}

std::string DropProblem(const PartitionKey& key, const PartitionColumns& columns,
                        DdlWriter::Dialect dialect) {
  for (size_t i = 0; i < key.size(); ++i) {
    const auto& [column, value] = key[i];
    if (!CanonicalValue(columns[i].type, value)) {
      return fmt::format("DROP PARTITION cannot name it, since {} is of type {}", column,
                         columns[i].type);
    }
    if (dialect == DdlWriter::kHive && IsMisreadFalse(columns[i].type, value)) {
      return fmt::format("on a boolean column, Hive 2 would drop {}=true in its place", column);
    }
  }
  return "";
}

/// A stored name as Hive's filter sees it. What is not of its type is null, and to Hive 2 every
/// boolean is true.
std::string AsFiltered(PartitionKey key, const PartitionColumns& columns, bool stored) {
  for (size_t i = 0; i < key.size(); ++i) {
    const std::string& type = columns[i].type;
    std::string& value = key[i].value;
    const std::string word = AsciiLower(value);
    const bool boolean = type == "boolean" || (type.empty() && (word == "true" || word == "false"));
    if (boolean && value != kDefaultPartition) {
      value = stored || value != "false" ? "true" : "false";
    } else {
      value = CanonicalValue(type, value).value_or(std::string(kDefaultPartition));
    }
  }
  return PartitionName(key);
}

}  // namespace

void WithholdAddsThatFail(Plan& plan, const PartitionColumns& columns, DdlWriter::Dialect dialect) {
  std::vector<Remark> remarks;
  for (const FoundPartition* partition : plan.add) {
    std::string problem = AddProblem(partition->name, columns, dialect);
    if (!problem.empty()) remarks.push_back({partition->directory, std::move(problem)});
  }
  plan.WithholdAdds(std::move(remarks));
}

void WithholdDropsThatFail(Plan& plan, const PartitionColumns& columns,
                           const KnownPartitions& known, DdlWriter::Dialect dialect) {
  constexpr const char* kRemedy = "; drop it with --metastore";
  std::vector<Remark> remarks;
  std::multimap<std::string, std::string_view> filters;
  for (const std::string_view name : plan.missing) {
    const PartitionKey key = ParsePartitionKey(name).value();
    if (const std::string problem = DropProblem(key, columns, dialect); !problem.empty()) {
      remarks.push_back({name, problem + kRemedy});
    } else if (dialect == DdlWriter::kHive) {
      filters.emplace(AsFiltered(key, columns, false), name);
    }
  }
  const auto protect = [&](std::string_view live) {
    if (filters.empty() || std::ranges::binary_search(plan.missing, live)) return;
    const auto [first, last] =
        filters.equal_range(AsFiltered(ParsePartitionKey(live).value(), columns, true));
    for (auto filter = first; filter != last; ++filter) {
      remarks.push_back({filter->second, fmt::format("Hive's DROP PARTITION may take {} with it{}",
                                                     live, kRemedy)});
    }
    filters.erase(first, last);
  };
  for (const std::string_view name : known.names) protect(name);
  for (const FoundPartition* partition : plan.add) protect(partition->name);
  plan.WithholdDrops(std::move(remarks));
}

}  // namespace tezlens

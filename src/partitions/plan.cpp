#include "src/partitions/plan.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <set>

#include "parsers/listing/text_reader.h"

namespace tezlens {
namespace {

/// A name with the values of some columns written as plain numbers.
template <typename Predicate>
std::string WithPlainNumbers(std::string_view name, const PartitionColumns& columns,
                             Predicate is_numeric) {
  std::string result;
  for (const PartitionColumn& column : columns) {
    const std::string_view segment = name.substr(0, name.find('/'));
    name.remove_prefix(std::min(segment.size() + 1, name.size()));
    const std::string_view value = segment.substr(segment.find('=') + 1);
    const auto number = is_numeric(column) ? PlainInteger(value) : std::nullopt;
    result.append(number ? *number : value) += '/';
  }
  return result;
}

class Planner {
 public:
  Planner(const Discovery& discovery, const KnownPartitions& known, size_t longest_value)
      : discovery_(discovery), known_(known), longest_value_(longest_value) {}

  Plan Make() {
    const std::vector<Entry> entries = SortedEntries();
    for (size_t i = 0; i < entries.size();) {
      found_.clear();
      names_.clear();
      for (const uint64_t hash = entries[i].hash; i < entries.size() && entries[i].hash == hash;
           ++i) {
        if (entries[i].is_known) names_.push_back(known_.names[entries[i].index]);
        if (!entries[i].is_known)
          found_.push_back(&discovery_.contents.partitions[entries[i].index]);
      }
      for (const FoundPartition* partition : found_) Place(*partition);
      for (const std::string_view name : names_) {
        if (!HasDirectory(name)) plan_.missing.push_back(name);
      }
    }
    Tidy();
    return std::move(plan_);
  }

 private:
  struct Entry {
    uint64_t hash;
    uint32_t index;
    bool is_known;
  };

  /// Equal for names that are one partition to the engine.
  std::string Identity(std::string_view name) const {
    return WithPlainNumbers(name, discovery_.columns, [](const auto& c) { return c.is_integer(); });
  }

  /// Equal for names that may be: a column of unknown type may be an integer.
  std::string Likeness(std::string_view name) const {
    return WithPlainNumbers(WithoutTrailingBlanks(name), discovery_.columns,
                            [](const auto& c) { return c.type.empty() || c.is_integer(); });
  }

  /// Both sides, with names that are alike next to each other.
  std::vector<Entry> SortedEntries() const {
    std::vector<Entry> entries;
    entries.reserve(discovery_.contents.partitions.size() + known_.names.size());
    const std::hash<std::string> hash;
    uint32_t index = 0;
    for (const FoundPartition& partition : discovery_.contents.partitions) {
      entries.push_back({hash(Likeness(partition.name)), index++, false});
    }
    index = 0;
    for (const std::string_view name : known_.names) {
      entries.push_back({hash(Likeness(name)), index++, true});
    }
    std::ranges::sort(entries, {}, [](const Entry& e) { return std::pair(e.hash, e.index); });
    return entries;
  }

  bool HasDirectory(std::string_view name) const {
    return std::ranges::any_of(found_, [&](const FoundPartition* partition) {
      return partition->name == name || Likeness(partition->name) == Likeness(name);
    });
  }

  /// Whether a row of the known list is this partition, but for the blanks at its end.
  bool KnownButForBlanks(std::string_view name) const {
    if (!known_.blanks_unsure) return false;
    const std::string trimmed = Identity(WithoutTrailingBlanks(name));
    const auto same = [&](std::string_view other) {
      return Identity(WithoutTrailingBlanks(other)) == trimmed;
    };
    return std::ranges::count_if(names_, same) >=
           std::ranges::count_if(found_, same, &FoundPartition::name);
  }

  void Place(const FoundPartition& partition) {
    if (std::ranges::count(names_, partition.name) > 0) {
      ++plan_.already_known;
      return;
    }
    const std::string identity = Identity(partition.name);
    for (const FoundPartition* other : found_) {
      if (other == &partition || Identity(other->name) != identity) continue;
      plan_.withheld.push_back(
          {partition.directory,
           fmt::format("it is the same partition as {}; move the files into one",
                       other->directory)});
      return;
    }
    const auto same = [&](std::string_view name) { return Identity(name) == identity; };
    if (std::ranges::any_of(names_, same) || KnownButForBlanks(partition.name)) {
      ++plan_.already_known;
    } else if (std::string problem = ProblemWith(partition); !problem.empty()) {
      plan_.withheld.push_back({partition.directory, std::move(problem)});
    } else {
      plan_.add.push_back(&partition);
      Warn(partition);
    }
  }

  std::string ProblemWith(const FoundPartition& partition) const {
    if (!utf8::is_valid(partition.directory)) return "its name is not UTF-8";
    const PartitionKey key = ParsePartitionKey(partition.name).value();
    for (size_t i = 0; i < key.size(); ++i) {
      const PartitionColumn& column = discovery_.columns[i];
      const std::string& value = key[i].value;
      if (value.find('\0') != std::string::npos) return column.name + " holds a NUL character";
      if (static_cast<size_t>(utf8::distance(value.begin(), value.end())) > longest_value_) {
        return fmt::format("{} is longer than {} characters", column.name, longest_value_);
      }
      if (!FitsType(column, value)) {
        return fmt::format("{} is of type {}, and {} is not", column.name, column.type, value);
      }
    }
    return "";
  }

  void Warn(const FoundPartition& partition) {
    // Hadoop takes these for a URL's scheme, a glob or a variable.
    if (const size_t raw = partition.directory.find_first_of(":*?[{\\");
        raw != std::string_view::npos) {
      plan_.warnings.push_back(
          {partition.directory,
           fmt::format("a raw '{}' in a path can fail queries on the table; rename it to {}",
                       partition.directory[raw], partition.name)});
    }
    if (found_.size() + names_.size() == 1) return;
    std::vector<std::string_view> others = names_;
    for (const FoundPartition* other : found_) others.push_back(other->name);
    const auto alike = std::ranges::find_if(others, [&](std::string_view other) {
      return WithoutTrailingBlanks(other) != WithoutTrailingBlanks(partition.name) &&
             Likeness(other) == Likeness(partition.name);
    });
    if (alike == others.end()) return;
    plan_.warnings.push_back(
        {partition.directory,
         fmt::format("on an integer column it is the same as {}; give the types with --columns",
                     *alike)});
  }

  void Tidy() {
    // EMR takes a marker for a directory.
    std::set<std::string, std::less<>> marked;
    for (const SkippedPath& skipped : discovery_.contents.skipped) {
      if (skipped.reason != SkipReason::kMarkerOnly) continue;
      const std::string directory = skipped.path.substr(0, skipped.path.size() - 1);
      marked.insert(Likeness(PartitionName(ParsePartitionKey(directory).value())));
    }
    const PartitionLayout layout(discovery_.columns, discovery_.filter);
    std::erase_if(plan_.missing, [&](std::string_view name) {
      const std::optional<PartitionKey> key = ParsePartitionKey(name);
      return !key || !layout.PassesFilter(*key) || marked.contains(Likeness(name));
    });
    std::ranges::sort(plan_.missing);
    plan_.missing.erase(std::unique(plan_.missing.begin(), plan_.missing.end()),
                        plan_.missing.end());
    std::ranges::sort(plan_.add, {}, &FoundPartition::name);
    std::ranges::sort(plan_.withheld, {}, &Remark::subject);
    std::ranges::stable_sort(plan_.warnings, {}, &Remark::subject);
  }

  const Discovery& discovery_;
  const KnownPartitions& known_;
  size_t longest_value_;
  Plan plan_;
  /// The group of alike names that is being placed.
  std::vector<const FoundPartition*> found_;
  std::vector<std::string_view> names_;
};

}  // namespace

Plan MakePlan(const Discovery& discovery, const KnownPartitions& known, size_t longest_value) {
  return Planner(discovery, known, longest_value).Make();
}

void CheckMayDrop(const Discovery& discovery) {
  if (discovery.contents.partitions.empty()) {
    throw Error("will not drop partitions", "no partition was found at " + discovery.location.url(),
                "check the location and the columns; an empty listing proves nothing");
  }
  if (!discovery.doubt.empty()) {
    throw Error("will not drop partitions", discovery.doubt,
                "use a fresh, clean listing, or leave out --drop");
  }
}

}  // namespace tezlens

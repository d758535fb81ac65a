#include "src/partitions/plan.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <map>
#include <set>

#include "parsers/listing/text_reader.h"
#include "src/partitions/stored_locations.h"
#include "src/partitions/typed_value.h"

namespace tezlens {
namespace {

/// The values of a name or a directory, one for each column.
using Values = std::vector<std::string>;

/// `text` with its characters as bytes, if that is UTF-8: "São" for "SÃ£o".
std::string WithoutDoubleEncoding(const std::string& text) {
  if (CharacterCount(text) == text.size() || !utf8::is_valid(text)) return text;
  std::string bytes;
  for (const char32_t c : utf8::utf8to32(text)) {
    c > 0xFF ? utf8::append(c, bytes) : bytes.push_back(static_cast<char>(c));
  }
  return utf8::is_valid(bytes) ? bytes : text;
}

void AddSorted(std::vector<Remark> more, std::vector<Remark>& remarks) {
  std::ranges::move(more, std::back_inserter(remarks));
  std::ranges::stable_sort(remarks, {}, &Remark::subject);
}

class Planner {
 public:
  Planner(const Discovery& discovery, const KnownPartitions& known, const Catalog& catalog)
      : discovery_(discovery),
        columns_(discovery.columns),
        known_(known),
        catalog_(catalog),
        locations_(catalog.locations) {}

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
    locations_ == nullptr ? KeepWhatMayBeRounded() : KeepThoseElsewhere();
    std::ranges::stable_sort(plan_.warnings, {}, &Remark::subject);
    return std::move(plan_);
  }

 private:
  struct Entry {
    uint64_t hash;
    uint32_t index;
    bool is_known;
  };

  Values ValuesOf(std::string_view name) const {
    Values values;
    for (KeyPart& part : ParsePartitionKey(name).value_or(PartitionKey())) {
      values.push_back(std::move(part.value));
    }
    values.resize(columns_.size());
    return values;
  }

  /// As the directory's writer meant them.
  Values ValuesOf(const FoundPartition& partition) const {
    return ValuesOf(WithUtf8Decoded(partition.directory));
  }

  /// Equal for values that are one partition to the engine.
  Values Identity(Values values) const {
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = CanonicalValue(columns_[i].type, values[i]).value_or(values[i]);
    }
    return values;
  }

  /// Equal for values that may be, under some type or to some release of Hive.
  std::string Likeness(const Values& values) const {
    std::string likeness;
    for (size_t i = 0; i < values.size(); ++i) {
      const std::string& type = columns_[i].type;
      const std::string value = WithoutDoubleEncoding(values[i]);
      const std::string canonical =
          CanonicalValue(type, value).value_or(type == "boolean" ? "true" : value);
      const bool text = type == "string" || type.find("char") != std::string::npos;
      likeness += WithoutTrailingBlanks(text ? canonical : ValueOfAnyType(canonical));
      likeness += '\0';
    }
    return likeness;
  }

  std::string Likeness(std::string_view name) const { return Likeness(ValuesOf(name)); }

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
    const Values trimmed = Identity(ValuesOf(WithoutTrailingBlanks(name)));
    const auto same = [&](std::string_view other) {
      return Identity(ValuesOf(WithoutTrailingBlanks(other))) == trimmed;
    };
    return std::ranges::count_if(names_, same) >=
           std::ranges::count_if(found_, same, &FoundPartition::name);
  }

  void Place(const FoundPartition& partition) {
    if (locations_ != nullptr ? locations_->IsInUse(partition.directory)
                              : std::ranges::count(names_, partition.name) > 0) {
      ++plan_.already_known;
      return;
    }
    const auto withhold = [&](std::string why) {
      plan_.withheld.push_back({partition.directory, std::move(why)});
    };
    const Values values = ValuesOf(partition);
    const Values identity = Identity(values);
    for (const FoundPartition* other : found_) {
      if (other == &partition || Identity(ValuesOf(*other)) != identity) continue;
      return withhold(
          fmt::format("it is the same partition as {}; move the files into one", other->directory));
    }
    const auto same = std::ranges::find_if(names_, [&](std::string_view name) {
      return name == partition.name || Identity(ValuesOf(name)) == identity;
    });
    if (same != names_.end() && locations_ != nullptr && locations_->IsGone(*same)) {
      withhold(
          fmt::format("it is the same partition as {}, whose directory {} is gone; point that "
                      "here with ALTER TABLE ... PARTITION ... SET LOCATION",
                      *same, locations_->UrlOf(*same)));
    } else if (same != names_.end() || KnownButForBlanks(partition.name)) {
      ++plan_.already_known;
    } else if (std::string problem = ProblemWith(partition, values); !problem.empty()) {
      withhold(std::move(problem));
    } else {
      Add(partition, identity);
    }
  }

  std::string ProblemWith(const FoundPartition& partition, const Values& values) const {
    if (!utf8::is_valid(partition.directory)) return "its name is not UTF-8";
    for (size_t i = 0; i < values.size(); ++i) {
      const PartitionColumn& column = columns_[i];
      const std::string& value = values[i];
      if (value.find('\0') != std::string::npos) return column.name + " holds a NUL character";
      if (CharacterCount(value) > catalog_.longest_value) {
        return fmt::format("{} is longer than {} characters", column.name, catalog_.longest_value);
      }
      if (!CanonicalValue(column.type, value)) {
        return fmt::format("{} is of type {}, and {} is not", column.name, column.type, value);
      }
    }
    const auto inside =
        locations_ == nullptr ? std::nullopt : locations_->PartitionInside(partition.directory);
    return inside ? fmt::format("{} is stored inside it, and its rows would count twice", *inside)
                  : "";
  }

  void Add(const FoundPartition& partition, const Values& identity) {
    PartitionKey key;
    for (size_t i = 0; i < identity.size(); ++i) {
      key.push_back({columns_[i].name,
                     locations_ == nullptr
                         ? identity[i]
                         : StoredValue(columns_[i].type, identity[i], catalog_.before_hive_3)});
    }
    const std::string name = PartitionName(key);
    plan_.add.push_back(name == partition.name ? &partition
                                               : &plan_.renamed.emplace_back(FoundPartition{
                                                     plan_.text.Keep(name), partition.directory}));
    Warn(partition, name);
  }

  void Warn(const FoundPartition& partition, const std::string& stored_name) {
    // Hadoop takes these for a URL's scheme, a glob or a variable.
    if (const size_t raw = partition.directory.find_first_of(":*?[{\\");
        raw != std::string_view::npos) {
      plan_.warnings.push_back(
          {partition.directory,
           fmt::format("a raw '{}' in a path can fail queries on the table; rename it to {}",
                       partition.directory[raw], partition.name)});
    }
    if (ValuesOf(partition) != ValuesOf(partition.name)) {
      plan_.warnings.push_back(
          {partition.directory,
           fmt::format("its escapes are UTF-8, so it is added as {}; Spark's RECOVER PARTITIONS "
                       "would add it again as {}",
                       stored_name, partition.name)});
    }
    if (found_.size() + names_.size() == 1 ||
        std::ranges::all_of(columns_, IsWholeType, &PartitionColumn::type)) {
      return;
    }
    std::vector<std::string_view> others = names_;
    for (const FoundPartition* other : found_) others.push_back(other->name);
    const auto alike = std::ranges::find_if(others, [&](std::string_view other) {
      return WithoutTrailingBlanks(other) != WithoutTrailingBlanks(partition.name) &&
             Likeness(other) == Likeness(partition.name);
    });
    if (alike != others.end()) WarnOfSameness(partition, *alike);
  }

  void WarnOfSameness(const FoundPartition& partition, std::string_view other) {
    plan_.warnings.push_back(
        {partition.directory,
         fmt::format("on a typed column it may be the same as {}; give the types with --columns",
                     other)});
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
  }

  /// A partition is gone only if the listing covered the place where the metastore has it.
  void KeepThoseElsewhere() {
    std::erase_if(plan_.missing, [&](std::string_view name) {
      if (locations_->IsGone(name)) return false;
      if (std::string url = locations_->UrlOf(name); !url.empty()) {
        plan_.elsewhere.push_back({name, std::move(url)});
      }
      return true;
    });
  }

  /// A column of unknown type may have stored p=1.555 as p=1.56, which is then not missing.
  void KeepWhatMayBeRounded() {
    if (plan_.missing.empty() || plan_.add.empty()) return;
    std::vector<PossibleType> types(columns_.size());
    for (const std::string_view name : known_.names) {
      const Values values = ValuesOf(name);
      for (size_t i = 0; i < types.size(); ++i) types[i].Observe(values[i]);
    }
    const auto read = [&](std::string_view name) {
      Values values = ValuesOf(name);
      for (size_t i = 0; i < types.size(); ++i) {
        if (!IsWholeType(columns_[i].type)) values[i] = types[i].Read(values[i]);
      }
      return Likeness(values);
    };
    std::map<std::string, std::string_view> missing;
    for (const std::string_view name : plan_.missing) missing.emplace(read(name), name);
    std::set<std::string> matched;
    for (const FoundPartition* partition : plan_.add) {
      const auto same = missing.find(read(partition->name));
      if (same == missing.end()) continue;
      matched.insert(same->first);
      WarnOfSameness(*partition, same->second);
    }
    std::erase_if(plan_.missing,
                  [&](std::string_view name) { return matched.contains(read(name)); });
  }

  const Discovery& discovery_;
  const PartitionColumns& columns_;
  const KnownPartitions& known_;
  const Catalog& catalog_;
  const StoredLocations* locations_;
  Plan plan_;
  /// The group of alike names that is being placed.
  std::vector<const FoundPartition*> found_;
  std::vector<std::string_view> names_;
};

}  // namespace

void Plan::WithholdAdds(std::vector<Remark> remarks) {
  std::ranges::sort(remarks, {}, &Remark::subject);
  const auto named = [&](std::string_view directory) {
    return std::ranges::binary_search(remarks, directory, {}, &Remark::subject);
  };
  std::erase_if(add, [&](const FoundPartition* partition) { return named(partition->directory); });
  std::erase_if(warnings, [&](const Remark& warning) { return named(warning.subject); });
  AddSorted(std::move(remarks), withheld);
}

void Plan::WithholdDrops(std::vector<Remark> remarks) {
  std::ranges::sort(remarks, {}, &Remark::subject);
  std::erase_if(missing, [&](std::string_view name) {
    return std::ranges::binary_search(remarks, name, {}, &Remark::subject);
  });
  AddSorted(std::move(remarks), withheld);
}

Plan MakePlan(const Discovery& discovery, const KnownPartitions& known, const Catalog& catalog) {
  return Planner(discovery, known, catalog).Make();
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

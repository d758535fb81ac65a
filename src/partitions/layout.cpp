#include "src/partitions/layout.h"

#include "parsers/error.h"
#include "src/partitions/typed_value.h"

namespace tezlens {

PartitionLayout::PartitionLayout(PartitionColumns columns, PartitionKey filter)
    : columns_(std::move(columns)), filter_(std::move(filter)) {
  for (size_t i = 0; i < filter_.size(); ++i) {
    if (i < columns_.size() && filter_[i].column == columns_[i].name) continue;
    throw Error("cannot use --filter " + PartitionName(filter_),
                "the partition columns are " + ColumnsText(columns_),
                "give values for the first of them, in that order", kExitUsage);
  }
}

bool PartitionLayout::Passes(size_t depth, const std::string& value) const {
  if (depth >= filter_.size() || value == filter_[depth].value) return true;
  const std::optional<std::string> canonical = CanonicalValue(columns_[depth].type, value);
  return canonical && canonical == CanonicalValue(columns_[depth].type, filter_[depth].value);
}

bool PartitionLayout::PassesFilter(const PartitionKey& key) const {
  for (size_t depth = 0; depth < key.size(); ++depth) {
    if (!Passes(depth, key[depth].value)) return false;
  }
  return true;
}

Place PartitionLayout::Classify(std::string_view path) const {
  size_t start = 0;
  for (size_t depth = 0; depth < columns_.size(); ++depth) {
    const bool within_filter = depth >= filter_.size();
    const size_t slash = path.find('/', start);
    if (slash == std::string_view::npos) {
      const bool kept = within_filter || start == path.size();
      return {kept ? Place::kAbove : Place::kFiltered, path.substr(0, start), depth};
    }
    const std::string_view segment = path.substr(start, slash - start);
    start = slash + 1;
    const std::optional<KeyPart> part = ParseKeyPart(segment);
    const bool named = part && part->column == columns_[depth].name && !segment.starts_with('.');
    if (named && !part->value.empty() && Passes(depth, part->value)) continue;

    const SkipReason reason = named                   ? SkipReason::kEmptyValue
                              : IsHiddenPath(segment) ? SkipReason::kHidden
                              : part                  ? SkipReason::kWrongColumn
                                                      : SkipReason::kNoKey;
    return {within_filter ? Place::kSkipped : Place::kFiltered, path.substr(0, start), depth,
            reason};
  }
  return {Place::kPartition, path.substr(0, start), columns_.size()};
}

bool IsHiddenPath(std::string_view path) {
  return path.starts_with('.') || path.starts_with('_') ||
         path.find("/.") != std::string_view::npos || path.find("/_") != std::string_view::npos;
}

}  // namespace tezlens

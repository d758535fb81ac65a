#include "parsers/event/settings.h"

#include <algorithm>
#include <bit>

#include "parsers/byte_finder.h"
#include "parsers/hash.h"
#include "parsers/secrets/names.h"
#include "parsers/secrets/secrets.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr uint64_t kUsualListSize = 32;
constexpr size_t kLongestKey = 1000;
/// Longer values are serialised plans and lists of paths.
constexpr size_t kLongestValue = 16 << 10;

/// True for a value that hardly comes twice, as it holds a UUID.
bool IsOfOneRun(std::string_view value) {
  if (value.size() < 36) return false;
  ByteFinder dashes(value, '-');
  for (size_t at = 0; (at = dashes.Next()) != kNpos && at + 15 < value.size();) {
    if (value[at + 5] == '-' && value[at + 10] == '-' && value[at + 15] == '-') return true;
  }
  return false;
}

/// These repeat the query or its literals, encoded or cut, where no rule would find a credential in
/// them. A key that is a path holds the plan that Hive would otherwise have written there.
bool QuotesQuery(std::string_view key) {
  const auto starts = [&](std::string_view start) {
    return SameName(key.substr(0, start.size()), start);
  };
  return SameName(key, "hive.query.string") || SameName(key, "mapreduce.workflow.name") ||
         SameName(key, "mapreduce.job.name") || SameName(key, "mapred.job.name") ||
         SameName(key, "sarg.pushdown") || starts("hive.io.filter.") ||
         starts("parquet.private.read.filter.") ||
         (key.ends_with('l') && key.ends_with(".xml") && Contains(key, "/"));
}

/// Its key says what a value is, but a credential may also stand inside any other.
std::string SafeValue(std::string_view key, std::string_view value) {
  if (IsSecretSetting(key, value)) return std::string(kRedacted);
  return WithoutSecrets(value.substr(0, 2 * kLongestValue)).substr(0, kLongestValue);
}

struct Settings {
  std::shared_ptr<const PairList> list;
  std::string id = std::to_string(list->id);
};

Settings Sorted(std::span<const SettingText> settings) {
  PairList::Pairs pairs;
  pairs.reserve(settings.size());
  for (const auto& [key, value] : settings)
    pairs.emplace_back(WithoutSecrets(key.substr(0, kLongestKey)), SafeValue(key, value));
  const auto key = &PairList::Pairs::value_type::first;
  std::ranges::stable_sort(pairs, {}, key);
  pairs.erase(std::ranges::unique(pairs, {}, key).begin(), pairs.end());
  return {std::make_shared<PairList>(PairList::kSettings, std::move(pairs))};
}

}  // namespace

void PackSettings(std::span<const SettingText> settings, FieldWriter& fields, PairLists& lists) {
  thread_local ListCache<Settings> cache;
  std::string ids;
  struct Part {
    std::vector<SettingText> settings;
    uint64_t hash = 0;
  };
  const auto add = [&](Part& part) {
    if (part.settings.empty()) return;
    const auto& list = cache.Of(std::exchange(part.hash, 0), [&] { return Sorted(part.settings); });
    lists.Add(list.list);
    ids += ids.empty() ? '[' : ',';
    ids += list.id;
    part.settings.clear();
  };
  Part usual;
  Part of_one_run;
  for (const auto& [key, value] : settings) {
    if (QuotesQuery(key)) continue;
    const uint64_t of_key = HashOf(key);
    Part& part = IsOfOneRun(value) ? of_one_run : usual;
    part.settings.emplace_back(key, value);
    part.hash = (std::rotl(part.hash, 29) + of_key) * 0x9E3779B97F4A7C15 + HashOf(value);
    if (settings.size() > kUsualListSize && of_key % kUsualListSize == 0) add(usual);
  }
  add(usual);
  add(of_one_run);
  if (!ids.empty()) fields.SetVerbatim(Field::kSettings, ids + ']');
}

}  // namespace tezlens

#include "parsers/event/settings.h"

#include <xxhash.h>

#include <algorithm>

#include "parsers/byte_finder.h"
#include "parsers/secrets/names.h"
#include "parsers/secrets/secrets.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr uint64_t kUsualListSize = 32;
constexpr size_t kLongestKey = 1000;
/// Longer values are serialised plans and lists of paths.
constexpr size_t kLongestValue = 16 << 10;

uint64_t HashOf(std::string_view text, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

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
  return key == "hive.query.string" || key == "mapreduce.workflow.name" ||
         key == "mapreduce.job.name" || key == "mapred.job.name" || key == "sarg.pushdown" ||
         key.starts_with("hive.io.filter.") || key.starts_with("parquet.private.read.filter.") ||
         (key.ends_with(".xml") && Contains(key, "/"));
}

/// Its key says what a value is, but a credential may also stand inside any other.
std::string SafeValue(std::string_view key, std::string_view value) {
  if (IsSecretSetting(key, value)) return std::string(kRedacted);
  return WithoutSecrets(value.substr(0, 2 * kLongestValue)).substr(0, kLongestValue);
}

struct Settings {
  std::shared_ptr<const PairList> list;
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
  const auto add = [&](std::vector<SettingText>& part) {
    if (part.empty()) return;
    uint64_t hash = 0;
    for (const auto& [key, value] : part) hash = HashOf(value, HashOf(key, hash));
    const auto& list = cache.Of(hash, [&] { return Sorted(part); }).list;
    lists.Add(list);
    ids.append(ids.empty() ? "[" : ",").append(std::to_string(list->id));
    part.clear();
  };
  std::vector<SettingText> part;
  std::vector<SettingText> of_one_run;
  for (const SettingText& setting : settings) {
    if (QuotesQuery(setting.first)) continue;
    (IsOfOneRun(setting.second) ? of_one_run : part).push_back(setting);
    if (settings.size() > kUsualListSize && HashOf(setting.first) % kUsualListSize == 0) add(part);
  }
  add(part);
  add(of_one_run);
  if (!ids.empty()) fields.SetVerbatim(Field::kSettings, ids + ']');
}

}  // namespace tezlens

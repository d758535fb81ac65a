#include "rules/advice/change.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <vector>

#include "rules/facts.h"
#include "rules/model/settings.h"
#include "rules/number.h"
#include "rules/spelling.h"

namespace tezlens {
namespace {

constexpr std::string_view kOldReducersKey = "mapred.reduce.tasks";

enum class ValueType {
  kBytes,
  kPositiveBytes,
  kMegabytes,
  kCount,
  kPositiveCount,
  kFactor,
  kFraction,
  kFlag,
  kOptions
};

struct Modelled {
  std::string_view key;
  ValueType kind;
  std::string_view alias;
};

constexpr std::array<Modelled, 27> kModelled = {{
    {kWavesKey, ValueType::kFactor},
    {kMinSizeKey, ValueType::kBytes},
    {kMaxSizeKey, ValueType::kBytes},
    {kSplitCountKey, ValueType::kCount},
    {kByLengthKey, ValueType::kFlag},
    {kByCountKey, ValueType::kFlag},
    {kNodeLocalOnlyKey, ValueType::kFlag},
    {kRackReductionKey, ValueType::kFactor},
    {kContainerSizeKey, ValueType::kMegabytes},
    {kMapMemoryKey, ValueType::kMegabytes},
    {kSplitMinSizeKey, ValueType::kBytes, "mapred.min.split.size"},
    {kBlockSizeKey, ValueType::kPositiveBytes, "dfs.block.size"},
    {kS3BlockSizeKey, ValueType::kPositiveBytes},
    {kReducersKey, ValueType::kCount, kOldReducersKey},
    {kBytesPerReducerKey, ValueType::kPositiveBytes},
    {kMaxReducersKey, ValueType::kPositiveCount},
    {kAutoReduceKey, ValueType::kFlag},
    {kMinFactorKey, ValueType::kFactor},
    {kMaxFactorKey, ValueType::kFactor},
    {kContainerReuseKey, ValueType::kFlag},
    {kMinSourceFractionKey, ValueType::kFraction},
    {kMaxSourceFractionKey, ValueType::kFraction},
    {kJavaOptionsKey, ValueType::kOptions},
    {kSortBufferKey, ValueType::kPositiveCount},
    {kUnorderedBufferKey, ValueType::kPositiveCount},
    {kMapJoinKey, ValueType::kFlag},
    {kMapJoinSizeKey, ValueType::kBytes},
}};

ValueType KindOf(std::string_view key) {
  return std::ranges::find(kModelled, key, &Modelled::key)->kind;
}

template <typename T>
bool ReadNumber(const SettingValues& values, std::string_view key, T& value) {
  const auto found = values.find(key);
  const auto parsed = found == values.end() ? std::nullopt : AsNumber<T>(found->second);
  if (parsed) value = *parsed;
  return parsed.has_value();
}

std::string Lowered(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lowered;
}

/// A size in units of 2^`unit_bits` bytes. Suffixes are binary, as Hadoop's are.
std::optional<int64_t> ParseSize(std::string_view text, int unit_bits) {
  if (const auto plain = AsNumber<int64_t>(text)) return plain;
  double number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number, std::chars_format::fixed);
  std::string_view suffix(parsed.ptr, end - parsed.ptr);
  if (suffix.starts_with(' ')) suffix.remove_prefix(1);
  if (parsed.ec != std::errc() || suffix.empty()) return std::nullopt;
  const size_t power = std::string_view("bkmgtp").find(suffix[0]);
  const std::string_view rest = suffix.substr(1);
  const bool is_unit = rest.empty() || (power > 0 && (rest == "b" || rest == "ib"));
  if (power == std::string_view::npos || !is_unit) return std::nullopt;
  const double size = std::ldexp(number, static_cast<int>(power) * 10 - unit_bits);
  if (!(size >= 0 && size < 0x1p63)) return std::nullopt;
  return static_cast<int64_t>(size);
}

/// True if the text stays one value inside a SET statement, and Hive substitutes nothing in it.
bool IsPlainText(std::string_view text) {
  return text.find("--") == std::string_view::npos && std::ranges::all_of(text, [](char c) {
           return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                  std::string_view(" -+=:.,_/%@").find(c) != std::string_view::npos;
         });
}

/// Hive's whitelist has the old name of the reducer count, and not the new one.
std::string_view NameToSet(std::string_view key) {
  return key == kReducersKey ? kOldReducersKey : key;
}

}  // namespace

void SettingValues::Presume(std::string_view key, std::string value) {
  Set(key, std::move(value));
  presumed_.emplace(key);
}

SettingValues& SettingValues::Set(std::string_view key, std::string value) {
  presumed_.erase(std::string(key));
  insert_or_assign(std::string(key), std::move(value));
  return *this;
}

SettingValues& SettingValues::Set(std::string_view key, int64_t value) {
  return Set(key, std::to_string(value));
}

bool SettingValues::Read(std::string_view key, int64_t& value) const {
  return ReadNumber(*this, key, value);
}

bool SettingValues::Read(std::string_view key, float& value) const {
  return ReadNumber(*this, key, value);
}

bool SettingValues::Read(std::string_view key, bool& value) const {
  const auto found = find(key);
  if (found != end()) value = found->second == "true";
  return found != end();
}

std::string SettingValues::Statements(std::string_view separator) const {
  std::string text;
  for (const auto& [key, value] : *this) {
    text += fmt::format("{}SET {}={};", text.empty() ? "" : separator, NameToSet(key), value);
  }
  return text;
}

SettingValues SettingValues::AsStatementsNameThem() const {
  SettingValues named;
  for (const auto& [key, value] : *this) {
    named.Set(NameToSet(key), value);
    if (Presumed(key)) named.presumed_.emplace(NameToSet(key));
  }
  return named;
}

std::set<std::string_view> SettingValues::NotWhitelisted() const {
  std::set<std::string_view> keys;
  for (const auto& [key, value] : *this) {
    if (key.starts_with("tez.grouping.")) keys.insert("tez.grouping.*");
    if (key.starts_with("tez.shuffle-vertex-manager.")) keys.insert("tez.shuffle-vertex-manager.*");
    if (key == kBlockSizeKey || key == kS3BlockSizeKey) keys.insert(key);
  }
  return keys;
}

bool SettingValues::NeedNewSession() const {
  return contains(kContainerReuseKey) || contains(kMinSourceFractionKey) ||
         contains(kMaxSourceFractionKey);
}

SettingValues KnownSettings(const Dag& dag, const SettingValues& given) {
  SettingValues known = given;
  for (const StatedSetting& stated : dag.stated_settings) {
    const std::string_view key = ModelledKey(stated.key);
    const auto value = key.empty() ? std::nullopt : PlainValue(key, stated.value);
    if (!value) continue;
    if (stated.of_dag) {
      known.Set(key, *value);
    } else if (!known.contains(key)) {
      known.Presume(key, *value);
    }
  }
  return known;
}

SettingValues KnownSettings(const Vertex& vertex, const SettingValues& known) {
  SettingValues values = known;
  for (const Setting& setting : vertex.settings) {
    int64_t given = 0;
    if (setting.basis == Setting::kLogged && !ModelledKey(setting.key).empty()) {
      if (auto plain = PlainValue(setting.key, setting.value)) values.Set(setting.key, *plain);
    } else if (setting.basis == Setting::kBounded && values.Read(setting.key, given) &&
               (given < setting.low.value_or(given) || given > setting.high.value_or(given))) {
      // The query must have overridden the file's value.
      values.erase(std::string(setting.key));
    }
  }
  return values;
}

std::string_view ModelledKey(std::string_view key) {
  for (const Modelled& setting : kModelled) {
    if (key == setting.key || (!key.empty() && key == setting.alias)) return setting.key;
  }
  return {};
}

std::vector<std::string> ModelledKeys() {
  std::vector<std::string> keys;
  keys.reserve(kModelled.size());
  for (const Modelled& setting : kModelled) keys.emplace_back(setting.key);
  return keys;
}

std::string_view NearestKey(std::string_view key) {
  const std::string given = Lowered(key);
  std::string_view nearest;
  size_t least = std::max<size_t>(given.size() / 4, 1) + 1;
  for (const Modelled& setting : kModelled) {
    // People leave out the front of a key, as in "waves" or "min-size".
    const size_t front = setting.key.size() - std::min(setting.key.size(), given.size());
    const size_t distance =
        std::min(EditDistance(given, setting.key), EditDistance(given, setting.key.substr(front)));
    if (distance < least) {
      least = distance;
      nearest = setting.key;
    }
  }
  return nearest;
}

std::optional<std::string> PlainValue(std::string_view key, std::string_view text) {
  const std::string lowered = Lowered(text);
  const ValueType kind = KindOf(key);
  if (kind == ValueType::kFlag) {
    return lowered == "true" || lowered == "false" ? std::optional(lowered) : std::nullopt;
  }
  if (kind == ValueType::kOptions)
    return IsPlainText(text) ? std::optional(std::string(text)) : std::nullopt;
  if (kind == ValueType::kFactor || kind == ValueType::kFraction) {
    const auto factor = AsNumber<float>(lowered.substr(0, lowered.size() - lowered.ends_with('f')));
    if (!factor || !std::isfinite(*factor) || *factor < 0) return std::nullopt;
    if (kind == ValueType::kFraction && *factor > 1) return std::nullopt;
    return fmt::format("{}", *factor);
  }
  const bool is_bytes = kind == ValueType::kBytes || kind == ValueType::kPositiveBytes;
  const auto number = is_bytes                        ? ParseSize(lowered, 0)
                      : kind == ValueType::kMegabytes ? ParseSize(lowered, 20)
                                                      : AsNumber<int64_t>(lowered);
  const int64_t least =
      kind == ValueType::kPositiveBytes || kind == ValueType::kPositiveCount ? 1 : -1;
  if (!number || *number < least || (!is_bytes && *number > INT32_MAX)) return std::nullopt;
  return std::to_string(*number);
}

std::string_view ExpectedValue(std::string_view key) {
  switch (KindOf(key)) {
    case ValueType::kBytes:
    case ValueType::kPositiveBytes:
      return "a size, such as 268435456, 256MB or 1g";
    case ValueType::kMegabytes:
      return "megabytes, such as 4096 or 4g";
    case ValueType::kCount:
      return "a whole number up to 2147483647, or -1 for unset";
    case ValueType::kPositiveCount:
      return "a whole number from 1 to 2147483647";
    case ValueType::kFactor:
      return "a number that is not negative, such as 1.7";
    case ValueType::kFraction:
      return "a number from 0 to 1";
    case ValueType::kOptions:
      return "JVM options without quotes or variables, such as -Xmx3200m";
    case ValueType::kFlag:
      break;
  }
  return "true or false";
}

}  // namespace tezlens

#include "rules/diff/settings.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace tezlens {
namespace {

using Value = std::optional<std::string>;

/// Hive and Hadoop keep their working state among the settings. Some of it is written by a
/// session's first query, so that it tells the first from the second.
constexpr std::string_view kWorkingState[] = {"_",
                                              "columns",
                                              "hive.doing.acid",
                                              "hive.io.file.read",
                                              "hive.io.filter.",
                                              "hive.rpc.query.plan",
                                              "hive.txn.tables.valid.",
                                              "hive.txn.valid.",
                                              "mapreduce.input.fileinputformat.input.dir.recursive",
                                              "mapreduce.workflow.",
                                              "rpc.engine.",
                                              "schema.evolution."};

/// Hadoop adds a setting's former name once something has asked for it. The present name is there
/// either way.
constexpr std::string_view kFormerNames[] = {"mapred.",
                                             "yarn.resourcemanager.system-metrics-publisher."};

/// The AM reads these when its session opens, and ignores a later SET.
constexpr std::string_view kFixedBySession[] = {"hive.prewarm.", "tez.am.", "tez.session.",
                                                "tez.task."};

template <size_t N>
bool StartsWithAny(std::string_view key, const std::string_view (&prefixes)[N]) {
  return std::ranges::any_of(prefixes, [&](std::string_view p) { return key.starts_with(p); });
}

/// Its last word says that the value names a run or a place.
bool IsLabel(const std::string& key) {
  static const RE2 kLabel(
      R"((?:[._-](?:ids?|tags?|port|address|host|hostname|submithost\w+|timestamps?)|[a-z]Id|)"
      R"(\.(?:query|dag|job)\.name)$)",
      RE2::Latin1);
  return RE2::PartialMatch(key, kLabel);
}

/// A path, a URL, a host with its port, or a variable that stands for one.
bool IsPlace(const std::string& value) {
  static const RE2 kPlace(R"((?:/|\$\{|[a-z][\w+.:-]*:/)\S*|[\w.-]*[A-Za-z.][\w.-]*:\d+(?:,\S+)?)",
                          RE2::Latin1);
  return RE2::FullMatch(value, kPlace);
}

/// `value` with a mark for each UUID, id of YARN's or Tez's, and date in it.
std::string WithoutIds(std::string value) {
  static const RE2 kId(
      R"((?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{13}(?:_\d+)+|_20\d{12}_|)"
      R"(20\d\d-\d\d-\d\d(?:[T_ ]\d\d[\d:_.-]*)?|)"
      R"(\b20[1-4]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\b)",
      RE2::Latin1);
  RE2::GlobalReplace(&value, kId, "\x01");
  return value;
}

/// True for a value that is an id or a place and nothing else, or for none.
bool SaysNothing(const Value& value) {
  return !value || value->empty() || IsPlace(*value) ||
         (value->find(' ') == std::string::npos && WithoutIds(*value) != *value &&
          !value->starts_with('-'));
}

bool IsNoise(const std::string& key, const Value& before, const Value& after) {
  // Hive stores each vertex's plan under the path that it would have had.
  if (StartsWithAny(key, kWorkingState) || IsPlace(key) || WithoutIds(key) != key) return true;
  if ((!before || !after) && StartsWithAny(key, kFormerNames)) return true;
  const auto is_flag = [](const Value& value) { return value == "true" || value == "false"; };
  if (is_flag(before) || is_flag(after)) return false;
  return IsLabel(key) || (SaysNothing(before) && SaysNothing(after)) ||
         (before && after && WithoutIds(*before) == WithoutIds(*after));
}

/// The value in the whole configuration, leaving aside the AM's line about its scheduler: that
/// comes first, and states defaults too.
bool IsSetIn(const Configuration& configuration, std::string_view key) {
  if (!configuration.whole || configuration.parts.empty()) return false;
  const std::string whole_at = configuration.parts.back().at.Cite();
  return std::ranges::any_of(configuration.parts, [&](const Configuration::Part& part) {
    return Configuration{{part}}[key] && part.at.Cite() == whole_at;
  });
}

std::set<std::string> KeysOf(const Configuration& a, const Configuration& b) {
  std::set<std::string> keys;
  for (const Configuration* configuration : {&a, &b}) {
    for (const Configuration::Part& part : configuration->parts) {
      if (!part.settings) continue;
      for (const auto& setting : *part.settings) keys.insert(setting.first);
    }
  }
  return keys;
}

void AddSessionChanges(const Dag& before, const Dag& after, SettingChanges& result) {
  const Configuration& a = before.session_settings;
  const Configuration& b = after.session_settings;
  for (const std::string& key : KeysOf(a, b)) {
    const Value first = a[key];
    const Value second = b[key];
    if (first == second || IsNoise(key, first, second)) continue;
    if ((!first && !(a.whole && IsSetIn(b, key))) || (!second && !(b.whole && IsSetIn(a, key))))
      continue;
    // What the queries ran with counts, and not what their sessions began with.
    if (result.queries_compared() && !StartsWithAny(key, kFixedBySession) &&
        (before.query_settings[key] || after.query_settings[key]))
      continue;
    result.changes.push_back({key, first, second, SettingChange::kSession});
  }
}

/// A query's settings may lack what Tez adds from tez-site.xml, which its session's have.
Value InForce(const Dag& dag, std::string_view key) {
  const Value own = dag.query_settings[key];
  return own ? own : Value(dag.session_settings[key]);
}

void AddQueryChanges(const Dag& before, const Dag& after, SettingChanges& result) {
  for (const std::string& key : KeysOf(before.query_settings, after.query_settings)) {
    const Value first = InForce(before, key);
    const Value second = InForce(after, key);
    if (first == second || IsNoise(key, first, second)) continue;
    const bool sessions_known = result.sessions == SettingChanges::kWhole ||
                                (before.session_settings[key] && after.session_settings[key]);
    if (!StartsWithAny(key, kFixedBySession) || !sessions_known) {
      result.changes.push_back({key, first, second, SettingChange::kQuery});
    } else if (std::ranges::count(result.changes, key, &SettingChange::key) == 0) {
      result.changes.push_back({key, first, second, SettingChange::kIgnored});
    }
  }
}

}  // namespace

SettingChanges CompareSettings(const Dag& before, const Dag& after) {
  SettingChanges result{.query_logged_before = before.query_settings.whole,
                        .query_logged_after = after.query_settings.whole};
  const Configuration& a = before.session_settings;
  const Configuration& b = after.session_settings;
  if (!a.parts.empty() && !b.parts.empty())
    result.sessions = a.whole && b.whole ? SettingChanges::kWhole : SettingChanges::kSchedulerOnly;
  AddSessionChanges(before, after, result);
  if (result.queries_compared()) AddQueryChanges(before, after, result);
  std::ranges::stable_sort(result.changes, {}, &SettingChange::scope);
  return result;
}

}  // namespace tezlens

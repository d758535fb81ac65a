#include "src/fetch/layouts.h"

#include <date/date.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <initializer_list>
#include <span>
#include <vector>

#include "parsers/text.h"

namespace tezlens {
namespace {

/// One name of a path.
struct PathStep {
  std::string_view above;  ///< All before the name.
  std::string_view name;
  bool folder = false;

  std::string_view through() const {
    return {above.data(), above.size() + name.size() + (folder ? 1 : 0)};
  }
  std::string Past() const { return folder ? PastFolder(through()) : std::string(through()); }
  /// Shortly before the sibling `later`, or else past this one.
  std::string Before(std::string_view later) const {
    later.remove_suffix(1);
    return std::max(Past(), std::string(above).append(later));
  }
};

std::vector<PathStep> StepsOf(std::string_view path) {
  std::vector<PathStep> steps;
  for (size_t at = 0; at < path.size();) {
    const size_t end = std::min(path.find('/', at), path.size());
    steps.push_back({path.substr(0, at), path.substr(at, end - at), end < path.size()});
    at = end + 1;
  }
  return steps;
}

/// The id that a name starts with. A cluster's number is the time at which it started.
std::optional<TezId> IdOfName(std::string_view name) {
  constexpr int64_t kEarliestCluster = 1'000'000'000'000;
  for (const std::string_view lead : {"history.txt.", "syslog_"}) {
    if (name.starts_with(lead)) name.remove_prefix(lead.size());
  }
  const std::optional<TezId> id = TezId::Parse(name);
  return id && id->cluster >= kEarliestCluster ? id : std::nullopt;
}

bool IsEmrCluster(const PathStep& step) {
  static const RE2 kCluster("j-[A-Z0-9]+");
  return step.folder && step.name.starts_with("j-") && RE2::FullMatch(step.name, kCluster);
}

std::optional<int64_t> DayIn(std::string_view name, const RE2& pattern) {
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  if (!RE2::FullMatch(name, pattern, &year, &month, &day)) return std::nullopt;
  const date::year_month_day parsed{date::year(year), date::month(month), date::day(day)};
  if (!parsed.ok()) return std::nullopt;
  return date::sys_days(parsed).time_since_epoch().count() * kDayMs;
}

std::optional<int64_t> DayOfFolder(std::string_view name) {
  static const RE2 kDate(R"(date=(\d{4})-(\d\d)-(\d\d))");
  return name.starts_with("date=") ? DayIn(name, kDate) : std::nullopt;
}

std::string UnwantedById(const PathStep& step, const Wanted& wanted) {
  const std::optional<TezId> id = IdOfName(step.name);
  if (!id) return "";
  const TezId& own = wanted.application;
  if (!own.has_application()) {
    const bool later = id->cluster >= wanted.until.value_or(INT64_MAX);
    return later || wanted.left_out.contains(id->ApplicationId()) ? step.Past() : "";
  }
  if (id->SameApplication(own)) return "";
  for (const std::string_view kind : {"application_", "appattempt_", "dag_"}) {
    if (!step.name.starts_with(kind)) continue;
    const std::string stem = fmt::format("{}{}_{:04}", kind, own.cluster, own.application);
    // Number 10000 sorts among the names of number 1000.
    if (step.name.starts_with(stem)) break;
    // A colon sorts just after the digits.
    return step.name < stem ? step.Before(stem) : fmt::format("{}{}:", step.above, kind);
  }
  return step.Past();
}

/// Hadoop 3.3 spreads a user's applications over folders, by the last digits of their numbers.
std::string UnwantedBucket(const PathStep& step, const TezId& own) {
  if (!own.has_application() || step.name.size() != 4 || !std::ranges::all_of(step.name, IsDigit))
    return "";
  const std::string bucket = fmt::format("{:04}", own.application % 10000);
  if (step.name == bucket) return "";
  return step.name < bucket ? step.Before(bucket) : std::string(step.above) + ":";
}

/// A history file lies in the folder of the day on which it was opened, so a day is added at each
/// end. A session's own file may be much older than its DAGs.
std::string UnwantedDay(const PathStep& step, std::string_view table, const Wanted& wanted) {
  const bool of_session = table == "app_data" || table == "dag_meta";
  if (!of_session && table != "dag_data" && table != "query_data") return "";
  const std::optional<int64_t> day = DayOfFolder(step.name);
  if (!day) return "";
  const bool early = !of_session && *day + 2 * kDayMs <= wanted.since.value_or(INT64_MIN);
  return early || *day - kDayMs >= wanted.until.value_or(INT64_MAX) ? step.Past() : "";
}

/// `names` are sorted.
std::string UnlessOneOf(const PathStep& step, std::initializer_list<std::string_view> names) {
  const auto* const next = std::ranges::lower_bound(names, step.name);
  if (next != names.end() && *next == step.name) return "";
  // Keys sort with their slashes, so "hive-x/" comes before "hive/".
  if (std::ranges::any_of(names,
                          [&](std::string_view name) { return step.name.starts_with(name); }))
    return step.Past();
  return next == names.end() ? PastFolder(step.above) : step.Before(*next);
}

/// `below` are the steps from the cluster's folder down to the one that is judged.
std::string UnwantedOnEmr(std::span<const PathStep> below, const Wanted& wanted) {
  const PathStep& step = below.back();
  if (below.size() == 1) {
    // No id selects a step, and its console output tells less than the logs do.
    if (step.name == "steps") return wanted.application.has_application() ? step.Past() : "";
    return step.name == "hadoop-mapreduce" ? step.Past() : "";
  }
  if (below[0].name != "node") return "";
  if (below.size() == 3) return UnlessOneOf(step, {"applications", "hive"});
  return below.size() == 4 && below[2].name == "applications" ? UnlessOneOf(step, {"hive"}) : "";
}

}  // namespace

std::string PastFolder(std::string_view folder) { return std::string(folder) + "\xF4\x8F\xBF\xBF"; }

std::string UnwantedUpTo(std::string_view path, size_t start, const Wanted& wanted) {
  if (wanted.everything()) return "";
  const std::vector<PathStep> steps = StepsOf(path);
  const auto cluster = std::ranges::find_if(steps, IsEmrCluster);
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (step->above.size() < start) continue;
    std::string up_to = UnwantedById(*step, wanted);
    if (up_to.empty() && step->folder && step != steps.begin()) {
      const std::string_view parent = step[-1].name;
      up_to = parent.starts_with("bucket-") ? UnwantedBucket(*step, wanted.application)
                                            : UnwantedDay(*step, parent, wanted);
      if (up_to.empty() && step > cluster) up_to = UnwantedOnEmr({cluster + 1, step + 1}, wanted);
    }
    if (!up_to.empty()) return up_to;
  }
  return "";
}

PathFacts FactsOfPath(std::string_view path) {
  static const RE2 kRolled(R"(hive[\w-]*\.log\.(\d{4})-(\d\d)-(\d\d).*)");
  const std::vector<PathStep> steps = StepsOf(path);
  PathFacts facts;
  for (const PathStep& step : steps) {
    facts.name = step.name;
    if (facts.cluster_folder.empty() && IsEmrCluster(step)) facts.cluster_folder = step.through();
    if (!facts.cluster_folder.empty() && step.above == facts.cluster_folder)
      facts.on_node = step.name == "node";
    if (const std::optional<TezId> id = IdOfName(step.name)) {
      facts.id = *id;
      if (step.folder && step.name.starts_with("application_"))
        facts.application_folder = step.through();
    }
  }
  if (facts.name.starts_with("hive_") && steps.size() > 1) {
    facts.day_ms = DayOfFolder(steps.end()[-2].name);
    facts.hive_history = facts.day_ms.has_value();
  } else if (facts.name.starts_with("hive")) {
    facts.day_ms = DayIn(facts.name, kRolled);
  }
  return facts;
}

}  // namespace tezlens

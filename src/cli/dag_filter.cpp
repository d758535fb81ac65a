#include "src/cli/dag_filter.h"

#include <fmt/core.h>

#include <charconv>
#include <map>

#include "parsers/error.h"
#include "src/cli/logs.h"
#include "src/format/time.h"

namespace tezlens {
namespace {

std::optional<int64_t> Age(std::string_view text) {
  static const std::map<std::string_view, int64_t> kUnits = {
      {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}, {"w", 604'800'000}};
  uint32_t count = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), count);
  const auto unit = kUnits.find({rest, text.end()});
  if (error != std::errc() || unit == kUnits.end()) return std::nullopt;
  return count * unit->second;
}

}  // namespace

std::optional<int64_t> TimeOption(std::string_view option, const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (const std::optional<int64_t> age = Age(text)) return NowMs() - *age;
  if (const std::optional<int64_t> time = ParseIsoTime(text)) return time;
  throw Error(fmt::format("cannot understand {} '{}'", option, text), "it is no date, time or age",
              "write 2026-01-31, 2026-01-31T08:00, or an age such as 90m, 24h, 7d or 2w",
              kExitUsage);
}

std::vector<Option> DagFilter::Options(std::vector<Option> others) {
  others.insert(
      others.begin(),
      {IdOption(&selection_.id),
       {"--since", "TIME", "Only DAGs from then on: 2026-01-31, 2026-01-31T08:00 or 7d", &since_},
       {"--until", "TIME", "Only DAGs before then", &until_},
       {"--user", "NAME", "Only this user's DAGs", &selection_.user},
       {"--queue", "NAME", "Only DAGs in this YARN queue", &selection_.queue}});
  return others;
}

Selection DagFilter::Read() const {
  Selection selection = selection_;
  selection.since = TimeOption("--since", since_);
  selection.until = TimeOption("--until", until_);
  return selection;
}

}  // namespace tezlens

#include "rules/facts.h"

#include <algorithm>

namespace tezlens {
namespace {

template <typename Enum>
std::string_view Nth(Enum value, std::initializer_list<std::string_view> names) {
  return names.begin()[static_cast<size_t>(value)];
}

}  // namespace

std::string Position::Cite() const { return source ? *source + ":" + std::to_string(line) : ""; }

const Number& Grouping::Wanted() const {
  if (desired_splits) return desired_splits;
  if (unreached) return unreached;
  return closing_desired ? closing_desired : adjusted;
}

const Setting* Vertex::FindSetting(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

std::string_view Name(Route route) {
  return Nth(route, {"", "hive_grouping", "tez_grouping", "bucket_join", "ungrouped",
                     "client_splits", "reducer"});
}

std::string_view Name(Limit limit) {
  return Nth(limit, {"", "slots", "min_size", "max_size", "split_count", "input_splits", "plan",
                     "auto_reduce", "bucket_join", "input_format", "client_splits"});
}

std::string_view Name(Verdict verdict) {
  return Nth(verdict, {"incomplete", "consistent", "mismatch"});
}

std::string_view Name(Step::Result result) {
  return Nth(result, {"ok", "in_range", "assumed", "unknown", "mismatch"});
}

std::string_view Name(Setting::Basis basis) {
  return Nth(basis, {"logged", "bounded", "assumed", "unknown"});
}

std::string_view Name(Pruning::Time kind) { return Nth(kind, {"compile", "dynamic"}); }

std::string_view Name(PathSegment::Phase phase) {
  return Nth(phase,
             {"start", "splits", "container_wait", "launch", "run", "retry", "commit", "unknown"});
}

}  // namespace tezlens

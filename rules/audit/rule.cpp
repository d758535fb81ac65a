#include "rules/audit/rule.h"

#include <algorithm>
#include <stdexcept>

namespace tezlens {
namespace {

std::vector<Rule>& Registry() {
  static std::vector<Rule> rules;
  return rules;
}

}  // namespace

int64_t Coverage::unjudged() const {
  int64_t sum = 0;
  for (const auto& [what, vertices] : missing) sum += vertices;
  return sum;
}

double Rule::operator[](std::string_view threshold) const {
  for (const Threshold& declared : thresholds) {
    if (declared.name == threshold) return declared.value;
  }
  throw std::logic_error(std::string(id) + " declares no " + std::string(threshold));
}

const std::vector<Rule>& AuditRules() { return Registry(); }

RegisterRule::RegisterRule(Rule rule) {
  const auto place = std::ranges::lower_bound(Registry(), rule.id, {}, &Rule::id);
  Registry().insert(place, std::move(rule));
}

Evidence Logged(std::string name, const Number& number, Evidence::Unit unit) {
  return {std::move(name), number.value(), unit, Evidence::kLogged, number.at};
}

Evidence Recomputed(std::string name, int64_t value, Evidence::Unit unit, Position at) {
  return {std::move(name), value, unit, Evidence::kRecomputed, std::move(at)};
}

}  // namespace tezlens

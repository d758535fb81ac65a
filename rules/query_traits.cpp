#include "rules/query_traits.h"

#include <string>
#include <utility>
#include <vector>

#include "rules/shape.h"

namespace tezlens {
namespace {

/// As they stand in a query's shape, and as a user calls them.
constexpr std::pair<std::string_view, std::string_view> kTaskBoundClauses[] = {
    {"sort by ", "SORT BY"},
    {"cluster by ", "CLUSTER BY"},
    {"using ?", "a script"},
    {"rand (?", "rand with a seed"},
    {"tablesample (", "TABLESAMPLE"}};

constexpr std::string_view kOuterJoins[] = {"left ",       "right ",   "full ",   "anti ",
                                            "in (select ", "exists (", "except ", "minus "};

}  // namespace

QueryTraits::QueryTraits(std::string_view sql) : known(!sql.empty()) {
  const std::string shape = QueryShape(sql);
  std::vector<bool> is_window;  // For each open parenthesis.
  for (size_t at = 0; at < shape.size(); ++at) {
    if (shape[at] == ')' && !is_window.empty()) is_window.pop_back();
    if (at > 0 && shape[at - 1] != ' ' && shape[at - 1] != '(') continue;
    const std::string_view before = std::string_view(shape).substr(0, at);
    const std::string_view rest = std::string_view(shape).substr(at);
    if (rest.starts_with('(')) {
      const bool partitioned = rest.starts_with("(partition by ");
      is_window.push_back(partitioned || before.ends_with(" over "));
      distributes_by_part_of_key |= is_window.back();
      may_pass_one_reducer |= (is_window.back() && !partitioned) || rest.starts_with("(distinct ");
    }
    if (!is_window.empty() && is_window.back()) continue;
    if (rest.starts_with("order by ") || rest.starts_with("limit ?"))
      (is_window.empty() ? ends_in_one_reducer : may_pass_one_reducer) = true;
    distributes_by_part_of_key |= rest.starts_with("distribute by ");
    groups |= rest.starts_with("group by ") || rest.starts_with("select distinct ");
    for (const std::string_view words : kOuterJoins) may_join_outer |= rest.starts_with(words);
    for (const auto& [clause, name] : kTaskBoundClauses) {
      if (rest.starts_with(clause)) depends_on_tasks = name;
    }
  }
}

}  // namespace tezlens

#pragma once

#include <string_view>

namespace tezlens {

/// What a query's text says about how its work can be divided.
struct QueryTraits {
  explicit QueryTraits(std::string_view sql);

  bool known = false;
  bool ends_in_one_reducer = false;  ///< ORDER BY or LIMIT, outside all parentheses.
  /// The same in a subquery, a window without PARTITION BY, or a DISTINCT aggregate.
  bool may_pass_one_reducer = false;
  /// A window or DISTRIBUTE BY sends rows to reducers by only a part of the key that sorts them.
  bool distributes_by_part_of_key = false;
  bool groups = false;
  /// An outer or semi join, or a subquery that becomes one. Only one of its sides can be broadcast.
  bool may_join_outer = false;
  /// A clause whose result depends on how rows are divided among tasks. Empty if there is none.
  std::string_view depends_on_tasks;
};

}  // namespace tezlens

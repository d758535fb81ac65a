#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/json.h"

namespace tezlens::test {

/// The JSON of `explain` on these inputs, or on `text` through stdin. Throws unless it exits with 0
/// or 1.
Json Explain(std::vector<std::string> inputs);
Json ExplainText(std::string_view text);

/// The one vertex of this name, in `dag_id` if that is given. Throws unless there is just one.
Json VertexNamed(const Json& explained, std::string_view name, std::string_view dag_id = "");

/// The document with every source and line left out, one value a line.
std::string WithoutPositions(const Json& json);

/// A query's rows as CSV, without the header.
std::string Rows(const std::string& database, const std::string& query);

/// All rows of the views that logs determine, in the views' own order. Without `positions`, the
/// source and line of checks are left out.
std::string DumpViews(const std::string& database, bool positions = true);

/// `text` with every match of the RE2 pattern rewritten. Throws if there is none.
std::string Rewritten(std::string text, const std::string& pattern, const std::string& rewrite);

}  // namespace tezlens::test

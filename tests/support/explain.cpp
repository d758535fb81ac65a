#include "tests/support/explain.h"

#include <re2/re2.h>

#include <optional>
#include <stdexcept>

#include "tests/support/cli.h"

namespace tezlens::test {
namespace {

Json Parsed(const CliResult& result) {
  if (result.status != 0 && result.status != 1) throw std::runtime_error(result.err);
  return Json::Parse(result.out);
}

}  // namespace

Json Explain(std::vector<std::string> inputs) {
  inputs.insert(inputs.begin(), {"explain", "--format", "json"});
  return Parsed(RunCli(inputs));
}

Json ExplainText(std::string_view text) {
  return Parsed(RunCli({"explain", "--format", "json"}, text));
}

Json VertexNamed(const Json& explained, std::string_view name, std::string_view dag_id) {
  std::vector<Json> found;
  for (const Json& vertex : explained["vertices"].items()) {
    const std::string own = vertex["vertex"].is_null() ? "" : vertex["vertex"].text();
    if (own == name && (dag_id.empty() || vertex["dag_id"].text() == dag_id))
      found.push_back(vertex);
  }
  if (found.size() != 1) {
    throw std::runtime_error(std::to_string(found.size()) + " vertices are named " +
                             std::string(name) + " in " + explained.dump());
  }
  return found.front();
}

std::string WithoutPositions(const Json& json) {
  std::string text = json.dump();
  RE2::GlobalReplace(&text, R"re(,"source":(?:null|"[^"]*"),"line":(?:null|\d+))re", "");
  RE2::GlobalReplace(&text, R"re(,"at":"[^"]*:\d+")re", "");
  RE2::GlobalReplace(&text, ",\"", ",\n\"");
  return text;
}

std::string Rows(const std::string& database, const std::string& query) {
  const CliResult result = RunCli({"sql", "--db", database, "--format", "csv", query});
  if (result.status != 0) throw std::runtime_error(result.err);
  return result.out.substr(result.out.find('\n') + 1);
}

std::string DumpViews(const std::string& database, bool positions) {
  std::string script;
  for (const std::string view : {"queries", "dags", "vertices", "groupings", "headroom", "pruning",
                                 "tasks", "checks", "attempts", "containers", "counters", "edges",
                                 "settings", "query_phases", "critical_path"}) {
    const std::string columns =
        view == "checks" && !positions ? "dag_id, vertex, step, logged, recomputed, verdict" : "*";
    script.append("sqlite3 -bail -header ")
        .append(ShellQuoted(database))
        .append(" 'SELECT ")
        .append(columns)
        .append(" FROM ")
        .append(view)
        .append("' || exit\n");
  }
  const CliResult result = RunShell(script);
  if (result.status != 0) throw std::runtime_error(result.err);
  return result.out;
}

std::string Rewritten(std::string text, const std::string& pattern, const std::string& rewrite) {
  if (RE2::GlobalReplace(&text, pattern, rewrite) == 0) throw std::runtime_error("no " + pattern);
  return text;
}

}  // namespace tezlens::test

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <iostream>

#include "rules/failures/cause.h"
#include "rules/units.h"
#include "src/cli/dag_filter.h"
#include "src/cli/logs.h"
#include "src/format/json.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/render/outcome.h"

namespace tezlens {
namespace {

constexpr int64_t kDefaultRows = 1000;

// The parameters are the id, the limit, since, until, the user, the queue, the state and the cause.
constexpr std::string_view kDagMatches = R"(
  (?1 IS NULL OR ?1 IN (d.dag_id, d.application_id, d.query_id))
  AND (?3 IS NULL OR d.time >= ?3) AND (?4 IS NULL OR d.time < ?4)
  AND (?5 IS NULL OR d.user = ?5) AND (?6 IS NULL OR d.queue = ?6)
  AND (?7 IS NULL OR ?7 = (SELECT query_state FROM dags shown WHERE shown.dag_id = d.dag_id))
  AND (?8 IS NULL OR d.dag_id IN (SELECT dag_id FROM failures WHERE cause = ?8)))";

constexpr std::string_view kQueryMatches = R"(
  (?1 IS NULL OR ?1 = q.query_id OR EXISTS (
    SELECT 1 FROM dag_rows d WHERE d.query_id = q.query_id AND ?1 IN (dag_id, application_id)))
  AND (?3 IS NULL AND ?4 IS NULL OR coalesce(
      (SELECT time FROM query_rows own WHERE own.query_id = q.query_id),
      (SELECT min(time) FROM dag_rows d WHERE d.query_id = q.query_id))
    BETWEEN coalesce(?3, 0) AND coalesce(?4 - 1, 1 << 62))
  AND (?5 IS NULL OR q.user = ?5)
  AND (?6 IS NULL OR EXISTS (SELECT 1 FROM dag_rows d WHERE d.query_id = q.query_id AND d.queue = ?6))
  AND (?7 IS NULL OR q.state = ?7)
  AND (?8 IS NULL OR q.query_id IN (SELECT query_id FROM failures WHERE cause = ?8)))";

constexpr std::string_view kDagCause = R"(
  (SELECT cause FROM dag_rows own JOIN failure_rows f ON f.id = own.first_id
   WHERE own.dag_id = d.dag_id))";
constexpr std::string_view kQueryCause = R"(
  CASE WHEN q.state IN ('FAILED', 'KILLED') THEN coalesce(
    (SELECT cause FROM dag_rows own JOIN failure_rows f ON f.id = own.first_id
     WHERE own.query_id = q.query_id ORDER BY own.time DESC, own.dag_id DESC),
    (SELECT cause FROM query_rows own JOIN query_failure_rows f ON f.id = own.first_id
     WHERE own.query_id = q.query_id)) END)";

constexpr std::string_view kDags = R"(
  SELECT dag_id, application_id, query_id, name, sql, user, queue, state, started_at,
    (SELECT query_state FROM dags shown WHERE shown.dag_id = d.dag_id), {2}, duration_ms,
    total_tasks
  FROM dag_rows d WHERE {0} ORDER BY time DESC, dag_id DESC LIMIT ?2)";

constexpr std::string_view kQueries = R"(
  SELECT query_id, sql, user, started_at, state, error, {3}, duration_ms FROM queries q
  WHERE {1} ORDER BY started_at DESC, query_id DESC LIMIT ?2)";

// Where a query's only DAG has no time of its own, the query's stands in.
constexpr std::string_view kBoth = R"(
  SELECT * FROM (
    SELECT started_at, dag_id AS id,
      (SELECT query_state FROM dags shown WHERE shown.dag_id = d.dag_id),
      coalesce(duration_ms, (SELECT duration_ms FROM query_rows q WHERE q.query_id = d.query_id
        AND (SELECT count(*) FROM dag_rows other WHERE other.query_id = q.query_id) = 1)),
      total_tasks, user, coalesce(sql, name), state, {2}
    FROM dag_rows d WHERE {0}
    UNION ALL
    SELECT started_at, query_id, state, duration_ms, NULL, user, coalesce(sql, error), NULL, {3}
    FROM queries q
    WHERE NOT EXISTS (SELECT 1 FROM dag_rows d WHERE d.query_id = q.query_id) AND {1})
  ORDER BY started_at DESC, id DESC LIMIT ?2)";

std::string Sql(std::string_view select) {
  return fmt::format(fmt::runtime(select), kDagMatches, kQueryMatches, kDagCause, kQueryCause);
}

std::vector<std::string> CauseIds() {
  std::vector<std::string> ids;
  for (const FailureCause& cause : Causes()) ids.emplace_back(cause.id);
  return ids;
}

class ListCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"list",
            "List queries and DAGs, newest first",
            {"tezlens list hive.log containers/", "tezlens list --db runs.db --limit 20",
             "tezlens list --db runs.db --since 7d --state failed --cause heap"},
            logs_.Options(filter_.Options(
                {{"--state", "STATE", "Only queries that ended so: succeeded, failed or killed",
                  &state_},
                 {"--cause", "CAUSE", "Only failures with this cause", &cause_, CauseIds()},
                 {"--limit", "N", "At most N rows; as text, 1000 by default", &limit_},
                 FormatOption(&format_)}))};
  }

  ExitCode Run() override {
    selection_ = filter_.Read();
    ReadState();
    Database& database = logs_.Open();
    format_ == "json" ? PrintJson(database) : PrintText(database);
    Statement any(database, Sql(kBoth));
    if (Bound(any, 1).Step()) return logs_.Finish();
    std::string cause = "no query and no DAG was found";
    std::string remedy = "add hive.log or the AM's log";
    if (IsFiltered() || !selection_.id.empty()) {
      cause = IsFiltered() ? "no query and no DAG passes the filters"
                           : "no application, DAG or query has the id " + selection_.id;
      remedy = "tezlens list " + logs_.Arguments();
    }
    throw Error("nothing to list", cause, remedy, logs_.Finish(kExitNothingFound));
  }

 private:
  void ReadState() {
    const std::string given = state_;
    std::ranges::transform(state_, state_.begin(), [](unsigned char c) { return std::toupper(c); });
    if (state_.empty() || state_ == "SUCCEEDED" || state_ == "FAILED" || state_ == "KILLED") return;
    throw Error(fmt::format("cannot understand --state '{}'", given), "no query ends so",
                "write succeeded, failed or killed", kExitUsage);
  }

  bool IsFiltered() const {
    return selection_.since || selection_.until || !selection_.user.empty() ||
           !selection_.queue.empty() || !state_.empty() || !cause_.empty();
  }

  Statement& Bound(Statement& statement, int64_t limit) const {
    return statement.With(selection_.id, limit, selection_.since, selection_.until, selection_.user,
                          selection_.queue, state_, cause_);
  }

  void PrintJson(Database& database) const {
    JsonWriter json(std::cout);
    json.BeginObject().Member("format_version", kJsonFormatVersion);
    PrintRows(json.Key("queries"), Statement(database, Sql(kQueries)),
              {"query_id", "sql", "user", "started_at", "state", "error", "cause"},
              {"duration_ms"});
    PrintRows(json.Key("dags"), Statement(database, Sql(kDags)),
              {"dag_id", "application_id", "query_id", "name", "sql", "user", "queue", "state",
               "started_at", "query_state", "cause"},
              {"duration_ms", "tasks"});
    json.EndObject();
  }

  void PrintRows(JsonWriter& json, Statement&& rows, const std::vector<std::string_view>& texts,
                 const std::vector<std::string_view>& numbers) const {
    json.BeginArray();
    for (Bound(rows, limit_.value_or(-1)); rows.Step(); json.EndObject()) {
      int column = 0;
      json.BeginObject();
      for (const std::string_view key : texts) json.Text(key, rows.Text(column++));
      for (const std::string_view key : numbers) json.Member(key, rows.Integer(column++));
    }
    json.EndArray();
  }

  void PrintText(Database& database) const {
    constexpr int kCauseColumn = 3;
    std::vector<std::vector<std::string>> lines = {
        {"Started", "DAG or query", "State", "Cause", "Time", "Tasks", "User", "SQL"}};
    const int64_t limit = limit_.value_or(kDefaultRows);
    int64_t count = 0;
    bool any_cause = false;
    Statement rows(database, Sql(kBoth));
    for (Bound(rows, limit); rows.Step(); ++count) {
      const std::string_view started = rows.Text(0);
      any_cause |= !rows.Text(8).empty();
      lines.push_back({std::string(started.substr(0, 19)) + (started.ends_with('Z') ? "Z" : ""),
                       Printable(rows.Text(1)), OutcomeLabel(rows.Text(2), rows.Text(7)),
                       Printable(rows.Text(8)),
                       rows.Integer(3) ? HumanDuration(*rows.Integer(3)) : "",
                       rows.Integer(4) ? Commas(*rows.Integer(4)) : "", Printable(rows.Text(5)),
                       Abridged(rows.Text(6), 60)});
    }
    Table table(any_cause ? "llllrr" : "lllrr");
    for (std::vector<std::string>& line : lines) {
      if (!any_cause) line.erase(line.begin() + kCauseColumn);
      table.Add(std::move(line));
    }
    table.Print(std::cout);
    if (count == limit && !limit_)
      PrintNote("these are the newest " + Commas(limit) + "; --limit shows more");
  }

  Logs logs_;
  DagFilter filter_;
  Selection selection_;
  std::string state_;
  std::string cause_;
  std::optional<int64_t> limit_;
  std::string format_;
};

const RegisterCommand<ListCommand> kListCommand;

}  // namespace
}  // namespace tezlens

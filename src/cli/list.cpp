#include <iostream>

#include "rules/units.h"
#include "src/cli/logs.h"
#include "src/format/json.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/render/outcome.h"

namespace tezlens {
namespace {

constexpr int64_t kDefaultRows = 1000;

constexpr const char* kDags = R"(
  SELECT dag_id, application_id, query_id, name, sql, user, queue, state, started_at,
    (SELECT query_state FROM dags shown WHERE shown.dag_id = d.dag_id), duration_ms,
    total_tasks
  FROM dag_rows d WHERE ?1 IS NULL OR ?1 IN (dag_id, application_id, query_id)
  ORDER BY time DESC, dag_id DESC LIMIT ?2)";

constexpr const char* kQueries = R"(
  SELECT query_id, sql, user, started_at, state, error, duration_ms FROM queries q
  WHERE ?1 IS NULL OR ?1 = query_id OR EXISTS (
    SELECT 1 FROM dag_rows d WHERE d.query_id = q.query_id AND ?1 IN (dag_id, application_id))
  ORDER BY started_at DESC, query_id DESC LIMIT ?2)";

// Where a query's only DAG has no time of its own, the query's stands in.
constexpr const char* kBoth = R"(
  SELECT * FROM (
    SELECT started_at, dag_id AS id, query_state,
      coalesce(duration_ms, (SELECT duration_ms FROM query_rows q WHERE q.query_id = d.query_id
        AND (SELECT count(*) FROM dag_rows other WHERE other.query_id = q.query_id) = 1)),
      (SELECT total_tasks FROM dag_rows own WHERE own.dag_id = d.dag_id), user, coalesce(sql, name),
      state
    FROM dags d WHERE ?1 IS NULL OR ?1 IN (dag_id, application_id, query_id)
    UNION ALL
    SELECT started_at, query_id, state, duration_ms, NULL, user, coalesce(sql, error), NULL
    FROM queries q WHERE (?1 IS NULL OR ?1 = query_id)
      AND NOT EXISTS (SELECT 1 FROM dag_rows d WHERE d.query_id = q.query_id))
  ORDER BY started_at DESC, id DESC LIMIT ?2)";

class ListCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"list",
            "List queries and DAGs, newest first",
            {"tezlens list hive.log containers/", "tezlens list --db runs.db --limit 20"},
            logs_.Options({IdOption(&id_),
                           {"--limit", "N", "At most N rows; as text, 1000 by default", &limit_},
                           FormatOption(&format_)})};
  }

  ExitCode Run() override {
    Database& database = logs_.Open();
    format_ == "json" ? PrintJson(database) : PrintText(database);
    if (!database.Cached(kBoth).With(id_, 1).Step()) {
      throw Error(
          "nothing to list",
          id_.empty() ? "no query and no DAG was found"
                      : "no application, DAG or query has the id " + id_,
          id_.empty() ? "add hive.log or the AM's log" : "tezlens list " + logs_.Arguments(),
          logs_.Finish(kExitNothingFound));
    }
    return logs_.Finish();
  }

 private:
  void PrintJson(Database& database) const {
    JsonWriter json(std::cout);
    json.BeginObject().Member("format_version", kJsonFormatVersion);
    PrintRows(json.Key("queries"), database.Cached(kQueries),
              {"query_id", "sql", "user", "started_at", "state", "error"}, {"duration_ms"});
    PrintRows(json.Key("dags"), database.Cached(kDags),
              {"dag_id", "application_id", "query_id", "name", "sql", "user", "queue", "state",
               "started_at", "query_state"},
              {"duration_ms", "tasks"});
    json.EndObject();
  }

  void PrintRows(JsonWriter& json, Statement& rows, const std::vector<std::string_view>& texts,
                 const std::vector<std::string_view>& numbers) const {
    json.BeginArray();
    for (rows.With(id_, limit_.value_or(-1)); rows.Step(); json.EndObject()) {
      int column = 0;
      json.BeginObject();
      for (const std::string_view key : texts) json.Text(key, rows.Text(column++));
      for (const std::string_view key : numbers) json.Member(key, rows.Integer(column++));
    }
    json.EndArray();
  }

  void PrintText(Database& database) const {
    Table table("lllrr");
    table.Add({"Started", "DAG or query", "State", "Time", "Tasks", "User", "SQL"});
    const int64_t limit = limit_.value_or(kDefaultRows);
    int64_t count = 0;
    Statement& rows = database.Cached(kBoth);
    for (rows.With(id_, limit); rows.Step(); ++count) {
      const std::string_view started = rows.Text(0);
      table.Add({std::string(started.substr(0, 19)) + (started.ends_with('Z') ? "Z" : ""),
                 Printable(rows.Text(1)), OutcomeLabel(rows.Text(2), rows.Text(7)),
                 rows.Integer(3) ? HumanDuration(*rows.Integer(3)) : "",
                 rows.Integer(4) ? Commas(*rows.Integer(4)) : "", Printable(rows.Text(5)),
                 Abridged(rows.Text(6), 60)});
    }
    table.Print(std::cout);
    if (count == limit && !limit_)
      PrintNote("these are the newest " + Commas(limit) + "; --limit shows more");
  }

  Logs logs_;
  std::string id_;
  std::optional<int64_t> limit_;
  std::string format_;
};

const RegisterCommand<ListCommand> kListCommand;

}  // namespace
}  // namespace tezlens

#include <sqlite3.h>

#include <iostream>

#include "src/cli/command.h"
#include "src/render/csv.h"
#include "src/render/json.h"
#include "src/render/table.h"
#include "src/render/terminal.h"
#include "src/store/open.h"

namespace tezlens {
namespace {

/// Columns are aligned over this many rows at a time, so that memory stays bounded.
constexpr int kPageRows = 10'000;

/// Lets through what only reads. ATTACH would create a file.
int Authorize(void*, int action, const char*, const char* argument, const char*, const char*) {
  const bool reads = action == SQLITE_SELECT || action == SQLITE_READ ||
                     action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE ||
                     action == SQLITE_PRAGMA;
  // A table-valued function declares its columns by updating the schema, which it never saves.
  const bool declares = action == SQLITE_UPDATE && argument != nullptr;
  return reads || declares ? SQLITE_OK : SQLITE_DENY;
}

bool IsNumber(const Statement& row, int column) {
  const int type = sqlite3_column_type(row.handle(), column);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

class SqlCommand : public Command {
 public:
  CommandSpec Describe() override {
    return {"sql",
            "Run a read-only SQL query on a database",
            {"tezlens sql --db runs.db 'SELECT dag_id, vertex, tasks FROM vertices ORDER BY tasks "
             "DESC LIMIT 10'"},
            {{.name = "QUERY",
              .value = "SQL",
              .help = "One statement",
              .target = &query_,
              .required = true},
             {.name = "--db",
              .value = "FILE",
              .help = "The database",
              .target = &db_,
              .required = true},
             FormatOption(&format_, {"table", "csv", "json", "text"})}};
  }

  ExitCode Run() override {
    const std::unique_ptr<Database> database = OpenForReading(db_);
    sqlite3_set_authorizer(database->handle(), Authorize, nullptr);
    try {
      Statement rows(*database, query_);
      Vet(*database, rows);
      for (int i = 0; i < sqlite3_column_count(rows.handle()); ++i)
        names_.emplace_back(sqlite3_column_name(rows.handle(), i));
      format_ == "json" ? PrintJson(rows) : format_ == "csv" ? PrintCsv(rows) : PrintTable(rows);
    } catch (const Error& error) {
      // Only the database's own troubles come with a remedy.
      if (!error.remedy().empty()) throw;
      Refuse(error.cause() == "not authorized" ? "only reading is allowed" : error.cause());
    }
    return kExitDone;
  }

 private:
  [[noreturn]] static void Refuse(const std::string& cause) {
    throw Error("cannot run the query", cause,
                "SELECT from the views: queries, dags, vertices, groupings, headroom, pruning, "
                "tasks, checks, findings, sources",
                kExitUsage);
  }

  void Vet(Database& database, const Statement& rows) const {
    if (rows.handle() == nullptr) Refuse("it is empty");
    if (sqlite3_stmt_readonly(rows.handle()) == 0) Refuse("only reading is allowed");
    const std::string rest = query_.substr(std::string_view(sqlite3_sql(rows.handle())).size());
    if (Statement(database, rest).handle() != nullptr) Refuse("it holds more than one statement");
  }

  int columns() const { return static_cast<int>(names_.size()); }

  void PrintJson(Statement& rows) const {
    JsonWriter json(std::cout);
    json.BeginArray();
    while (rows.Step()) {
      json.BeginObject();
      for (int i = 0; i < columns(); ++i) {
        const int type = sqlite3_column_type(rows.handle(), i);
        json.Key(names_[i]);
        if (type == SQLITE_FLOAT) {
          json.Value(sqlite3_column_double(rows.handle(), i));
        } else if (type == SQLITE_INTEGER || type == SQLITE_NULL) {
          json.Value(rows.Integer(i));
        } else {
          json.Value(rows.Text(i));
        }
      }
      json.EndObject();
    }
    json.EndArray();
  }

  void PrintCsv(Statement& rows) const {
    for (int i = 0; i < columns(); ++i)
      std::cout << CsvText(names_[i]) << (i + 1 < columns() ? ',' : '\n');
    while (rows.Step()) {
      for (int i = 0; i < columns(); ++i) {
        std::cout << (IsNumber(rows, i) ? std::string(rows.Text(i)) : CsvText(rows.Text(i)))
                  << (i + 1 < columns() ? ',' : '\n');
      }
    }
  }

  void PrintTable(Statement& rows) const {
    bool more = rows.Step();
    do {
      std::string alignment(names_.size(), 'l');
      std::vector<std::vector<std::string>> page(1);
      for (const std::string& name : names_)
        page[0].push_back(Styled(Printable(name), Style::kBold));
      for (; more && page.size() <= kPageRows; more = rows.Step()) {
        std::vector<std::string>& row = page.emplace_back();
        for (int i = 0; i < columns(); ++i) {
          if (IsNumber(rows, i)) alignment[i] = 'r';
          row.push_back(Printable(rows.Text(i)));
        }
      }
      Table table(alignment);
      for (std::vector<std::string>& row : page) table.Add(std::move(row));
      table.Print(std::cout);
    } while (more);
  }

  std::string query_;
  std::string db_;
  std::string format_;
  std::vector<std::string> names_;
};

const RegisterCommand<SqlCommand> kCommand;

}  // namespace
}  // namespace tezlens

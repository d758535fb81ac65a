#include <fmt/format.h>
#include <re2/re2.h>
#include <sqlite3.h>

#include <algorithm>
#include <cctype>
#include <iostream>

#include "rules/spelling.h"
#include "src/cli/command.h"
#include "src/columns/tables.h"
#include "src/format/csv.h"
#include "src/format/json.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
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

/// The views in the FROM clauses of `query`. Elsewhere, `tasks` is a column.
std::vector<std::string> ViewsIn(std::string query) {
  static const RE2 kWord(R"('[^']*'|(\w+))", RE2::Latin1);
  static const RE2 kOtherClause("select|where|on|using|group|having|order");
  for (char& c : query) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::vector<std::string> views;
  bool in_from = false;
  re2::StringPiece rest(query);
  for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);) {
    in_from = word == "from" || word == "join" || (in_from && !RE2::FullMatch(word, kOtherClause));
    if (in_from && std::ranges::count(ViewNames(), word) > std::ranges::count(views, word))
      views.push_back(word);
  }
  return views;
}

/// The columns of the views that `query` names, if `cause` is an unknown column. Empty otherwise.
std::string ColumnRemedy(Database& database, const std::string& query, const std::string& cause) {
  if (!cause.starts_with("no such column") && !cause.starts_with("cannot join using column"))
    return "";
  std::vector<std::string> all;
  std::vector<std::string> lists;
  for (const std::string& view : ViewsIn(query)) {
    const Statement rows(database, fmt::format("SELECT * FROM {}", view));
    std::vector<std::string> names(sqlite3_column_count(rows.handle()));
    for (int i = 0; i < std::ssize(names); ++i) names[i] = sqlite3_column_name(rows.handle(), i);
    lists.push_back(fmt::format("{} has the columns {}", view, fmt::join(names, ", ")));
    all.insert(all.end(), names.begin(), names.end());
  }
  const std::string given = cause.substr(cause.find_last_of(" .") + 1);
  const std::string meant = NearestWord(given, all);
  const std::string guess = meant.empty() || meant == given ? "" : "did you mean " + meant + "? ";
  return fmt::format("{}{}", guess, fmt::join(lists, "; "));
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
      Refuse(error.cause() == "not authorized" ? "only reading is allowed" : error.cause(),
             ColumnRemedy(*database, query_, error.cause()));
    }
    return kExitDone;
  }

 private:
  [[noreturn]] static void Refuse(const std::string& cause, const std::string& remedy = "") {
    throw Error("cannot run the query", cause,
                remedy.empty()
                    ? fmt::format("SELECT from the views: {}", fmt::join(ViewNames(), ", "))
                    : remedy,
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

const RegisterCommand<SqlCommand> kSqlCommand;

}  // namespace
}  // namespace tezlens

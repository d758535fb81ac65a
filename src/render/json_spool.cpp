#include "src/render/json_spool.h"

#include <sqlite3.h>

#include <sstream>

namespace tezlens {

JsonSpool::JsonSpool()
    : database_("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, "the output's temporary file") {
  // One transaction that is never committed: the file goes when the connection does.
  database_.Execute("PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE documents(text)");
}

void JsonSpool::Add(const std::function<void(JsonWriter&)>& write) {
  std::ostringstream text;
  JsonWriter json(text);
  write(json);
  database_.Cached("INSERT INTO documents VALUES(?)").Run(text.view());
}

void JsonSpool::WriteArray(JsonWriter& json) {
  json.BeginArray();
  Statement documents(database_, "SELECT text FROM documents ORDER BY rowid");
  while (documents.Step()) json.Embed(documents.Text(0));
  json.EndArray();
}

}  // namespace tezlens

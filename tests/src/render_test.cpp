#include <gtest/gtest.h>

#include <sstream>

#include "src/format/csv.h"
#include "src/format/json.h"
#include "src/format/terminal.h"
#include "src/render/json_spool.h"

namespace tezlens::render_test {
namespace {

TEST(Render, TerminalEscapesStayText) {
  EXPECT_EQ(Printable("a\x1b[31m\nb\xc2\x9b\xff"), "a\\x1b[31m b\\x9b\xef\xbf\xbd");
  EXPECT_EQ(Abridged("  select\n   größe from t", 10), "select gr…");
}

TEST(Render, CsvCellsAreNeverFormulas) {
  EXPECT_EQ(CsvText("=1+1"), "'=1+1");
  EXPECT_EQ(CsvText("a-b"), "a-b");
  EXPECT_EQ(CsvText("say \"a\",\nb"), "\"say \"\"a\"\",\nb\"");
}

TEST(Render, JsonIsAsciiWithNullForUnknown) {
  std::ostringstream out;
  JsonWriter json(out, JsonWriter::kCompact);
  json.BeginObject().Member("waves", 1.7F).Member("tasks", std::optional<int64_t>());
  json.Text("sql", "é\x1b").EndObject();
  EXPECT_EQ(out.str(), "{\"waves\":1.7,\"tasks\":null,\"sql\":\"\\u00E9\\u001B\"}\n");
}

TEST(Render, SpooledJsonReadsAsIfWrittenInPlace) {
  const auto write = [](JsonWriter& json) {
    json.BeginObject().Member("sql", "a\nb").Member("tasks", std::vector{1, 2}).EndObject();
  };
  std::ostringstream in_place;
  JsonWriter direct(in_place);
  write(direct.BeginObject().Key("dags").BeginArray());
  write(direct);
  direct.EndArray().EndObject();

  JsonSpool spool;
  spool.Add(write);
  spool.Add(write);
  std::ostringstream spooled;
  JsonWriter json(spooled);
  spool.WriteArray(json.BeginObject().Key("dags"));
  json.EndObject();

  EXPECT_EQ(spooled.str(), in_place.str());
}

}  // namespace
}  // namespace tezlens::render_test

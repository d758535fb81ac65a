#include <gtest/gtest.h>

#include <sstream>

#include "src/render/csv.h"
#include "src/render/json.h"
#include "src/render/terminal.h"

namespace tezlens {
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

}  // namespace
}  // namespace tezlens

#include <gtest/gtest.h>

#include <fstream>

#include "src/columns/tables.h"
#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::columns_test {
namespace {

TEST(Columns, TheManualListsThem) {
  const std::string path = ProjectPath("docs/views.md");
  if (std::getenv("UPDATE_SNAPSHOTS") != nullptr) std::ofstream(path) << ViewReference();
  EXPECT_EQ(ReadFile(path), ViewReference()) << "UPDATE_SNAPSHOTS=1 rewrites it";
}

TEST(Columns, JsonHasEveryColumnOfTheViewWithItsValue) {
  const TempDir dir;
  const std::string db = dir.path("runs.db");
  ASSERT_EQ(RunCli({"ingest", "--db", db, Sample("join")}).status, 0);
  const Json explained = Explain({"--db", db});
  for (const std::string view : {"dags", "vertices"}) {
    const Json rows =
        Json::Parse(RunCli({"sql", "--db", db, "--format", "json", "SELECT * FROM " + view}).out);
    ASSERT_FALSE(rows.items().empty());
    for (size_t i = 0; i < rows.items().size(); ++i) {
      for (const std::string& key : rows.at(i).keys())
        EXPECT_EQ(explained[view].at(i)[key].dump(), rows.at(i)[key].dump()) << view << "." << key;
    }
  }
}

}  // namespace
}  // namespace tezlens::test::columns_test

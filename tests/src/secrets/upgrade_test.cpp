// tests/databases/secrets.db.xz is what the first release made of secrets.log and a pasted line,
// with the findings of an audit.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "parsers/text.h"
#include "tests/src/secrets/forms.h"
#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::upgrade_test {
namespace {

using testing::HasSubstr;

constexpr const char* kCounts = R"(SELECT (SELECT count(*) FROM queries),
    (SELECT count(*) FROM dags), (SELECT count(*) FROM vertices),
    (SELECT count(*) FROM findings WHERE json_valid(evidence)), (SELECT count(*) FROM sources))";

class SecretsUpgrade : public testing::Test {
 protected:
  /// The old database also gets a secret in a free page.
  void SetUp() override {
    ASSERT_EQ(RunShell("xz -dc tests/databases/secrets.db.xz > " + ShellQuoted(old_)).status, 0);
    ASSERT_EQ(Run(R"(sqlite3 old.db "PRAGMA secure_delete = OFF; CREATE TABLE gone AS
        SELECT replace(hex(zeroblob(99999)), '00', 'Zq9-free'); DROP TABLE gone")")
                  .status,
              0);
    ASSERT_TRUE(Contains(ReadFile(old_), "Zq9-free"));
  }

  CliResult Run(const std::string& script) const {
    return RunShell("cd " + ShellQuoted(dir_.path()) + "\n" + script,
                    ReadFile(ProjectPath("tests/databases/secrets.log")));
  }

  /// Whether the file or its write-ahead log holds a secret.
  bool Leaks(const std::string& name) const {
    return Run("cat " + name + " " + name + "-wal | grep -aq " + std::string(kMark)).status == 0;
  }

  TempDir dir_;
  std::string old_ = dir_.path("old.db");
};

TEST_F(SecretsUpgrade, TheFirstCommandErasesThemAndKeepsEveryRow) {
  ASSERT_EQ(Run("tezlens list --db old.db").status, 0);
  EXPECT_FALSE(Leaks("old.db"));
  EXPECT_EQ(Rows(old_, kCounts), "3,1,1,1,2\n");
  EXPECT_THAT(Rows(old_, "SELECT error FROM queries"), HasSubstr("thin:etl/***@h:1521/x"));
}

TEST_F(SecretsUpgrade, TheLogOfAnOpenDatabaseIsEmptied) {
  Run(R"(sqlite3 old.db "UPDATE finding_rows SET advice = 'pwd=Zq9a'" \
           '.system tezlens list --db old.db; cp old.db copy; cp old.db-wal copy-wal')");
  EXPECT_TRUE(Contains(ReadFile(dir_.path("copy")), "pwd=***"));
  EXPECT_FALSE(Leaks("copy"));
}

TEST_F(SecretsUpgrade, AnUpgradeThatWasKilledIsFinishedByTheNext) {
  const CliResult result = Run(R"(
      for ms in 005 010 015 020 030 045 070 100; do
        cp old.db $ms.db
        timeout -s KILL 0.$ms tezlens list --db $ms.db >/dev/null
        tezlens sql --db $ms.db --format csv 'SELECT count(*) FROM queries' | tail -1
        cat $ms.db* | grep -ac Zq9
      done | sort -u)");
  EXPECT_EQ(result.out, "0\n3\n");
}

TEST_F(SecretsUpgrade, MergeCarriesNoneOver) {
  ASSERT_EQ(Run("tezlens merge --db all.db old.db").status, 0);
  EXPECT_FALSE(Leaks("all.db"));
  EXPECT_EQ(Rows(dir_.path("all.db"), kCounts), "3,1,1,0,2\n");
}

TEST_F(SecretsUpgrade, AReadOnlyDatabaseShowsNone) {
  // Root may write anything, unless it gives that up.
  const CliResult result = Run(R"(
      chmod 400 old.db; before=$(cksum old.db)
      [[ $UID != 0 ]] || plain='setpriv --bounding-set -dac_override'
      $plain tezlens sql --db old.db 'SELECT * FROM queries, dags, findings, sources'
      $plain tezlens report --db old.db -o -
      [[ $before == $(cksum old.db) ]])");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(Contains(result.out, "sig=***"));
  EXPECT_FALSE(Contains(result.out, kMark));
}

TEST_F(SecretsUpgrade, ReadingTheLogAgainRestoresItsSqlAndRepeatsNothing) {
  const CliResult result = Run(R"(set -e; cat > log
      for db in old new; do
        tezlens ingest --db $db.db --stdin-name 'https://h/hive.log?sig=Zq9a' < log
      done)");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(Rows(old_, "SELECT sql FROM queries"),
              HasSubstr("= dw.shop.shop_key where secretary_id = 7"));
  EXPECT_EQ(DumpViews(old_), DumpViews(dir_.path("new.db")));
  EXPECT_EQ(Rows(old_, "SELECT count(*) FROM scopes WHERE instr(observations, '= ***')"), "0\n");
}

}  // namespace
}  // namespace tezlens::test::upgrade_test

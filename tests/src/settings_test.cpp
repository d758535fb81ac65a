// Settings that are inferred from a vertex's numbers.

#include <gmock/gmock.h>

#include "tests/support/cli.h"
#include "tests/support/files.h"

namespace tezlens::test::settings_test {
namespace {

TEST(Settings, AnAssumedMinSizeKeepsItsBoundsSoThatDiffCanNameIt) {
  SKIP_WITHOUT_SHARED();
  const CliResult result =
      RunCli({"diff", Shared("oracle/cluster/hive3-full-queue"),
              Shared("oracle/cluster/hive3-am-killed"), "--before-id", "dag_1798577491996_0014_1"});
  EXPECT_THAT(result.out, testing::HasSubstr("tez.grouping.min-size"));
  EXPECT_THAT(result.out, testing::Not(testing::HasSubstr("Not accounted for")));
}

}  // namespace
}  // namespace tezlens::test::settings_test

#include <gmock/gmock.h>

#include "src/audit/finding_spool.h"

namespace tezlens::test::ranking_test {
namespace {

TEST(Ranking, ErrorsComeFirstAndThenTheSumOfWhatRepeatsWaste) {
  FindingSpool spool;
  spool.Add({.fingerprint = "unmeasured", .container_ms = 9'000'000});
  spool.Add({.fingerprint = "once", .wasted_ms = 50'000});
  spool.Add({.dag_id = "shorter", .fingerprint = "twice", .wasted_ms = 20'000});
  spool.Add({.dag_id = "longer", .fingerprint = "twice", .wasted_ms = 40'000});
  spool.Add({.severity = Severity::kInfo, .fingerprint = "memory", .wasted_mb_seconds = 55 << 20});
  spool.Add({.severity = Severity::kError, .fingerprint = "error"});
  spool.Rank();

  std::vector<std::string> order;
  spool.ForEachGroup(spool.groups(), [&](const Finding& finding, const FindingGroup& group) {
    order.push_back(finding.fingerprint + finding.dag_id + " " +
                    std::to_string(group.wasted_ms.value_or(-1)));
  });
  EXPECT_THAT(order, testing::ElementsAre("error -1", "twicelonger 60000", "memory -1",
                                          "once 50000", "unmeasured -1"));
}

}  // namespace
}  // namespace tezlens::test::ranking_test

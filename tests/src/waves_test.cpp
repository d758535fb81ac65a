#include "src/render/waves.h"

#include <gmock/gmock.h>

namespace tezlens::test::waves_test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Waves, TasksThatWaitInAnLlapDaemonAreNotSaidToRun) {
  Vertex vertex;
  vertex.available_slots = 3;
  for (int64_t task = 0; task < 9; ++task)
    vertex.task_list.push_back({.index = task, .started_at = 0, .finished_at = 1000 + task});
  EXPECT_THAT(DescribeWaves({}, vertex).front(), StartsWith("All 9 tasks ran at once"));

  vertex.llap = true;
  EXPECT_THAT(DescribeWaves({}, vertex),
              testing::ElementsAre(AllOf(StartsWith("Unknown"), Not(HasSubstr("ran at once"))),
                                   HasSubstr("9 tasks at once, running or waiting")));
}

}  // namespace
}  // namespace tezlens::test::waves_test

// Tasks that took more than one attempt.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::retries_test {
namespace {

using testing::HasSubstr;

constexpr int64_t kStart = 1'700'000'000'000;

/// Times are in seconds.
struct TaskRun {
  int first_start;
  int retry_start;  ///< 0 for none.
  int winner;
  int finish;
};

int64_t At(int second) { return kStart + 1000 * second; }

std::string AmLog(const std::vector<TaskRun>& tasks) {
  const std::string prefix =
      "2023-11-14 22:13:20,000 [INFO] [main] |a.B|: [HISTORY][DAG:dag_1700000000000_0001_1]";
  std::string log = fmt::format(
      "{}[Event:VERTEX_INITIALIZED]: vertexName=Map 1, vertexId=vertex_1700000000000_0001_1_00, "
      "numTasks={}\n",
      prefix, tasks.size());
  for (const TaskRun& task : tasks) {
    const std::string id = fmt::format("1700000000000_0001_1_00_{:06}", &task - tasks.data());
    if (task.retry_start > 0) {
      log += fmt::format(
          "{}[Event:TASK_ATTEMPT_STARTED]: vertexName=Map 1, taskAttemptId=attempt_{}_1, "
          "startTime={}, containerId=container_1700000000000_0001_01_000002\n",
          prefix, id, At(task.retry_start));
    }
    log += fmt::format(
        "{0}[Event:TASK_FINISHED]: vertexName=Map 1, taskId=task_{1}, startTime={2}, "
        "finishTime={3}, status=SUCCEEDED, successfulAttemptID=attempt_{1}_{4}, diagnostics=, "
        "counters=Counters: 0\n",
        prefix, id, At(task.first_start), At(task.finish), task.winner);
  }
  return log;
}

std::string History(const std::vector<TaskRun>& tasks) {
  std::string history =
      fmt::format(R"({{"entity":"vertex_1700000000000_0001_1_00","events":[{{"ts":1,"eventtype":)"
                  R"("VERTEX_INITIALIZED"}}],"otherinfo":{{"vertexName":"Map 1","numTasks":{}}}}})"
                  "\n",
                  tasks.size());
  for (const TaskRun& task : tasks) {
    const std::string id = fmt::format("1700000000000_0001_1_00_{:06}", &task - tasks.data());
    if (task.retry_start > 0) {
      history += fmt::format(
          R"({{"entity":"attempt_{}_1","events":[{{"ts":{},"eventtype":"TASK_ATTEMPT_STARTED"}}]}})"
          "\n",
          id, At(task.retry_start));
    }
    history += fmt::format(R"({{"entity":"task_{0}","otherinfo":{{"startTime":{1},"endTime":{2},)"
                           R"("status":"SUCCEEDED","successfulAttemptId":"attempt_{0}_{3}"}}}})"
                           "\n",
                           id, At(task.first_start), At(task.finish), task.winner);
  }
  return history;
}

std::string Shown(const std::string& text) { return RunCli({"explain", "--counts"}, text).out; }

TEST(Retries, ATaskDoesNotRunBetweenItsAttempts) {
  // One container: task 0 fails at once, and runs again after task 1.
  const std::vector<TaskRun> tasks = {{1, 20, 1, 30}, {10, 0, 0, 20}};
  for (const std::string& text : {AmLog(tasks), History(tasks)}) {
    EXPECT_THAT(Shown(text), HasSubstr("at most 1 at a time"));
    EXPECT_THAT(Shown(text), HasSubstr("Tasks took 10.0 s to 10.0 s"));
    EXPECT_THAT(Shown(text), HasSubstr("1 task ran more than once"));
  }
}

TEST(Retries, ASpeculativeAttemptThatLostDoesNotCount) {
  const std::vector<TaskRun> tasks = {{1, 20, 0, 30}, {10, 0, 0, 20}};
  for (const std::string& text : {AmLog(tasks), History(tasks)})
    EXPECT_THAT(Shown(text), HasSubstr("All 2 tasks ran at once"));
}

TEST(Retries, ATaskWhoseFinalAttemptHasNoStartIsNotTimed) {
  EXPECT_THAT(Shown(AmLog({{1, 0, 1, 30}, {10, 0, 0, 20}, {20, 0, 0, 25}})),
              HasSubstr("of the 2 tasks whose times the log has"));
}

TEST(Retries, TheTasksViewKeepsTezsOwnTimes) {
  const TempDir dir;
  ASSERT_EQ(RunCli({"ingest", "--db", dir.path("db")}, AmLog({{1, 20, 1, 30}})).status, 0);
  EXPECT_EQ(Rows(dir.path("db"), "SELECT duration_ms FROM tasks"), "29000\n");
}

TEST(Retries, TheTasksOfAKilledAmDieWithIt) {
  SKIP_WITHOUT_SHARED();
  const std::string shown =
      RunCli({"explain", "--counts", Shared("oracle/cluster/hive3-am-killed")}).out;
  EXPECT_THAT(shown, HasSubstr("at most 10 at a time"));
  EXPECT_THAT(shown, HasSubstr("9 tasks ran more than once"));
}

}  // namespace
}  // namespace tezlens::test::retries_test

#include "rules/failures/failure.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "rules/failures/diagnostics.h"
#include "tests/support/files.h"

namespace tezlens::test::failure_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kHeap = "java.lang.OutOfMemoryError: Java heap space";
constexpr const char* kDisk = "java.io.IOException: No space left on device";
constexpr const char* kLost = "Container released on a *lost* node";
constexpr const char* kBug = "java.lang.NullPointerException";
constexpr const char* kExists = "a.FileAlreadyExistsException: /t/_tmp.000000_0";

std::string_view CauseOf(std::string_view text) { return ReadError(text).cause->id; }

std::string TaskFailed(const std::vector<std::string>& errors) {
  std::string text = "Task failed, taskId=task_1700000000000_0007_1_00_000000, diagnostics=[";
  for (size_t i = 0; i < errors.size(); ++i)
    text += fmt::format("{}TaskAttempt {} failed, info=[{}\n]", i == 0 ? "" : ", ", i, errors[i]);
  return text + "], Vertex did not succeed due to OWN_TASK_FAILURE";
}

/// For each task of Map 1, the host and the error of each attempt. No error is a success.
using Tasks = std::vector<std::vector<std::pair<std::string, std::string>>>;

Dag FailedDag(const Tasks& tasks) {
  Dag dag{.id = "dag_1700000000000_0007_1", .application_id = "application_1700000000000_0007"};
  dag.state = {"FAILED"};
  Vertex& vertex = dag.vertices.emplace_back();
  vertex.name = "Map 1";
  vertex.id = "vertex_1700000000000_0007_1_00";
  vertex.state = {"FAILED"};
  int container = 2;
  for (const auto& attempts : tasks) {
    Task task{.index = std::ssize(vertex.task_list)};
    for (const auto& [host, error] : attempts) {
      task.state = error.empty() ? "SUCCEEDED" : "FAILED";
      task.attempts.push_back(
          {.id = {0, 0, static_cast<int32_t>(task.attempts.size())},
           .state = task.state,
           .host = host,
           .container_id = fmt::format("container_1700000000000_0007_01_{:06}", container++),
           .diagnostics = error});
    }
    vertex.task_list.push_back(task);
  }
  return dag;
}

TEST(Causes, EachSampleGetsItsCauseByItsWordingAndEachCauseIsInTheManual) {
  const std::string manual = ReadFile(ProjectPath("docs/failures.md"));
  for (const FailureCause& cause : Causes()) {
    EXPECT_THAT(manual, HasSubstr(fmt::format("| `{}` |", cause.id)));
    EXPECT_EQ(cause.wordings.empty(), cause.id == "unknown");
    for (const Wording& wording : cause.wordings)
      EXPECT_EQ(ReadError(wording.sample).wording, &wording) << wording.sample;
  }
}

TEST(Causes, AnErrorThatOnlyResemblesOneIsUnknown) {
  for (const char* text :
       {"Container failed, exitCode=137. Container killed on request. Exit code is 137",
        "java.lang.OutOfMemoryError: unable to create new native thread",
        "java.io.FileNotFoundException: /data/1/file.out (Too many open files)",
        "java.io.EOFException: End of File Exception between local host is: a",
        "java.lang.NoClassDefFoundError: Could not initialize class a.B",
        "a.HiveException: Hive Runtime Error while processing row {\"log\":\"Permission denied\"}\n"
        "Caused by: java.lang.NullPointerException",
        "a.HiveException: Hive Runtime Error while processing row (tag=0) {}\nCaused by: "
        "java.lang.ClassCastException: a.LongWritable cannot be cast to a.Text"}) {
    EXPECT_EQ(CauseOf(text), "unknown") << text;
  }
}

TEST(Causes, TheInnermostCountsUnlessAnOuterOneDecides) {
  EXPECT_EQ(CauseOf("a.Shuffle$ShuffleError: error in shuffle in Fetcher #1\nCaused by: " +
                    std::string(kHeap)),
            "heap");
  EXPECT_EQ(CauseOf("SemanticException MetaException(message:a.AccessControlException: no)"),
            "permission");
  const ErrorReading am = ReadError(
      "Application application_1_0001 failed 2 times due to AM Container for appattempt_1_0001_02 "
      "exited with  exitCode: -104\nFailing this attempt.Diagnostics: Container is running beyond "
      "physical memory limits.");
  EXPECT_EQ(am.cause->id, "am-failed");
  EXPECT_THAT(am.message, HasSubstr("beyond physical memory"));
}

TEST(Causes, AnUnknownErrorIsItsInnermostException) {
  const ErrorReading error = ReadDiagnostics(
      TaskFailed({"Error: a.HiveException: outer\nCaused by: a.b.OddException: no _col2 in []"}));
  EXPECT_EQ(error.cause->id, "unknown");
  EXPECT_EQ(error.message, "OddException: no _col2 in []");
}

TEST(Failure, IsTheErrorOfMostAttemptsAndNeverWhatAnEarlierOneLeftBehind) {
  const auto cause = [](const std::vector<std::string>& errors) {
    return ReadDiagnostics(TaskFailed(errors)).cause->id;
  };
  EXPECT_EQ(cause({kDisk, kHeap, kDisk, kDisk}), "disk-full");
  EXPECT_EQ(cause({kHeap, kExists, kExists, kExists}), "heap");
  EXPECT_EQ(cause({kLost, kBug, kBug, kBug}), "unknown");
  EXPECT_EQ(cause({kLost, kHeap}), "heap");
  EXPECT_EQ(cause({kDisk, kHeap}), "disk-full");
}

TEST(Failure, IsNeverABystanders) {
  Dag dag;
  dag.state = {"FAILED"};
  dag.diagnostics = {fmt::format(
      "Vertex failed, vertexName=Map 2, vertexId=vertex_1_0001_1_01, diagnostics=[{}, Vertex did "
      "not succeed due to OTHER_VERTEX_FAILURE]\nVertex failed, vertexName=Map 3, "
      "vertexId=vertex_1_0001_1_02, diagnostics=[{}]",
      kHeap, TaskFailed({kBug}))};
  EXPECT_EQ(FailureOf(dag)->vertex, "Map 3");
  EXPECT_EQ(FailureOf(dag)->error.message, "NullPointerException");
}

TEST(Failure, TellsOneHostFromSeveral) {
  const Failure several = *FailureOf(FailedDag({{{"a", kLost}, {"b", kDisk}, {"c", kDisk}}}));
  EXPECT_THAT(several.hosts, ElementsAre("b", "c"));
  EXPECT_THAT(several.host_diagnosis, StartsWith("The same error on 2 hosts"));
  EXPECT_EQ(several.attempts, 3);
  EXPECT_EQ(several.task_id, "task_1700000000000_0007_1_00_000000");
  EXPECT_EQ(several.log_command,
            "yarn logs -applicationId application_1700000000000_0007 -containerId "
            "container_1700000000000_0007_01_000003");

  const auto diagnosis = [](Tasks others) {
    others.insert(others.begin(), Tasks::value_type(2, {"a", kDisk}));
    return FailureOf(FailedDag(others))->host_diagnosis;
  };
  EXPECT_THAT(diagnosis({}), HasSubstr("may not be at fault"));
  EXPECT_THAT(diagnosis({{{"a", ""}}, {{"b", ""}}}), HasSubstr("may not be at fault"));
  EXPECT_THAT(diagnosis({{{"a", kDisk}, {"b", ""}}}), HasSubstr("Check that host"));
  EXPECT_THAT(diagnosis({{{"b", kDisk}, {"c", ""}}}), StartsWith("The same error on 2 hosts"));
}

TEST(Failure, AnyPieceOfAnErrorGivesItsCauseOrUnknown) {
  const std::string whole =
      "Vertex failed, vertexName=Map 1, vertexId=vertex_1_0001_1_00, diagnostics=[" +
      TaskFailed({"Error: a.HiveException: x\nCaused by: " + std::string(kDisk), kDisk}) +
      "]Vertex killed, vertexName=Reducer 2, vertexId=vertex_1_0001_1_01, diagnostics=[Vertex "
      "received Kill, OTHER_VERTEX_FAILURE]DAG did not succeed due to VERTEX_FAILURE.";
  std::mt19937 random(17);
  for (int i = 0; i < 500; ++i) {
    const size_t from = whole.rfind(' ', random() % whole.size()) + 1;
    const std::string piece = whole.substr(from, random() % whole.size());
    EXPECT_THAT(ReadDiagnostics(piece).cause->id, testing::AnyOf("disk-full", "unknown")) << piece;
  }
}

}  // namespace
}  // namespace tezlens::test::failure_test

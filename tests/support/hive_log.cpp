#include "tests/support/hive_log.h"

#include <fmt/core.h>

namespace tezlens::test {

std::string ServerLog::QueryId(int number) {
  return fmt::format("hive_20260105120000_{:08}-aaaa-4bbb-8ccc-dddddddddddd", number);
}

ServerLog& ServerLog::Line(std::string_view text, std::string_view thread) {
  const char* level = text.starts_with("FAILED") ? "ERROR" : "INFO";
  ++seconds_;
  text_ += fmt::format("2026-01-05T12:{:02}:{:02},000 {:>5} [{}] ql.Driver: {}\n", seconds_ / 60,
                       seconds_ % 60, level, thread, text);
  console_ += fmt::format("{:<5} : {}\n", level, text);
  return *this;
}

ServerLog& ServerLog::Compile(int query, std::string_view sql) {
  query_ = QueryId(query);
  sql_ = sql;
  Line(fmt::format("Compiling command(queryId={}): {}", query_, sql_), kHandler);
  return Line(
      fmt::format("Completed compiling command(queryId={}); Time taken: 0.5 seconds", query_),
      kHandler);
}

ServerLog& ServerLog::Execute() {
  return Line(fmt::format("Executing command(queryId={}): {}", query_, sql_));
}

ServerLog& ServerLog::RunDag(int dag, std::string_view caller_suffix) {
  const std::string session =
      "dag to TezSession, sessionName=HIVE-1, applicationId=application_1700000000000_0007";
  Line(
      fmt::format("Submitting {}, dagName=q (Stage-1), callerContext={{ context=HIVE, "
                  "callerType=HIVE_QUERY_ID, callerId={}{} }}",
                  session, query_, caller_suffix));
  Line(fmt::format("Submitted {}, dagId=dag_1700000000000_0007_{}, dagName=q (Stage-1)", session,
                   dag));
  Line("Status: Running (Executing on YARN cluster with App id application_1700000000000_0007)");
  return Line("Map 1: 7/7\tReducer 2: 1(+1)/2\t");
}

ServerLog& ServerLog::FailDag(int dag, std::string_view exception) {
  const std::string vertex = fmt::format(
      "Vertex failed, vertexName=Reducer 2, vertexId=vertex_1700000000000_0007_{}_01, "
      "diagnostics=[Task failed, info=[Error: java.lang.RuntimeException\nCaused by: {}\n]]",
      dag, exception);
  Line("Status: Failed").Line(vertex);
  return Line(
      "FAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.tez.TezTask. " +
      vertex);
}

ServerLog& ServerLog::Complete() {
  return Line(
      fmt::format("Completed executing command(queryId={}); Time taken: 9.0 seconds", query_));
}

}  // namespace tezlens::test

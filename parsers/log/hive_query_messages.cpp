// What Hive logs about a query: its life, its compilation and the DAGs that it submits.

#include "parsers/log/message.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// SET and the like are operations with query ids too, but no queries. Only the logger tells.
size_t ParseOperation(Hit& hit) {
  const auto value = [&](std::string_view key) {
    const size_t at = hit.line.find(key);
    const std::string_view rest = at == kNpos ? "" : hit.line.substr(at + key.size());
    const size_t end = rest.find(", ");
    return end == kNpos ? "" : rest.substr(0, end);
  };
  const std::string_view user = value(" userName=");
  if (!Contains(hit.before, "CommandOperation") && !user.empty() && user != "null") {
    hit.fields.Set(Field::kQueryId, value(" queryId="));
    hit.fields.Set(Field::kUser, user);
    hit.Emit();
  }
  return hit.line.size();
}

const RegisterMessages kHiveQueryMessages({
    // Driver.
    {.kind = EventKind::kCompiling,
     .literal = "Compiling command(",
     .regex = R"(Compiling command\(queryId=(?P<query_id>[^)\s]+)\):(?P<sql>.*))",
     .extent = Message::kRecord,
     .origin = Origin::kClient,
     .samples = {{"Compiling command(queryId=hive_20240102030405_ab-12): \nselect 1\nfrom t",
                  {{"query_id", "hive_20240102030405_ab-12"}, {"sql", "select 1\nfrom t"}}}}},
    {.kind = EventKind::kExecuting,
     .literal = "Executing command(",
     .regex = R"(Executing command\(queryId=(?P<query_id>[^)\s]+)\):(?P<sql>.*))",
     .extent = Message::kRecord,
     .origin = Origin::kClient,
     .samples = {{"Executing command(queryId=hive_20240102030405_ab-12): select 1",
                  {{"sql", "select 1"}}}}},
    {.kind = EventKind::kQueryInterrupted,
     .literal = "Compiling command(",
     .regex = R"(Compiling command\(queryId=(?P<query_id>[^)\s]+)\) has been interrupted)",
     .origin = Origin::kClient,
     .samples = {{"Compiling command(queryId=hive_20240102030405_ab-12) has been interrupted after "
                  "2.0 seconds",
                  {{"query_id", "hive_20240102030405_ab-12"}}}}},
    {.kind = EventKind::kQueryInterrupted,
     .literal = "Executing command(",
     .regex = R"(Executing command\(queryId=(?P<query_id>[^)\s]+)\) has been interrupted)",
     .origin = Origin::kClient,
     .samples = {{"Executing command(queryId=hive_20240102030405_ab-12) has been interrupted after "
                  "2.0 seconds",
                  {{"query_id", "hive_20240102030405_ab-12"}}}}},
    {.kind = EventKind::kCompiled,
     .literal = "Completed compiling command",
     .regex = R"(Completed compiling command\(queryId=(?P<query_id>[^)\s]+)\))"
              R"((?:; Time taken: (?P<seconds>\d+\.\d+))?)",
     .origin = Origin::kClient,
     .samples = {{"Completed compiling command(queryId=hive_20240102030405_ab-12); Time taken: 0.4 "
                  "seconds",
                  {{"query_id", "hive_20240102030405_ab-12"}}}}},
    {.kind = EventKind::kExecuted,
     .literal = "Completed executing command",
     .regex = R"(Completed executing command\(queryId=(?P<query_id>[^)\s]+)\))"
              R"((?:; Time taken: (?P<seconds>\d+\.\d+))?)",
     .origin = Origin::kClient,
     .samples = {{"Completed executing command(queryId=hive_20240102030405_ab-12); Time taken: 9.0 "
                  "seconds",
                  {{"query_id", "hive_20240102030405_ab-12"}}}}},
    {.kind = EventKind::kQueryStarted,
     .literal = "Starting command",
     .regex = R"(Starting command(?:\(queryId=(?P<query_id>[^)\s]+)\))?:(?P<sql>.*))",
     .extent = Message::kRecord,
     .origin = Origin::kClient,
     .samples = {{"Starting command(queryId=hive_20240102030405_ab-12): select 1",
                  {{"query_id", "hive_20240102030405_ab-12"}, {"sql", "select 1"}}},
                 {"Starting command: select 1", {{"sql", "select 1"}}}}},
    {.kind = EventKind::kQueryId,
     .literal = "Query ID = ",
     .regex = R"(Query ID = (?P<query_id>\S+))",
     .origin = Origin::kClient,
     .samples = {{"Query ID = hive_20240102030405_ab-12",
                  {{"query_id", "hive_20240102030405_ab-12"}}}}},
    {.kind = EventKind::kQueryId,
     .literal = "] for queryId: ",
     .lead = "Subscribed to",
     .regex = R"(Subscribed to counters: \[[^\]]*\] for queryId: (?P<query_id>\S+))",
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"Subscribed to counters: [] for queryId: hive_20240102030405_ab-12",
                  {{"query_id", "hive_20240102030405_ab-12"}}}}},
    {.kind = EventKind::kCompileMark,
     .literal = "<PERFLOG method=compile ",
     .regex = R"(<PERFLOG method=compile)",
     .origin = Origin::kClient,
     .samples = {{"<PERFLOG method=compile from=a.Driver>", {}}}},
    {.kind = EventKind::kParsing,
     .literal = "Parsing command: ",
     .regex = R"(Parsing command:(?P<sql>.*))",
     .extent = Message::kRecord,
     .origin = Origin::kClient,
     .samples = {{"Parsing command: select 1", {{"sql", "select 1"}}}}},
    {.kind = EventKind::kQueryAnswered,
     .literal = "Time taken: ",
     .regex = R"(Time taken: (?P<seconds>[\d.]+) seconds(?:, Fetched.*)?$)",
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"Time taken: 6.865 seconds, Fetched: 1 row(s)", {{"seconds", "6865"}}}}},

    // HiveServer2. It takes a query's locks before the line that opens its execution.
    {.kind = EventKind::kQueryId,
     .literal = "Setting lock request transaction",
     .regex = R"(Setting lock request transaction to \S+ for queryId=(?P<query_id>\S+))",
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"Setting lock request transaction to txnid:5 for queryId=q",
                  {{"query_id", "q"}}}}},
    {.kind = EventKind::kQueryId,
     .literal = "Requesting lock for queryId=",
     .regex = R"(Requesting lock for queryId=(?P<query_id>\S+))",
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"Requesting lock for queryId=q", {{"query_id", "q"}}}}},
    {.kind = EventKind::kQueryId,
     .literal = "Requesting: queryId=",
     .regex = R"(Requesting: queryId=(?P<query_id>\w\S*)(?: .*, user:(?P<user>[^,\s]+), host)?)",
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"Requesting: queryId=q LockRequest(component:[], txnid:5, user:ana, hostname:h)",
                  {{"query_id", "q"}, {"user", "ana"}}}}},
    {.kind = EventKind::kQuerySubmitter,
     .literal = "[opType=EXECUTE_STATEMENT, queryId=",
     .parse = ParseOperation,
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"[opType=EXECUTE_STATEMENT, queryId=q, startTime=1, userName=ana, ipAddress=h]",
                  {{"query_id", "q"}, {"user", "ana"}}}}},
    {.kind = EventKind::kQueryCancelled,
     .literal = "Cancelling the query execution: ",
     .regex = R"(Cancelling the query execution: (?P<query_id>\S+))",
     .origin = Origin::kClient,
     .samples = {{"Cancelling the query execution: q", {{"query_id", "q"}}}}},
    {.kind = EventKind::kQueryCancelled,
     .literal = "Cancelling the execution now: ",
     .lead = "Query timed out after",
     .regex = R"((?P<diagnostics>Query timed out after: \d+ seconds)\. Cancelling the execution )"
              R"(now: (?P<query_id>\S+))",
     .origin = Origin::kClient,
     .samples = {{"Query timed out after: 60 seconds. Cancelling the execution now: q",
                  {{"query_id", "q"}, {"diagnostics", "Query timed out after: 60 seconds"}}}}},
    {.kind = EventKind::kQueryUser,
     .literal = "The current user: ",
     .regex = R"(The current user: (?P<user>[^,\s]+), session user)",
     .origin = Origin::kClient,
     .samples = {{"The current user: etl, session user: etl", {{"user", "etl"}}}}},
    {.kind = EventKind::kQueryUser,
     .literal = "User of session id ",
     .regex = R"(User of session id \S+ is (?P<user>\S+))",
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"User of session id 2e67-e05c is etl", {{"user", "etl"}}}}},

    // The compiler. Before Hive 3 no space follows the word table.
    {.kind = EventKind::kFilter,
     .literal = "Filter w/ compacting",
     .regex = R"(Filter w/ compacting: (?P<filter>.*?)(?:; filter w/o compacting.*)?$)",
     .origin = Origin::kClient,
     .samples = {{"Filter w/ compacting: (dt = '1'); filter w/o compacting: (null and (dt = '1'))",
                  {{"filter", "(dt = '1')"}}}}},
    {.kind = EventKind::kScanDirectory,
     .literal = " of table",
     .lead = "Adding ",
     .regex = R"(Adding (?P<path>(?:\w+:)?/.*) of table ?(?P<input>\S+))",
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"Adding s3://lake/events/dt=1 of tablee",
                  {{"path", "s3://lake/events/dt=1"}, {"input", "e"}}},
                 {"Adding s3://lake/events/dt=1 of table e", {{"input", "e"}}}}},
    {.kind = EventKind::kSinkEstimate,
     .literal = "Set parallelism for reduce",
     .regex = R"(Set parallelism for reduce sink RS\[(?P<sink>\d+)\] to: (?P<tasks>\d+))",
     .origin = Origin::kClient,
     .samples = {{"Set parallelism for reduce sink RS[3] to: 10",
                  {{"sink", "3"}, {"tasks", "10"}}}}},
    {.kind = EventKind::kSinkSetByUser,
     .literal = "Parallelism for reduce sink",
     .regex = R"(Parallelism for reduce sink RS\[(?P<sink>\d+)\] set by user to (?P<tasks>\d+))",
     .origin = Origin::kClient,
     .samples = {{"Parallelism for reduce sink RS[3] set by user to 3",
                  {{"sink", "3"}, {"tasks", "3"}}}}},
    {.kind = EventKind::kSinkFixed,
     .literal = "Number of reducers determined",
     .regex = R"(Number of reducers determined to be: (?P<tasks>-?\d+))",
     .origin = Origin::kClient,
     .samples = {{"Number of reducers determined to be: 1", {{"tasks", "1"}}}}},
    {.kind = EventKind::kSinkVertex,
     .literal = "Setting up reduce sink",
     .regex = R"(Setting up reduce sink: RS\[(?P<sink>\d+)\] with following reduce work: )"
              R"((?P<vertex>.+))",
     .origin = Origin::kClient,
     .samples = {{"Setting up reduce sink: RS[3] with following reduce work: Reducer 2",
                  {{"sink", "3"}, {"vertex", "Reducer 2"}}}}},

    // TezClient, TezTask and the monitor.
    {.kind = EventKind::kDagSubmitting,
     .literal = "Submitting dag to TezSession",
     .regex = R"(Submitting dag to TezSession, sessionName=.*?, )"
              R"(applicationId=(?P<id>application_[\d_]+), dagName=(?P<name>.*?)(?:, )"
              R"(callerContext=\{.*callerId=(?P<query_id>\S+) \}\s*)?$)",
     .extent = Message::kRecord,
     .origin = Origin::kClient,
     .samples =
         {{"Submitting dag to TezSession, sessionName=HIVE-1, "
           "applicationId=application_1700000000000_0007, dagName=q(Stage-1), callerContext={ "
           "context=HIVE, callerType=HIVE_QUERY_ID, callerId=hive_20240102030405_ab-12 }",
           {{"id", "application_1700000000000_0007"},
            {"name", "q(Stage-1)"},
            {"query_id", "hive_20240102030405_ab-12"}}}}},
    {.kind = EventKind::kDagSubmitted,
     .literal = "Submitted dag to TezSession",
     .regex = R"(Submitted dag to TezSession, sessionName=.*?, applicationId=(?:\w+, )"
              R"(dagId=)?(?P<id>(?:dag|application)_[\d_]+), dagName=(?P<name>.*))",
     .extent = Message::kRecord,
     .origin = Origin::kClient,
     .samples =
         {{"Submitted dag to TezSession, sessionName=HIVE-1, "
           "applicationId=application_1700000000000_0007, dagId=dag_1700000000000_0007_1, "
           "dagName=q(Stage-1)",
           {{"id", "dag_1700000000000_0007_1"}}},
          {"Submitted dag to TezSession, sessionName=HIVE-1, "
           "applicationId=application_1700000000000_0007, dagName=hive_20240102030405_ab-12:1",
           {{"id", "application_1700000000000_0007"}, {"name", "hive_20240102030405_ab-12:1"}}}}},
    {.kind = EventKind::kDagSubmitted,
     .literal = "HS2 Host: [",
     .regex = R"(HS2 Host: \[[^\]]*\], Query ID: \[(?P<query_id>[^\]]+)\], Dag ID: )"
              R"(\[(?P<id>dag_[\d_]+)\])",
     .origin = Origin::kClient,
     .samples = {{"HS2 Host: [h], Query ID: [hive_20240102030405_ab-12], Dag ID: "
                  "[dag_1700000000000_0007_1], DAG Session ID: [1]",
                  {{"query_id", "hive_20240102030405_ab-12"},
                   {"id", "dag_1700000000000_0007_1"}}}}},
    {.kind = EventKind::kDagRunning,
     .literal = "Status: Running (",
     .regex = R"(Status: Running \([^)]*?(?P<id>application_[\d_]+)\))",
     .origin = Origin::kClient,
     .samples =
         {{"Status: Running (Executing on YARN cluster with App id application_1700000000000_0007)",
           {{"id", "application_1700000000000_0007"}}},
          {"Status: Running (application id: application_1700000000000_0007)",
           {{"id", "application_1700000000000_0007"}}}}},
    {.kind = EventKind::kDagEnded,
     .literal = "Status: DAG finished",
     .regex = R"(Status: DAG (?P<state>finished) successfully(?: in (?P<seconds>[\d.]+) sec)?)",
     .origin = Origin::kClient,
     .samples = {{"Status: DAG finished successfully in 9.10 seconds", {{"state", "finished"}}}}},
    {.kind = EventKind::kDagEnded,
     .literal = "Status: Finished succ",
     .regex = R"(Status: (?P<state>Finished) successfully(?: in (?P<seconds>[\d.]+) sec)?)",
     .origin = Origin::kClient,
     .samples = {{"Status: Finished successfully", {{"state", "Finished"}}}}},
    {.kind = EventKind::kDagEnded,
     .literal = "Status: Failed",
     .regex = R"(Status: (?P<state>Failed))",
     .origin = Origin::kClient,
     .samples = {{"Status: Failed", {{"state", "Failed"}}}}},
    {.kind = EventKind::kDagEnded,
     .literal = "Status: Killed",
     .regex = R"(Status: (?P<state>Killed))",
     .origin = Origin::kClient,
     .samples = {{"Status: Killed", {{"state", "Killed"}}}}},
});

}  // namespace
}  // namespace tezlens

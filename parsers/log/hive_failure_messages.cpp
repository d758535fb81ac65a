// How Hive, its clients and YARN report a query that failed, also as people paste it: inside
// another program's exception, or cut off at either end.

#include <re2/re2.h>

#include <algorithm>

#include "parsers/event/diagnostics.h"
#include "parsers/log/message.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// For a hit that is some other text: only its first byte is used up, and it is not reported.
constexpr size_t kOtherText = 1;

std::string_view ErrorAt(const Hit& hit) {
  return hit.text.substr(0, MessageSize(hit.text, Message::kStackTrace));
}

bool IsQuoted(const Hit& hit) {
  return Contains(hit.before, "Exception") || !EndsPrefix(hit.before);
}

void EmitError(Hit& hit, EventKind kind, std::string_view text, bool quoted) {
  hit.event.kind = kind;
  hit.fields.Set(Field::kDiagnostics, text);
  if (quoted) MarkQuoted(hit.fields);
  hit.Emit();
}

struct VertexReport {
  std::string_view state;
  std::string_view name;
  std::string_view id;
  std::string_view text;
};

std::vector<VertexReport> VerticesIn(std::string_view text) {
  static const RE2 kOpening(R"((Vertex +(failed|killed), +vertexName=([^,]{1,200}), +)"
                            R"(vertexId=(vertex_[\d_]+))(?:, +diagnostics=\[)?)",
                            RE2::Latin1);
  static const RE2 kClosing(R"(Vertex (vertex_[\d_]+) \[([^\]]+)\] killed/failed due to:(\w+))",
                            RE2::Latin1);
  std::vector<VertexReport> vertices;
  std::string_view head = text;
  re2::StringPiece rest(text);
  for (re2::StringPiece opening, state, name, id;
       RE2::FindAndConsume(&rest, kOpening, &opening, &state, &name, &id);) {
    std::string_view& before = vertices.empty() ? head : vertices.back().text;
    before = before.substr(0, opening.data() - before.data());
    vertices.push_back({state, name, id, rest});
  }
  // Where the start is cut off, the end of a vertex's diagnostics still names it.
  if (re2::StringPiece id, name, why; RE2::PartialMatch(head, kClosing, &id, &name, &why)) {
    const bool killed = why == "OTHER_VERTEX_FAILURE" || why == "DAG_TERMINATED";
    vertices.push_back({killed ? "killed" : "failed", name, id, head});
  }
  return vertices;
}

/// Emits each vertex that `text` tells of, once. `text` starts in the hit's line.
bool EmitVertices(Hit& hit, std::string_view text, bool quoted) {
  constexpr size_t kMostVertices = 1000;
  const int64_t first_line = hit.event.line;
  std::vector<std::string_view> seen;
  for (const VertexReport& vertex : VerticesIn(text)) {
    const std::optional<TezId> id = TezId::Parse(vertex.id);
    if (!id || std::ranges::count(seen, vertex.id) > 0) continue;
    if (seen.size() == kMostVertices) break;
    seen.push_back(vertex.id);
    std::string_view own = Trimmed(vertex.text.substr(0, vertex.text.find("DAG did not succeed")));
    if (own.starts_with(", d")) own = {};  // It is cut off inside the word "diagnostics".
    if (own.ends_with(']')) own.remove_suffix(1);
    hit.event.id = *id;
    hit.event.line =
        first_line + std::count(text.data(), std::max(text.data(), vertex.text.data()), '\n');
    hit.fields.Set(Field::kState, vertex.state);
    hit.fields.Set(Field::kVertex, vertex.name);
    EmitError(hit, EventKind::kVertexFailed, own, quoted);
  }
  return !seen.empty();
}

/// Hive's last word on a query, which repeats its DAG's diagnostics.
size_t ParseFailed(Hit& hit) {
  static const RE2 kStart(
      R"((?:Error while \w+ statement: +)?FAILED: +)"
      R"((\w*(?:Exception|Error)|Execution +Error|Hive +Internal +Error|Parse Error|Operation cancelled)"
      R"(|command has been interrupted|Precompiled query has been|unexpected driverstate))",
      RE2::Latin1);
  re2::StringPiece line(hit.line);
  re2::StringPiece start(hit.line);
  if (!hit.line.starts_with("Execution") && !RE2::Consume(&line, kStart, &start)) return kOtherText;
  const std::string_view error = ErrorAt(hit);
  const std::string_view text = error.substr(start.data() - error.data());
  const bool quoted = IsQuoted(hit);
  EmitError(hit, EventKind::kQueryFailed, text, quoted);
  EmitVertices(hit, text, quoted);
  return error.size();
}

size_t ParseVertices(Hit& hit) {
  const std::string_view error = ErrorAt(hit);
  return EmitVertices(hit, error, IsQuoted(hit)) ? error.size() : kOtherText;
}

/// A hit in the middle of a vertex's diagnostics, which began before the first pasted line.
size_t ParseHeadless(Hit& hit) {
  constexpr size_t kLongestHead = 1 << 16;
  if (hit.prefixed) return kOtherText;
  const std::string_view error = ErrorAt(hit);
  // That is the rest of a history event.
  if (Contains(error, ", counters=")) return error.size();
  std::string_view head =
      hit.earlier.substr(hit.earlier.size() - std::min(hit.earlier.size(), kLongestHead));
  for (std::string_view rest = head; !rest.empty();) {
    if (StartsRecord(TakeLine(rest))) head = rest;
  }
  const std::string_view text(hit.text.data() - head.size(), head.size() + error.size());
  hit.event.line -= std::ranges::count(head, '\n');
  if (!EmitVertices(hit, text, true)) EmitError(hit, EventKind::kQueryError, text, true);
  return error.size();
}

/// The AM and YARN log these words too, but not as errors.
bool IsClientsError(const Hit& hit) { return !hit.prefixed || Contains(hit.before, "ERROR"); }

size_t ParseApplicationEnd(Hit& hit) {
  if (!IsClientsError(hit)) return kOtherText;
  const std::string_view error = ErrorAt(hit);
  // In a log, an exception with these words may be of a session that no query has.
  if (IsQuoted(hit) && Contains(hit.earlier, "\n") &&
      !hit.before.starts_with("Exception in thread"))
    return kOtherText;
  EmitError(hit, EventKind::kQueryError, error, IsQuoted(hit));
  return error.size();
}

/// The AM logs these words as an error too, and then has the DAG's own end.
size_t ParseOnConsole(Hit& hit) {
  return hit.event.time == kNoTime && !IsQuoted(hit) ? ParseApplicationEnd(hit) : kOtherText;
}

size_t ParseKill(Hit& hit) {
  if (!Contains(hit.before, "ERROR") && (hit.prefixed || !Contains(hit.earlier, "Dag received [")))
    return kOtherText;
  EmitError(hit, EventKind::kDagEnded, hit.line, false);
  return hit.line.size();
}

/// The JDBC driver's own words for a query that was stopped, in Beeline or in a Java exception.
size_t ParseStopped(Hit& hit) {
  const std::string_view text = hit.line.substr(hit.line.find("Query "));
  const std::string_view lead(hit.line.data() - hit.before.size(),
                              hit.before.size() + hit.line.size() - text.size());
  if (!lead.ends_with("java.sql.SQLException: ") &&
      !lead.ends_with("java.sql.SQLTimeoutException: ") && Trimmed(lead) != "Error:")
    return kOtherText;
  EmitError(hit, EventKind::kQueryInterrupted, text.substr(0, text.rfind(" (state=")), false);
  return hit.line.size();
}

/// Hive tries again after this, so it is the query's error only if nothing shows that a DAG ran.
size_t ParseSubmitFailed(Hit& hit) {
  constexpr size_t kNear = 32 << 10;
  const std::string_view next = hit.text.substr(0, kNear);
  const size_t failed = next.find("FAILED: ");
  if (Contains(next.substr(0, failed), "Status: Running")) return kOtherText;
  const std::string_view error = ErrorAt(hit);
  // A log has "Failed to execute tez graph" after a second failure. The Hive CLI's console has not.
  const bool confirmed = hit.event.time == kNoTime && failed != kNpos;
  EmitError(hit, EventKind::kQueryError, error.substr(0, error.find(" stack trace: [")),
            !confirmed);
  return error.size();
}

Message Parsed(EventKind kind, std::string_view literal, size_t (*parse)(Hit&),
               Message::Sample sample, std::string_view lead = {}) {
  return {.kind = kind,
          .literal = literal,
          .lead = lead,
          .parse = parse,
          .extent = Message::kStackTrace,
          .origin = Origin::kClient,
          .samples = {std::move(sample)}};
}

Message Matched(EventKind kind, std::string_view literal, std::string_view regex,
                Message::Extent extent, Message::Sample sample) {
  return {.kind = kind,
          .literal = literal,
          .regex = regex,
          .extent = extent,
          .origin = Origin::kClient,
          .common = true,
          .samples = {std::move(sample)}};
}

Message Common(Message message) {
  message.common = true;
  return message;
}

const RegisterMessages kHiveFailureMessages({
    // Driver, and the clients that quote it.
    Common(Parsed(EventKind::kQueryFailed, "FAILED: ", ParseFailed,
                  {"FAILED: SemanticException [Error 10001]: Table not found 't'",
                   {{"diagnostics", "SemanticException [Error 10001]: Table not found 't'"}}})),
    Parsed(EventKind::kQueryFailed, "Error while processing statement: ", ParseFailed,
           {"java.sql.SQLException: Error while processing statement: FAILED: Execution Error, "
            "return code 2 from a.TezTask. Vertex failed, vertexName=Map 1, "
            "vertexId=vertex_1700000000000_0007_1_02, diagnostics=[no disk]DAG did not succeed",
            {{"vertex", "Map 1"}, {"diagnostics", "no disk"}}}),
    Parsed(EventKind::kQueryFailed, "Error while compiling statement: ", ParseFailed,
           {"a.HiveSQLException: Error while compiling statement: FAILED: ParseException line 1:0",
            {{"diagnostics", "ParseException line 1:0"}}}),
    Parsed(EventKind::kQueryFailed, "Execution Error, return code ", ParseFailed,
           {"Execution Error, return code 1 from a.MoveTask",
            {{"diagnostics", "Execution Error, return code 1 from a.MoveTask"}}}),
    Matched(EventKind::kQueryInterrupted, "Error: Query timed out after",
            R"(Error: (?P<diagnostics>Query timed out after \d+ seconds))", Message::kLine,
            {"Error: Query timed out after 0 seconds (state=,code=0)",
             {{"diagnostics", "Query timed out after 0 seconds"}}}),
    Parsed(EventKind::kQueryInterrupted, "Exception: Query timed out after", ParseStopped,
           {"java.sql.SQLTimeoutException: Query timed out after 9 seconds",
            {{"diagnostics", "Query timed out after 9 seconds"}}}),
    Parsed(EventKind::kQueryInterrupted, "Query was cancelled", ParseStopped,
           {"Error: Query was cancelled (state=01000,code=0)",
            {{"diagnostics", "Query was cancelled"}}}),

    // Fetching the rows: the Hive CLI, Beeline, and ThriftCLIService before Hive 4 and in it.
    Matched(EventKind::kQueryFailed, "Failed with exception ",
            R"(Failed with exception (?P<diagnostics>java\.io\.IOException:\S.*))", Message::kLine,
            {"Failed with exception java.io.IOException:java.io.EOFException",
             {{"diagnostics", "java.io.IOException:java.io.EOFException"}}}),
    Matched(EventKind::kQueryFailed, "Error: java.io.IOException: ",
            R"(Error: (?P<diagnostics>java\.io\.IOException: .*) \(state=\w*,code=\d+\)$)",
            Message::kLine,
            {"Error: java.io.IOException: no rows (state=,code=0)",
             {{"diagnostics", "java.io.IOException: no rows"}}}),
    Matched(EventKind::kQueryFailed, "Error fetching results:",
            R"(Error fetching results:\s*\S*HiveSQLException: )"
            R"((?P<diagnostics>java\.io\.IOException.*))",
            Message::kStackTrace,
            {"Error fetching results: \na.HiveSQLException: java.io.IOException: no rows",
             {{"diagnostics", "java.io.IOException: no rows"}}}),
    Matched(
        EventKind::kQueryFailed, "Failed fetch results [request",
        R"(Failed fetch results \[[^\n]*\s*\S*HiveSQLException: )"
        R"((?P<diagnostics>java\.io\.IOException.*))",
        Message::kStackTrace,
        {"Failed fetch results [request: R()]\na.HiveSQLException: java.io.IOException: no rows",
         {{"diagnostics", "java.io.IOException: no rows"}}}),

    // What a stage logs before the FAILED line.
    Matched(EventKind::kQueryError, "Failed with exception ",
            R"(Failed with exception (?P<diagnostics>\S.*))", Message::kStackTrace,
            {"Failed with exception Unable to move source a to destination b",
             {{"diagnostics", "Unable to move source a to destination b"}}}),
    Matched(EventKind::kQueryError, "Failed to execute tez graph",
            R"((?P<diagnostics>Failed to execute tez graph.*))", Message::kStackTrace,
            {"Failed to execute tez graph.\na.NoQueueException: etl",
             {{"diagnostics", "Failed to execute tez graph.\na.NoQueueException: etl"}}}),
    Parsed(EventKind::kQueryError, "Dag submit failed due to ", ParseSubmitFailed,
           {"Dag submit failed due to no queue stack trace: [a.B.c(B.java:1)] retrying...",
            {{"diagnostics", "Dag submit failed due to no queue"}}}),
    Matched(EventKind::kQueryError, "Commit failed for output: ",
            R"((?P<diagnostics>Commit failed for output: .*))", Message::kStackTrace,
            {"Commit failed for output: outputName:out_Map 1",
             {{"diagnostics", "Commit failed for output: outputName:out_Map 1"}}}),
    Parsed(EventKind::kQueryError, " due to AM Container for ", ParseApplicationEnd,
           {"Application application_1_0007 failed 2 times due to AM Container for a",
            {{"diagnostics",
              "Application application_1_0007 failed 2 times due to AM Container for a"}}},
           "Application application_"),
    Parsed(EventKind::kQueryError, " was killed by user ", ParseApplicationEnd,
           {"Application application_1_0007 was killed by user ana",
            {{"diagnostics", "Application application_1_0007 was killed by user ana"}}},
           "Application application_"),

    // A DAG's diagnostics, as the client prints them.
    Parsed(EventKind::kVertexFailed, "Vertex failed, vertexName", ParseVertices,
           {"Vertex failed, vertexName=Map 1, vertexId=vertex_1700000000000_0007_1_02, "
            "diagnostics=[no disk]",
            {{"state", "failed"}, {"vertex", "Map 1"}, {"diagnostics", "no disk"}}}),
    Parsed(EventKind::kVertexFailed, "Vertex killed, vertexName", ParseVertices,
           {"Vertex killed, vertexName=Map 1, vertexId=vertex_1700000000000_0007_1_02, "
            "diagnostics=[no disk]",
            {{"state", "killed"}, {"vertex", "Map 1"}, {"diagnostics", "no disk"}}}),
    Parsed(EventKind::kVertexFailed, "] killed/failed due to:", ParseHeadless,
           {"Caused by: no disk\n]], Vertex vertex_1700000000000_0007_1_02 [Map 1] killed/failed "
            "due to:OWN_TASK_FAILURE]",
            {{"state", "failed"}, {"vertex", "Map 1"}}}),
    Parsed(EventKind::kVertexFailed, " failed, info=[", ParseHeadless,
           {"TaskAttempt 3 failed, info=[no disk",
            {{"diagnostics", "TaskAttempt 3 failed, info=[no disk"}}}),
    Parsed(EventKind::kQueryError, "Error while running task ( failure )", ParseHeadless,
           {"Error while running task ( failure ) : no disk",
            {{"diagnostics", "Error while running task ( failure ) : no disk"}}}),
    Parsed(EventKind::kQueryError, "Failure while running task:", ParseHeadless,
           {"Failure while running task:no disk",
            {{"diagnostics", "Failure while running task:no disk"}}}),
    Parsed(EventKind::kQueryError, "Vertex's TaskResource is beyond", ParseOnConsole,
           {"Vertex's TaskResource is beyond the cluster",
            {{"diagnostics", "Vertex's TaskResource is beyond the cluster"}}}),
    Parsed(EventKind::kQueryError, "Counters limit exceeded: ", ParseOnConsole,
           {"Counters limit exceeded: 121", {{"diagnostics", "Counters limit exceeded: 121"}}}),
    Parsed(EventKind::kDagEnded, "Received message to shutdown AM", ParseKill,
           {"ERROR : Received message to shutdown AM from ana",
            {{"diagnostics", "Received message to shutdown AM from ana"}}}),
    Parsed(EventKind::kDagEnded, "Sending client kill from ", ParseKill,
           {"ERROR : Sending client kill from ana",
            {{"diagnostics", "Sending client kill from ana"}}}),
});

}  // namespace
}  // namespace tezlens

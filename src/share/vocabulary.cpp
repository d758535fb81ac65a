#include "src/share/vocabulary.h"

#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "rules/model/settings.h"

namespace tezlens {
namespace {

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

constexpr std::string_view kFailurePattern =
    // Java, Hadoop, Hive and Tez.
    R"(\b((?:AMUserCode|AccessControl|AmazonS3|ArrayIndexOutOfBounds|BlockMissing|ClassCast)"
    R"(|ClassNotFound|Connect|EOF|Execution|FileFormat|FileNotFound|Hive|IO|IllegalArgument)"
    R"(|IllegalState|IndexOutOfBounds|Interrupted|InvalidInput|NullPointer|NumberFormat|Parse)"
    R"(|Runtime|Semantic|SerDe|SocketTimeout|TezUnchecked|UnknownHost)"
    R"(|UnsupportedOperation)Exception)"
    R"(|(?:MapJoinMemoryExhaustion|NoClassDefFound|NoSuchMethod|OutOfMemory|StackOverflow)Error)"
    // Why Tez ends a vertex.
    R"(|AM_USERCODE_FAILURE|COMMIT_FAILURE|DAG_KILL|DAG_TERMINATED|OTHER_VERTEX_FAILURE)"
    R"(|OWN_TASK_FAILURE|ROOT_INPUT_INIT_FAILURE|INIT_FAILURE)"
    // Messages.
    R"(|AccessDenied|GC overhead limit exceeded|Illegal Capacity: -\d+|Java heap space)"
    R"(|Invalid max/min group lengths(?:\. Required min>0, max>=min\. +max: -?\d+ min: -?\d+)?)"
    R"(|No space left on device|None of the grouping parameters|Permission denied|Slow ?Down)"
    R"(|Table not found|Unexpected end of input stream|does not exist|reduce your request rate)"
    R"(|running beyond physical memory limits)\b)";

}  // namespace

bool IsNumericId(std::string_view id) {
  static const RE2 pattern(R"((?:application|dag|vertex|container(?:_e\d+)?)(?:_\d+){2,4})");
  return RE2::FullMatch(id, pattern);
}

bool IsHiveVertexName(std::string_view name) {
  static const RE2 pattern(R"((?:Map|Reducer|Union) \d{1,5}|File Merge)");
  return RE2::FullMatch(name, pattern);
}

bool IsPlainSetting(std::string_view key, std::string_view value) {
  static const RE2 plain(R"((?i)-?\d+(?:\.\d+)?[fl]?|true|false)");
  static const RE2 of_memory(
      R"((?:tez\.(?:am|task)\.resource\.(?:memory\.mb|cpu\.vcores)|hive\.tez\.cpu\.vcores)"
      R"(|mapreduce\.(?:map|reduce)\.memory\.mb|tez\.container\.max\.java\.heap\.fraction)"
      R"(|yarn\.scheduler\.(?:min|max)imum-allocation-mb|yarn\.nodemanager\.resource\.memory-mb)"
      R"(|yarn\.nodemanager\.(?:[pv]mem-check-enabled|vmem-pmem-ratio))"
      R"(|tez\.runtime\.(?:io\.sort\.(?:mb|factor)|unordered\.output\.buffer\.size-mb))"
      R"(|tez\.runtime\.shuffle\.(?:(?:fetch\.buffer|memory\.limit|merge)\.percent|parallel\.copies))"
      R"(|tez\.task\.scale\.memory\.(?:enabled|reserve-fraction))"
      R"(|hive\.auto\.convert\.join(?:\.noconditionaltask(?:\.size)?)?)"
      R"(|hive\.map\.aggr(?:\.hash\.percentmemory)?))");
  static const RE2 of_scheduling(
      R"(tez\.am\.container\.(?:reuse\.(?:(?:(?:rack|non-local)-fallback\.)?enabled)"
      R"(|locality\.delay-allocation-millis)|idle\.release-timeout-(?:min|max)\.millis))"
      R"(|tez\.am\.(?:am-rm\.heartbeat\.interval-ms\.max|session\.min\.held-containers)"
      R"(|preemption\.heartbeats-between-preemptions))"
      R"(|tez\.shuffle-vertex-manager\.(?:min|max)-src-fraction)");
  const bool of_counts =
      IsOneOf(key, {kWavesKey, kMinSizeKey, kMaxSizeKey, kSplitCountKey, kByLengthKey, kByCountKey,
                    kContainerSizeKey, kReducersKey, kBytesPerReducerKey, kMaxReducersKey,
                    kAutoReduceKey, kMinFactorKey, kMaxFactorKey, "mapred.reduce.tasks"});
  return (of_counts || RE2::FullMatch(key, of_memory) || RE2::FullMatch(key, of_scheduling)) &&
         RE2::FullMatch(value, plain);
}

std::string MemoryFlagsOf(std::string_view key, std::string_view value) {
  static const RE2 flag(
      R"((?:^|\s)(-X(?:m[xsn]|ss)\d+[kKmMgG]?|-XX:Max(?:Direct|Meta)\w{0,10}Size=\d+[kKmMgG]?)"
      R"(|-XX:[+-]Use(?:G1|Parallel|Serial|ConcMarkSweep|Z)GC)\b)");
  if (!IsOneOf(key, {"hive.tez.java.opts", "tez.am.launch.cmd-opts", "tez.task.launch.cmd-opts",
                     "mapreduce.map.java.opts", "mapreduce.reduce.java.opts"}))
    return "";
  std::string flags;
  re2::StringPiece rest(value);
  for (std::string next; RE2::FindAndConsume(&rest, flag, &next);) flags += next + " ";
  // Advice that would replace the whole value must not take this for all of it.
  if (flags.size() > value.size()) return flags.substr(0, value.size());
  return value.empty() ? "" : flags + "(other options withheld)";
}

bool IsKnownCounter(std::string_view group, std::string_view name) {
  static const RE2 of_tez(R"(org\.apache\.tez\.common\.counters\.(?:Task|DAG)Counter)");
  static const RE2 of_file_system(
      R"((?:FILE|HDFS|S3[AN]?|ABFSS?|WASBS?|GS|OFS|VIEWFS)_(?:BYTES_(?:READ|WRITTEN)|(?:LARGE_READ|READ|WRITE)_OPS))");
  static const RE2 of_hive(
      R"(CREATED_(?:FILES|DYNAMIC_PARTITIONS)|DESERIALIZE_ERRORS|RECORDS_OUT_(?:\d+|OPERATOR_[A-Z]+_\d+))"
      R"(|(?:RECORDS_(?:IN|OUT_INTERMEDIATE)|(?:RAW|GROUPED)_INPUT_SPLITS|INPUT_(?:FILES|DIRECTORIES)))"
      R"(_(?:Map|Reducer)_\d+)");
  return RE2::FullMatch(group, of_tez) || RE2::FullMatch(name, of_file_system) ||
         RE2::FullMatch(name, of_hive);
}

std::string KnownTezWord(std::string_view word) {
  static const RE2 pattern(
      R"(SCATTER_GATHER|BROADCAST|ONE_TO_ONE|CUSTOM|UNKNOWN_ERROR|(?:IN|EX)TERNAL_PREEMPTION)"
      R"(|TERMINATED_(?:BY_CLIENT|AT_SHUTDOWN|AT_RECOVERY|(?:IN)?EFFECTIVE_SPECULATION|ORPHANED))"
      R"(|(?:APPLICATION|FRAMEWORK|INPUT_READ|OUTPUT_WRITE|NODE_DISK|TASK_HEARTBEAT|COMMUNICATION)_ERROR)"
      R"(|OUTPUT_LOST|NO_PROGRESS|CONTAINER_(?:LAUNCH_FAILED|EXITED|STOPPED)|NODE_FAILED|SERVICE_BUSY)"
      R"(|INTERRUPTED_BY_(?:SYSTEM|USER))");
  return std::string(RE2::FullMatch(word, pattern) ? word : "OTHER");
}

std::string KnownPhase(std::string_view phase) {
  const bool known =
      IsOneOf(phase, {"compile_wait", "compile", "locks", "prepare", "session", "session_pool",
                      "submit", "move", "stats", "ddl", "dependency_collection"});
  return std::string(known ? phase : "other");
}

std::string KnownState(std::string_view state) {
  const bool known =
      IsOneOf(state, {"", "NEW", "SUBMITTED", "INITIALIZING", "INITED", "RUNNING", "COMMITTING",
                      "TERMINATING", "SUCCEEDED", "FAILED", "KILLED", "ERROR"});
  return std::string(known ? state : "OTHER");
}

std::string KnownVersion(std::string_view version) {
  static const RE2 pattern(R"(^(\d\.\d{1,2}(?:\.\d{1,2})?))");
  std::string release;
  RE2::PartialMatch(version, pattern, &release);
  return release;
}

std::string KnownFailures(std::string_view diagnostics) {
  static const RE2 pattern(kFailurePattern);
  if (diagnostics.empty()) return "";
  re2::StringPiece rest(diagnostics);
  std::vector<std::string> seen;
  std::string text;
  for (std::string phrase; RE2::FindAndConsume(&rest, pattern, &phrase);) {
    if (std::ranges::find(seen, phrase) != seen.end()) continue;
    text += (seen.empty() ? "" : ": ") + phrase;
    seen.push_back(phrase);
  }
  return text.empty() ? "(text withheld)" : text + " (other text withheld)";
}

std::string KnownScheme(std::string_view scheme) {
  const bool known = IsOneOf(scheme, {"abfs", "abfss", "adl", "file", "gs", "hdfs", "ofs", "s3",
                                      "s3a", "s3n", "viewfs", "wasb", "wasbs"});
  return std::string(known ? scheme : "fs");
}

}  // namespace tezlens

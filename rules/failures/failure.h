#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/facts.h"
#include "rules/failures/error.h"

namespace tezlens {

/// Why a query or a DAG failed or was killed. Empty text is unknown.
struct Failure {
  struct FailedAttempt {
    int32_t number = 0;
    std::string host;
    std::string container_id;
    ErrorReading error;
    Position at;
  };

  std::string query_id;
  std::string dag_id;
  std::string state;  ///< FAILED or KILLED.
  ErrorReading error;
  Position at;
  std::string vertex;
  bool in_am = false;  ///< The AM threw it, while it made splits or committed.
  std::string task_id;
  std::optional<int64_t> attempts;  ///< Of that task, with those that were killed.
  std::vector<FailedAttempt> failed_attempts;
  /// Where this error struck that task, or any other of its vertex.
  std::vector<std::string> hosts;
  /// A sentence on whether the error depends on the host.
  std::string host_diagnosis;
  std::string container_id;  ///< Of the first attempt that had the error.
  std::string remedy;
  std::string log_command;  ///< Fetches the log that has the whole error.

  /// The cause and its place, as a sentence without its full stop.
  std::string Summary() const;
};

/// The failure of a DAG, or of the query that it stands for. Its tasks, if loaded, add the hosts.
std::optional<Failure> FailureOf(const Dag& dag);
/// For a query with no DAG.
std::optional<Failure> FailureOf(const Query& query);

}  // namespace tezlens

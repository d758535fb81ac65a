#include "rules/failures/hosts.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "rules/units.h"

namespace tezlens {
namespace {

/// More failed attempts than this add nothing to the answer.
constexpr int kMostRead = 200;

/// What became of the other tasks of a vertex.
struct OtherTasks {
  std::set<std::string> failed_on;     ///< With the same error.
  std::set<std::string> succeeded_on;  ///< Any task.
  int64_t recovered = 0;               ///< They had the same error, and succeeded on another host.
};

OtherTasks ReadOtherTasks(const Vertex& vertex, const std::string& kind) {
  OtherTasks others;
  int read = 0;
  for (const Task& task : vertex.task_list) {
    std::string_view failed_on;
    for (const Attempt& attempt : task.attempts) {
      if (attempt.host.empty()) continue;
      if (attempt.state == "SUCCEEDED") {
        others.succeeded_on.emplace(attempt.host);
        others.recovered += !failed_on.empty() && failed_on != attempt.host ? 1 : 0;
      } else if (attempt.state == "FAILED" && ++read <= kMostRead &&
                 ErrorOf(attempt).Kind() == kind) {
        others.failed_on.emplace(attempt.host);
        failed_on = attempt.host;
      }
    }
  }
  return others;
}

std::string OnOneHost(const std::string& host, int64_t attempts, const OtherTasks& others) {
  if (others.recovered > 0) {
    return fmt::format(
        "Only on this host, {}: {} failed there in the same way and then succeeded elsewhere. "
        "Check that host first.",
        host, Counted(others.recovered, "other task"));
  }
  if (attempts < 2) return "";
  if (!others.succeeded_on.empty() && !others.succeeded_on.contains(host)) {
    return fmt::format(
        "Only on this host, {}: no task of the vertex succeeded there, and some did elsewhere. "
        "Check that host first.",
        host);
  }
  return fmt::format(
      "Only on this host, {}, but the task was tried on no other. The host may not be at fault.",
      host);
}

}  // namespace

ErrorReading ErrorOf(const Attempt& attempt) {
  ErrorReading error = ReadError(attempt.diagnostics);
  if (error.known()) return error;
  ErrorReading by_name = ReadError(attempt.termination_cause);
  if (!by_name.known()) return error;
  if (!error.message.empty()) by_name.message = error.message;
  return by_name;
}

void JudgeHosts(const Vertex* vertex, Failure& failure) {
  const std::string kind = failure.error.Kind();
  const auto add = [&](const std::string& host) {
    if (std::ranges::find(failure.hosts, host) == failure.hosts.end())
      failure.hosts.push_back(host);
  };
  int64_t attempts = 0;
  bool all_placed = true;
  bool elsewhere = false;
  for (const Failure::FailedAttempt& attempt : failure.failed_attempts) {
    if (attempt.error.Kind() != kind) continue;
    ++attempts;
    all_placed &= !attempt.host.empty();
    if (!attempt.host.empty()) add(attempt.host);
  }
  const OtherTasks others = vertex != nullptr ? ReadOtherTasks(*vertex, kind) : OtherTasks();
  for (const std::string& host : others.failed_on) add(host);
  for (const Failure::FailedAttempt& attempt : failure.failed_attempts)
    elsewhere |=
        !attempt.host.empty() && !failure.hosts.empty() && attempt.host != failure.hosts[0];
  if (failure.hosts.size() > 1) {
    failure.host_diagnosis =
        fmt::format("The same error on {} hosts, so it does not depend on where the task runs.",
                    failure.hosts.size());
  } else if (!failure.hosts.empty() && all_placed) {
    failure.host_diagnosis =
        elsewhere ? fmt::format("Only on this host, {}. Elsewhere the task failed in another way.",
                                failure.hosts.front())
                  : OnOneHost(failure.hosts.front(), attempts, others);
  }
}

}  // namespace tezlens

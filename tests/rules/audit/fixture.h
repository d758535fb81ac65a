#pragma once

// Facts built in code, for the tests of the audit rules.

#include <memory>
#include <string>
#include <vector>

#include "rules/audit/auditor.h"

namespace tezlens::test {

constexpr int64_t kMiB = 1 << 20;
constexpr int64_t kGiB = 1 << 30;
constexpr int64_t kEpoch = 1'700'000'000'000;

inline Number At(int64_t value, int64_t line = 1) {
  static const auto kSource = std::make_shared<const std::string>("am.log");
  return {value, {kSource, line}};
}

/// A healthy scan of 900 files of 20 MiB that `slots` slots group, as the checks would leave it.
Vertex Scan(int64_t slots = 100);
/// Gives the scan other files, and `made` tasks for them.
void SetInput(Vertex& scan, int64_t files, int64_t bytes, int64_t made);
Vertex Reducer(int64_t planned, int64_t tasks);
/// Gives the vertex these tasks, which start together.
void RunTasks(Vertex& vertex, const std::vector<int64_t>& durations_ms, int64_t wait_ms = 0);
Dag DagOf(std::vector<Vertex> vertices, int application = 1, std::string sql = "select 1 from t");

struct Audited {
  std::vector<Finding> findings;
  Coverage coverage;
};

Audited Audit(std::string_view rule, const std::vector<Dag>& dags);
inline Audited Audit(std::string_view rule, const Vertex& vertex) {
  return Audit(rule, {DagOf({vertex})});
}

}  // namespace tezlens::test

#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "rules/audit/finding.h"
#include "rules/audit/rule.h"
#include "rules/facts.h"

namespace tezlens {

/// Runs rules over DAGs, one at a time. It keeps neither DAGs nor findings. Their questions are
/// left open, for the caller to answer those that it cares for: see remedy.h.
class Auditor {
 public:
  struct Run {
    Rule rule;
    Coverage coverage;
    std::unique_ptr<Tracker> tracker;
  };
  using Sink = std::function<void(Finding&)>;

  explicit Auditor(Sink sink, const std::vector<Rule>& rules = AuditRules());

  /// Gives the sink the findings about `dag` alone. It must be checked, and have its tasks.
  void Add(const Dag& dag);
  /// Gives the sink the findings that compare DAGs; call it once. `lookup` fetches again the few
  /// DAGs that these are about, as Add saw them. Without it they lack their query and cause.
  void Finish(const DagLookup& lookup = {});

  const std::vector<Run>& runs() const { return runs_; }
  int64_t dags() const { return dags_; }
  int64_t vertices() const { return vertices_; }

 private:
  void Emit(Finding& finding, uint64_t identity);

  Sink sink_;
  std::vector<Run> runs_;
  int64_t dags_ = 0;
  int64_t vertices_ = 0;
};

}  // namespace tezlens

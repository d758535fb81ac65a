#pragma once

#include <functional>
#include <map>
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
  struct RuleCoverage {
    Rule rule;
    Coverage coverage;
    std::unique_ptr<Tracker> tracker;
  };
  using Sink = std::function<void(Finding&)>;

  explicit Auditor(Sink sink, const std::vector<Rule>& rules = AuditRules());

  /// Shows the rules that compare DAGs one from before those that are audited, oldest first.
  void Recall(const Dag& dag);
  /// Gives the sink the findings about `dag` alone. It must be checked, and have its tasks.
  void Add(const Dag& dag);
  /// The same for a query that has no DAG.
  void Add(const Query& query);
  /// Gives the sink the findings that compare DAGs; call it once. `lookup` fetches again the few
  /// DAGs that these are about, as Add saw them. Without it they lack their query and cause.
  void Finish(const DagLookup& lookup = {});

  const std::vector<RuleCoverage>& runs() const { return runs_; }
  int64_t dags() const { return dags_; }
  /// Those without a DAG that failed or were killed.
  int64_t failed_queries() const { return failed_queries_; }
  int64_t vertices() const { return vertices_; }

 private:
  /// The fingerprint of each rule's first finding about a DAG's vertices.
  using Fingerprints = std::map<std::string, std::string, std::less<>>;

  /// A rule's finding, before the causes of others have taken their place.
  struct Candidate {
    const Rule* rule = nullptr;
    const VertexTimes* timing = nullptr;  ///< Null for a finding about the DAG.
    Finding finding;
  };

  std::vector<Candidate> Judge(const DagTimes& times, uint64_t shape_id);
  void EmitForDag(Candidate& candidate, const Dag& dag, const std::string& shape,
                  const Fingerprints& found);
  void Emit(Finding& finding, uint64_t identity);

  Sink sink_;
  std::vector<RuleCoverage> runs_;
  int64_t dags_ = 0;
  int64_t failed_queries_ = 0;
  int64_t vertices_ = 0;
};

}  // namespace tezlens

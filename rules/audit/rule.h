#pragma once

// What a file in rules/audit/rules/ is made of.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rules/audit/dag_times.h"
#include "rules/audit/finding.h"
#include "rules/facts.h"

namespace tezlens {

struct Threshold {
  std::string_view name;
  double value;
  std::string_view meaning;
};

/// A vertex before a rule.
struct Subject {
  const Dag& dag;
  const Vertex& vertex;
  const TaskTimes& times;
  const DagTimes& run;
  const VertexTimes& timing;
  uint64_t shape_id;  ///< 0 if the query is unknown.
  /// For trackers: the rule whose finding advises on this vertex's count, if one does.
  std::string_view count_advised_by;
};

/// A rule's answer for one vertex or DAG.
struct Judgement {
  enum Result { kNotApplicable, kQuiet, kUnknown, kFired };

  static Judgement NotApplicable() { return {kNotApplicable}; }
  static Judgement Quiet() { return {kQuiet}; }
  /// `missing` is a literal that follows "no", such as "task times".
  static Judgement Unknown(std::string_view missing) { return {kUnknown, missing}; }
  /// The auditor adds the rule, the ids, the shape and the container time.
  static Judgement Fired(Finding finding) {
    return {kFired, "", std::make_unique<Finding>(std::move(finding))};
  }

  Result result;
  std::string_view missing;
  std::unique_ptr<Finding> finding;
};

/// How many vertices or DAGs a rule judged, and how many it could not, by what was missing.
struct Coverage {
  int64_t judged = 0;
  int64_t fired = 0;  ///< Of those, with any that gave way to the finding about their cause.
  std::map<std::string_view, int64_t> missing;

  int64_t unjudged() const;
};

/// Calls its second argument with the DAG of the given id, if it can find it.
using DagLookup =
    std::function<void(const std::string& dag_id, const std::function<void(const Dag&)>&)>;

/// The memory of a rule that compares DAGs. It keeps a few numbers for each AM or query shape.
class Tracker {
 public:
  /// Takes a finding whose `dag_id`, `vertex` and `container_ms` are set. Its repeats are the
  /// findings with the same `identity`.
  using Report = std::function<void(Finding, uint64_t identity)>;

  virtual ~Tracker() = default;
  /// Takes a DAG from before those that are audited, without its tasks. It is not to be judged.
  virtual void Recall(const Dag& /*dag*/) {}
  virtual void Observe(const Subject& subject, Coverage& coverage) = 0;
  virtual void Finish(const DagLookup& lookup, Coverage& coverage, const Report& report) = 0;
};

struct Rule {
  std::string_view id;
  Severity severity = Severity::kWarning;
  std::string_view summary;
  std::string_view doc;  ///< Markdown, with headings of the third level.
  std::vector<Threshold> thresholds;
  /// A rule has one or more of these four. It gets itself back, with the thresholds in force.
  Judgement (*judge)(const Subject&, const Rule&) = nullptr;
  std::unique_ptr<Tracker> (*track)(const Rule&) = nullptr;
  /// A query that has no DAG comes as one with no id.
  Judgement (*judge_dag)(const Dag&, const Rule&) = nullptr;
  Judgement (*judge_run)(const DagTimes&, const Rule&) = nullptr;
  /// A rule about vertices that names the cause of this one's finding, and whose group it joins.
  std::string_view explained_by;
  /// Rules that find a cause of what this one finds. Its finding is dropped for one of theirs,
  /// about the same vertex or the whole DAG, that wastes at least half as much time.
  std::vector<std::string_view> symptom_of;

  /// The value of a threshold that the rule declares.
  double operator[](std::string_view threshold) const;
};

/// Every rule with its defaults, by id.
const std::vector<Rule>& AuditRules();

/// A constant of this type in a rule's file adds the rule.
struct RegisterRule {
  explicit RegisterRule(Rule rule);
};

Evidence Logged(std::string name, const Number& number, Evidence::Unit unit = Evidence::kCount);
Evidence Recomputed(std::string name, int64_t value, Evidence::Unit unit = Evidence::kCount,
                    Position at = {});

}  // namespace tezlens

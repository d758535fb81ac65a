#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

enum class Severity { kInfo, kWarning, kError };

std::string_view Name(Severity severity);
std::optional<Severity> SeverityNamed(std::string_view name);

/// A number that a finding rests on.
struct Evidence {
  enum Unit { kCount, kBytes, kMegabytes, kMilliseconds };
  enum Basis { kLogged, kRecomputed, kEstimated };

  std::string name;  ///< Fixed words, such as "input files".
  int64_t value = 0;
  Unit unit = kCount;
  Basis basis = kLogged;
  Position at;

  /// The value with its unit: "8,646", "167.7 GiB".
  std::string Amount() const;
  /// "am.log:4" for a logged number; else its basis, with the line if it has one.
  std::string Source() const;
  /// "input files 8,646 (am.log:4)".
  std::string Text() const;
};

std::string_view Name(Evidence::Unit unit);
std::string_view Name(Evidence::Basis basis);

/// Settings that mend a finding, and the count that they should give.
struct Remedy {
  std::vector<std::pair<std::string, std::string>> set;
  std::optional<int64_t> tasks;
  std::optional<int64_t> tasks_low;
  std::optional<int64_t> tasks_high;
};

/// What the models of rules/advice could add to a finding. An answer takes far longer than all
/// rules together, so a large audit asks only for its top findings. See remedy.h.
struct OpenQuestion {
  enum Topic {
    kNone,
    kSettingsFor,  ///< Which settings give `number` tasks?
    kCountWith,    ///< How many tasks does the remedy give?
    kCountAt,      ///< How many tasks would vertex `name` have at a headroom of `number` MB?
    kDifference,   ///< Why has the DAG `name` another count? Advise too, if `number` is 0.
  };

  Topic kind = kNone;
  int64_t number = 0;
  std::string name;
};

/// All text is fixed words, numbers and facts of the DAG, and none of it is escaped.
struct Finding {
  std::string rule;
  Severity severity = Severity::kWarning;
  /// Tells apart the cases of a rule that has several, such as "at-cap". Often empty.
  std::string kind;
  std::string cause;  ///< For a failure: what tells it from another failure of the same query.
  std::string application_id;
  std::string dag_id;  ///< Empty for a query that has none.
  std::string vertex;  ///< Empty for a finding about a whole AM, or a vertex with no known name.
  std::string query_id;
  std::string user;
  std::string queue;
  std::optional<int64_t> when;  ///< Dag::when.

  std::string message;
  std::vector<Evidence> evidence;
  std::string advice;  ///< Sentences, then a line for each statement or command to run.
  Remedy remedy;
  OpenQuestion question;

  std::string shape;  ///< The start of the query's shape. Empty if the query is unknown.
  /// The same for repeats: one rule and kind on one vertex of one query shape. Baselines hold it,
  /// so it must not change between releases.
  std::string fingerprint;
  /// The container time that the vertex took.
  std::optional<int64_t> container_ms;
  /// The wall time, and the containers' memory, that fixing it would save. Both are estimates.
  std::optional<int64_t> wasted_ms;
  std::optional<int64_t> wasted_mb_seconds;
  /// For a finding about a DAG: its repeats are those with the same `cause`, whatever their query.
  bool spans_queries = false;
  /// Another DAG of its query has the same finding, so this one joins that group as kExplained.
  bool told_twice = false;

  const std::string& run_id() const { return dag_id.empty() ? query_id : dag_id; }
};

/// The kind of a finding that stands in the group of another about the same DAG, as no repeat.
constexpr std::string_view kExplained = "explained";

/// `text`, or its whole characters within the first `bytes` and an ellipsis.
std::string Clipped(std::string_view text, size_t bytes);

}  // namespace tezlens

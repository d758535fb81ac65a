#include "src/report/attempts.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <vector>

#include "rules/audit/finding.h"
#include "rules/checks/answer.h"

namespace tezlens {
namespace {

/// Reading an error takes long, and a DAG may have thousands that are alike.
constexpr int64_t kMostErrors = 200;
constexpr size_t kErrorBytes = 500;

class AttemptWriter {
 public:
  AttemptWriter(JsonWriter& json, const Dag& dag, int64_t with_counters, DataBlocks& blocks)
      : json_(json), dag_(dag), blocks_(blocks), with_counters_(with_counters) {
    for (const PathSegment& segment : dag.critical_path) {
      if (segment.attempt) on_path_.insert(segment.attempt);
    }
  }

  void Write() {
    int64_t count = 0;
    ForEachAttempt([&](size_t, const Attempt& attempt) {
      ++count;
      if (!origin_) origin_ = dag_.started_at ? dag_.started_at : attempt.started_at;
    });
    all_counters_ = count <= with_counters_;
    json_.Member("origin", origin_).Member("all_counters", all_counters_);
    json_.Key("attempts").BeginArray();
    ForEachAttempt([&](size_t vertex, const Attempt& attempt) { WriteRow(vertex, attempt); });
    json_.EndArray().Member("names", names_);
  }

 private:
  template <typename Visit>
  void ForEachAttempt(const Visit& visit) const {
    for (size_t vertex = 0; vertex < dag_.vertices.size(); ++vertex) {
      for (const Task& task : dag_.vertices[vertex].task_list) {
        for (const Attempt& attempt : task.attempts) visit(vertex, attempt);
      }
    }
  }

  size_t NumberOf(std::string_view name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }

  /// By position, as names would be most of the page.
  void WriteRow(size_t vertex, const Attempt& attempt) {
    const bool on_path = on_path_.contains(attempt.id);
    json_.BeginArray().Value(vertex).Value(attempt.id.task).Value(attempt.id.number);
    json_.Value(NumberOf(attempt.state)).Value(NumberOf(attempt.host));
    json_.Value(NumberOf(dag_.vertices[vertex].llap ? "" : attempt.container_id.view()));
    for (const std::optional<int64_t>& time :
         {attempt.scheduled_at, attempt.allocated_at, attempt.started_at, attempt.finished_at})
      time > 0 ? json_.Value(*time - origin_.value_or(0)) : json_.Null();
    json_.Value(on_path ? 1 : 0);
    const bool lost = IsUnsuccessful(attempt.state) && errors_++ < kMostErrors;
    const bool counted =
        attempt.counters && (all_counters_ || ((on_path || lost) && with_counters_-- > 0));
    if (lost || counted) {
      json_.BeginObject();
      if (counted) WriteCounters(json_, attempt.counters, blocks_);
      if (lost) WriteError(attempt);
      json_.EndObject();
    }
    json_.EndArray();
  }

  void WriteError(const Attempt& attempt) {
    json_.Text("error", attempt.diagnostics.empty()
                            ? std::string(attempt.termination_cause)
                            : Clipped(RootCause(attempt.diagnostics), kErrorBytes));
    json_.Text("cite", attempt.at.Cite());
  }

  JsonWriter& json_;
  const Dag& dag_;
  DataBlocks& blocks_;
  int64_t with_counters_;
  bool all_counters_ = false;
  int64_t errors_ = 0;
  std::optional<int64_t> origin_;  ///< What the attempts' times count from.
  std::set<AttemptId> on_path_;
  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, size_t> numbers_;
};

}  // namespace

void WriteAttempts(JsonWriter& json, const Dag& dag, int64_t with_counters, DataBlocks& blocks) {
  AttemptWriter(json, dag, with_counters, blocks).Write();
}

void WriteCounters(JsonWriter& json, const CounterList& counters, DataBlocks& blocks) {
  if (!counters.names) return;
  // As text, since a script's numbers cannot hold every long.
  json.Key("counters").BeginArray().Value(blocks.NumberOf(*counters.names));
  json.Value(counters.values.view()).EndArray();
}

void WriteSettings(JsonWriter& json, const Dag& dag, DataBlocks& blocks) {
  json.Key("settings").BeginObject();
  for (const Configuration* configuration : {&dag.session_settings, &dag.query_settings}) {
    json.Key(configuration == &dag.session_settings ? "session" : "query").BeginArray();
    for (const Configuration::Part& part : configuration->parts) {
      if (part.settings) json.Value(blocks.NumberOf(*part.settings));
    }
    json.EndArray();
  }
  json.Member("whole_session", dag.session_settings.whole).EndObject();
}

}  // namespace tezlens

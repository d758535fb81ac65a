#pragma once

// A DAG's attempts on one clock, with who came before each in its task and in its container.

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// An attempt, or a task or whole vertex whose attempts are not logged. Times are milliseconds from
/// the DAG's start, lie within the DAG, and are in order.
struct Span {
  const Vertex* vertex = nullptr;
  const Attempt* attempt = nullptr;
  int64_t task = -1;  ///< -1 for a whole vertex.
  int64_t scheduled = 0;
  int64_t allocated = 0;
  int64_t started = 0;  ///< Its end, if it never started.
  int64_t ended = 0;
  bool ran = true;
  bool succeeded = false;
  bool failed = false;
  bool replaced = false;           ///< Another attempt did its task's work.
  const Span* previous = nullptr;  ///< The attempt of its task before it.
  /// The attempt whose end freed its container, or the room for it.
  const Span* holder = nullptr;
};

class Timeline {
 public:
  /// `dag` has a start and a duration, and outlives this.
  explicit Timeline(const Dag& dag);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  const std::vector<Span>& spans() const { return spans_; }
  int64_t Offset(int64_t epoch_ms) const;

  /// The vertices that feed one. For a reducer whose edges are not logged, those that ended first.
  const std::vector<const Vertex*>& Sources(const Vertex& vertex) const;
  /// The last span of `vertex` to deliver its output by `time`. Like the next two, it may be null.
  const Span* LastOutput(const Vertex& vertex, int64_t time) const;
  /// The last attempt of this id to start by `time`. A restarted AM uses ids again.
  const Span* Find(AttemptId id, int64_t time) const;
  /// Of all that ran, the last to end before `time`.
  const Span* LastToEnd(int64_t time) const;

 private:
  struct OfVertex {
    size_t first = 0;
    size_t end = 0;
    std::vector<const Span*> outputs;  ///< By their ends.
    std::vector<const Vertex*> sources;
  };

  void AddVertex(const Vertex& vertex);
  void AddAttempt(const Vertex& vertex, const Task& task, const Attempt& attempt, bool replaced);
  void AddWhole(Span span, std::string_view state, int64_t scheduled_at, int64_t started_at,
                int64_t ended);
  void FindSources(const Vertex& vertex);
  void FindHolders();
  const YarnContainer* ContainerOf(const Span& span) const;
  const OfVertex& Of(const Vertex& vertex) const {
    return vertices_[&vertex - dag_.vertices.data()];
  }

  const Dag& dag_;
  int64_t start_;
  int64_t duration_;
  std::vector<Span> spans_;  ///< By vertex, task and time.
  std::vector<OfVertex> vertices_;
  std::vector<const Span*> by_end_;
};

/// Whether each task's times are logged, as far as the vertex came.
bool HasTaskTimes(const Vertex& vertex);

/// Null if the DAG has none of this id.
const YarnContainer* FindContainer(const Dag& dag, std::string_view id);

}  // namespace tezlens

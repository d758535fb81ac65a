#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tezlens {

/// An application, or something in it. Parts that an id does not have are -1.
struct TezId {
  int64_t cluster = -1;
  int32_t application = -1;
  int32_t attempt = -1;  ///< Of the AM; only attempt and container ids have it.
  int32_t dag = -1;
  int32_t vertex = -1;
  int32_t task = -1;

  /// Reads the application, AM attempt, container, DAG, vertex, task or task attempt id at the
  /// start of `text`.
  static std::optional<TezId> Parse(std::string_view text);
  /// All that the ids in a file's path say, the last one counting most.
  static TezId InPath(std::string_view path);

  bool has_application() const { return application >= 0; }
  bool SameApplication(const TezId& other) const {
    return cluster == other.cluster && application == other.application;
  }
  bool SameDag(const TezId& other) const { return SameApplication(other) && dag == other.dag; }

  std::string ApplicationId() const;
  std::string DagId() const;
  std::string VertexId(int64_t index) const;
};

/// The last number of a task attempt's id, which counts from 0. Also 0 for any other text.
int64_t TaskAttemptOf(std::string_view attempt_id);

}  // namespace tezlens

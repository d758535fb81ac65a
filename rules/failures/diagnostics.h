#pragma once

// Takes apart the text in which Tez nests attempts in tasks, and tasks in vertices. Any of it may
// be cut off, at either end.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/failures/error.h"

namespace tezlens {

struct VertexText {
  std::string_view name;
  std::string_view id;
  std::string_view text;
};

/// The vertices that a DAG's diagnostics call failed, in their order.
std::vector<VertexText> FailedVerticesIn(std::string_view diagnostics);
/// What those diagnostics say before the first vertex.
std::string_view BeforeVertices(std::string_view diagnostics);
/// True for the diagnostics of a vertex that ended only because another did.
bool IsBystander(std::string_view diagnostics);

struct TaskText {
  struct Attempt {
    int32_t number = 0;
    std::string_view text;
  };

  std::string_view id;
  std::optional<int64_t> attempts;  ///< With those that were killed.
  std::vector<Attempt> failed;
};

/// The first task that a vertex's diagnostics call failed. Empty if they name none.
TaskText FailedTaskIn(std::string_view diagnostics);

/// Which of a task's errors, of which there must be one, made it fail: the first of the kind that
/// most are of. An error that follows from another counts only if all do.
size_t DecidingError(std::span<const ErrorReading> errors);

/// The deciding error in the diagnostics of a query, a DAG, a vertex or an attempt.
ErrorReading ReadDiagnostics(std::string_view diagnostics);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/advice/prediction.h"

namespace tezlens {

/// One run's value of an input.
struct InputValue {
  std::string text;  ///< A plain number, true or false. Empty if the log only bounds the value.
  std::optional<int64_t> low;
  std::optional<int64_t> high;
};

/// An input that differs between two runs.
struct Cause {
  std::string_view input;  ///< A key of `explain`, such as headroom_mb, or a setting's name.
  InputValue before;
  InputValue after;
  /// The model's counts with the input's earlier and its later value, all else held equal.
  int64_t tasks_from = 0;
  int64_t tasks_to = 0;

  /// "690,176 → 345,088".
  std::string Values() const;
};

struct Comparison {
  /// Those that moved the count, largest ratio first; then a lifted limit that made way for them.
  std::vector<Cause> causes;
  std::vector<Cause> no_effect;  ///< Those that differ but did not.
  /// The earlier run's model, given every input of the later run.
  std::optional<Estimate> modelled;
  /// The later count less the modelled one: all of the difference if there is no model.
  std::optional<int64_t> unaccounted;
  std::string missing;  ///< What the logs lack for a comparison.
};

/// True if only a client's lines, such as hive.log's progress, speak of the vertex.
bool LacksAmLog(const Vertex& vertex);

/// Why two checked vertices have different counts.
Comparison Compare(const Vertex& before, const Vertex& after);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace tezlens {

struct Position {
  std::shared_ptr<const std::string> source;  ///< Null for a value that no line states.
  int64_t line = 0;

  /// "source:line", or empty.
  std::string Cite() const;
};

/// A logged value, and where it stands.
template <typename T>
struct Fact : std::optional<T> {
  Fact() = default;
  Fact(T value, Position at = {}) : std::optional<T>(std::move(value)), at(std::move(at)) {}

  Position at;
};

using Number = Fact<int64_t>;

}  // namespace tezlens

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rules/advice/change.h"
#include "rules/facts.h"
#include "rules/number.h"

namespace tezlens::simulation {

/// The settings that a DAG ran with, from the best source for each.
class RunSettings {
 public:
  /// `given` is what the user knows. `dag` outlives this.
  RunSettings(const Dag& dag, const SettingValues& given)
      : dag_(dag), known_(KnownSettings(dag, given)) {}

  /// The query's own value, or else the given one, or else the session's.
  std::optional<std::string> OfQuery(std::string_view key) const;
  /// For a key that the AM reads when it starts.
  std::optional<std::string> OfSession(std::string_view key) const;
  /// False if a SET may have replaced the value of OfQuery unseen.
  bool Certain(std::string_view key) const;

  template <typename T>
  std::optional<T> QueryNumber(std::string_view key) const {
    return AsNumber<T>(OfQuery(key).value_or(""));
  }
  template <typename T>
  std::optional<T> SessionNumber(std::string_view key) const {
    return AsNumber<T>(OfSession(key).value_or(""));
  }

  /// As the models of task counts take them.
  const SettingValues& known() const { return known_; }

 private:
  const Dag& dag_;
  SettingValues known_;
};

}  // namespace tezlens::simulation

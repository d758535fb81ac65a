#include "rules/simulation/run_settings.h"

namespace tezlens::simulation {

std::optional<std::string> RunSettings::OfQuery(std::string_view key) const {
  if (std::optional<std::string> own = dag_.query_settings[key]) return own;
  if (known_.States(key)) return known_.find(key)->second;
  return dag_.session_settings[key];
}

std::optional<std::string> RunSettings::OfSession(std::string_view key) const {
  if (std::optional<std::string> own = dag_.session_settings[key]) return own;
  if (known_.States(key)) return known_.find(key)->second;
  return std::nullopt;
}

bool RunSettings::Certain(std::string_view key) const {
  return dag_.query_settings.whole || dag_.query_settings[key] || known_.States(key);
}

}  // namespace tezlens::simulation

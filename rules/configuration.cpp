#include "rules/configuration.h"

#include <algorithm>

namespace tezlens {

Fact<std::string> Configuration::operator[](std::string_view key) const {
  for (const Part& part : parts) {
    if (!part.settings) continue;
    const auto found = std::ranges::lower_bound(*part.settings, key, {}, [](const auto& setting) {
      return std::string_view(setting.first);
    });
    if (found != part.settings->end() && found->first == key) return {found->second, part.at};
  }
  return {};
}

}  // namespace tezlens

#pragma once

#include "rules/counters.h"

namespace tezlens {

/// Settings as the logs state them, without credentials.
struct Configuration {
  struct Part {
    int64_t id = 0;
    std::shared_ptr<const TextPairs> settings;  ///< By key. Null while rows are being stored.
    Position at;
  };

  /// Where two have a key, the first counts.
  std::vector<Part> parts;
  /// It is a whole configuration, and not just the few settings that an AM logs.
  bool whole = false;

  Fact<std::string> operator[](std::string_view key) const;
};

}  // namespace tezlens

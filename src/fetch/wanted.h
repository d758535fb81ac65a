#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "parsers/tez_id.h"

namespace tezlens {

/// What a command is after, so that other logs need not be fetched.
struct Wanted {
  TezId application;  ///< Any, unless it has one.
  std::optional<int64_t> since;
  std::optional<int64_t> until;
  std::set<std::string> left_out;  ///< Applications that are known not to matter.

  /// Narrows it to what --id names: an application, a DAG or a Hive query.
  void SetId(const std::string& id);
  bool everything() const {
    return !application.has_application() && !since && !until && left_out.empty();
  }
};

}  // namespace tezlens

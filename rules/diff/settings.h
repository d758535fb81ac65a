#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

struct SettingChange {
  enum Scope {
    kSession,  ///< As it was when the Tez session opened.
    kQuery,
    kIgnored,  ///< The queries differ in it, but it is the AM's, and their sessions agree.
  };

  std::string key;
  std::optional<std::string> before;  ///< Empty if it was not set.
  std::optional<std::string> after;
  Scope scope = kSession;
};

struct SettingChanges {
  /// How much of the sessions' settings the logs of both runs hold.
  enum Sessions { kNone, kSchedulerOnly, kWhole };

  std::vector<SettingChange> changes;  ///< By scope, then by key.
  Sessions sessions = kNone;
  bool query_logged_before = false;
  bool query_logged_after = false;

  bool queries_compared() const { return query_logged_before && query_logged_after; }
};

/// The settings that differ, but for ids, times, paths, addresses and Hive's own working state.
SettingChanges CompareSettings(const Dag& before, const Dag& after);

}  // namespace tezlens

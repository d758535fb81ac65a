#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace tezlens {

/// One way in which Hive, Tez, Hadoop or Java reports a cause.
struct Wording {
  enum Strength {
    kDecisive,  ///< It settles the cause, whatever exception it wraps.
    kSpecific,  ///< Of these, the one in the innermost exception counts.
    kGeneral,   ///< It counts only if no other wording is found.
  };

  std::string_view regex;
  std::string_view sample;  ///< A made-up error that must get this cause by this wording.
  Strength strength = kSpecific;
  std::string_view remedy;  ///< In place of the cause's.
  /// A regex that the whole error must match as well, its stack frames included.
  std::string_view context;
};

struct FailureCause {
  std::string_view id;
  std::string_view summary;  ///< A sentence without its full stop.
  std::string_view remedy;
  std::string_view remedy_in_am;  ///< Where it differs for an error inside the AM.
  /// It can strike any attempt once, and then says little of why the task failed for good.
  bool transient = false;
  std::vector<Wording> wordings;
};

/// Among wordings of one strength, the first in this order counts. The last is `unknown`.
std::span<const FailureCause> Causes();
/// Null for an id that no cause has.
const FailureCause* CauseNamed(std::string_view id);

}  // namespace tezlens

#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rules/facts.h"
#include "src/observation/observation.h"

namespace tezlens {

using Observations = std::span<const Observation>;
using Lines = std::vector<const Observation*>;

struct ContainerSlice;

/// What deriving may read. Everything that it returns lives as long as it does.
class Scopes {
 public:
  virtual ~Scopes() = default;

  /// Empty if there is no such scope.
  virtual Observations Load(const std::string& key) = 0;

  /// Frees a scope of which nothing is in use any more.
  virtual void Release(const std::string& /*key*/) {}
  /// What a scope of containers comes to. All DAGs of a session ask for the same.
  virtual std::shared_ptr<const ContainerSlice> Containers(const std::string& key);
  /// The keys that start so.
  virtual std::vector<std::string> KeysUnder(const std::string& prefix) = 0;
  /// The PairList of this id. Null if there is none, or it is not needed.
  virtual std::shared_ptr<const TextPairs> List(PairList::Use use, int64_t id) = 0;

  /// Mostly the same one as for the last text like it.
  SharedText Shared(std::string_view text);
  /// Sets `to` to the field's text, unless it is known.
  void Default(SharedText& to, const Observation& observation, Field field) {
    if (to.empty()) to = Shared(observation.Text(field));
  }

  Position At(const Observation& observation);
  /// The field with its position, or nothing.
  Number NumberOf(const Observation& observation, Field field);
  Fact<bool> FlagOf(const Observation& observation, Field field);
  Fact<std::string> TextOf(const Observation& observation, Field field);

 private:
  std::vector<std::shared_ptr<const std::string>> sources_;
  std::vector<SharedText> texts_;  ///< By hash.
};

/// Sets `to` unless `from` is unknown.
template <typename T>
void Update(T& to, T from) {
  if (from) to = std::move(from);
}

/// Sets `to` unless it is known.
template <typename T>
requires(!std::is_same_v<T, std::string>) void Default(T& to, T from) {
  if (!to) to = std::move(from);
}
inline void Default(std::string& to, std::string_view from) {
  if (to.empty() && !from.empty()) to = from;
}

/// Adds to a sum, which cites its first term.
void AddTo(Number& sum, const Number& term);

/// All the counters of an event, if it has any.
CounterList CounterListOf(Scopes& scopes, const Observation& observation);

/// Adds the settings of an event to those that `configuration` has.
void ReadSettings(Scopes& scopes, const Observation& observation, Configuration& configuration);

/// Fills the counters that are still unknown.
void ReadCounters(Scopes& scopes, const Observation& observation, Counters& counters);

/// "SUCCEEDED", "FAILED" or "KILLED" for Hive's words for them; Tez's own states as they are.
Fact<std::string> StateOf(Scopes& scopes, const Observation& observation);

/// The time between two of a record's fields, if both are known and in order.
std::optional<int64_t> Elapsed(const Observation& observation, Field from, Field to);

}  // namespace tezlens

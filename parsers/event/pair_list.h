#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tezlens {

/// Text that many events share, and that is therefore stored once: the groups and names of a list
/// of counters, or some of the keys and values of a configuration.
struct PairList {
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  enum Use : uint8_t { kCounterNames, kSettings };

  PairList(Use use, Pairs pairs);

  Use use;
  Pairs pairs;
  int64_t id = 0;  ///< A hash of its content, above 0.
  size_t bytes = 0;
};

/// Distinct lists.
class PairLists {
 public:
  void Add(const std::shared_ptr<const PairList>& list) {
    if (by_id_.try_emplace(list->id, list).second) bytes_ += list->bytes;
  }
  void Add(const PairLists& others) {
    for (const auto& [id, list] : others.by_id_) Add(list);
  }

  const std::unordered_map<int64_t, std::shared_ptr<const PairList>>& by_id() const {
    return by_id_;
  }
  size_t bytes() const { return bytes_; }

 private:
  std::unordered_map<int64_t, std::shared_ptr<const PairList>> by_id_;
  size_t bytes_ = 0;
};

/// Spares a decoder making the same list twice. It forgets all when it is full.
template <typename Value>
class ListCache {
 public:
  /// `make` returns a Value with a member `list`. The result is valid until the next call.
  template <typename Make>
  const Value& Of(uint64_t hash_of_text, const Make& make) {
    if (const auto known = values_.find(hash_of_text); known != values_.end()) return known->second;
    if (bytes_ > kMaxBytes) *this = {};
    const Value& value = values_.emplace(hash_of_text, make()).first->second;
    bytes_ += value.list->bytes;
    return value;
  }

 private:
  static constexpr size_t kMaxBytes = 2 << 20;

  std::unordered_map<uint64_t, Value> values_;
  size_t bytes_ = 0;
};

}  // namespace tezlens

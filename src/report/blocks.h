#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "rules/counters.h"
#include "src/format/json.h"

namespace tezlens {

/// The page's data: JSON objects that the browser stores and never runs. The script parses each
/// only when it needs it.
class DataBlocks {
 public:
  explicit DataBlocks(std::string& html) : html_(html) {}

  void Add(std::string_view name, const std::function<void(JsonWriter&)>& write_members);
  /// The N of the block "list-N" that holds these names of counters, or these settings. Many DAGs
  /// share one. It may be called while another block is written.
  int64_t NumberOf(const TextPairs& list);

 private:
  std::string& html_;
  std::map<uint64_t, int64_t> lists_;  ///< By their hashes.
};

}  // namespace tezlens

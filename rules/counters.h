#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "rules/fact.h"
#include "rules/shared_text.h"

namespace tezlens {

/// Groups and names of counters, or keys and values of settings. Many DAGs share one.
using TextPairs = std::vector<std::pair<std::string, std::string>>;

/// All counters of a DAG, a vertex or an attempt, as they are stored.
struct CounterList {
  int64_t names_id = 0;  ///< 0 if none are logged.
  std::shared_ptr<const TextPairs> names;
  SharedText values;  ///< A JSON array, in the order of `names`.

  explicit operator bool() const { return names_id != 0; }
  /// The first of this name, which is the total where Tez repeats it for each input. A history
  /// leaves out those that are 0.
  std::optional<int64_t> operator[](std::string_view name) const;
  /// The sum of those whose name starts so, as Hive's RECORDS_IN_Map_1 does.
  std::optional<int64_t> SumOf(std::string_view prefix) const;
};

struct Counters {
  Number bytes_read;     ///< From all file systems but the local one.
  Number split_bytes;    ///< INPUT_SPLIT_LENGTH_BYTES: real lengths, never weights.
  Number input_records;  ///< Rows: a scan's from its tables, any other vertex's from its edges.
  Number output_bytes;
  Number shuffle_bytes;
  Number cpu_ms;
  Number gc_ms;
  CounterList all;
  Position all_at;
};

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/event/fields.h"
#include "parsers/event/pair_list.h"

namespace tezlens {

/// Packs the counters of a DAG, a vertex, a task or an attempt into the fields of its event: their
/// names as a PairList, their values as one JSON array, and the few totals that have columns.
class CounterPacker {
 public:
  /// The one of this thread, emptied. It remembers the names that it has seen.
  static CounterPacker& Fresh();

  void OpenGroup(std::string_view name);
  void Add(std::string_view name, int64_t value);
  /// Adds a list as Tez logs it: "Counters: N", then ", NAME=VALUE" for each, between the names of
  /// groups. It stops at the first value that is no number.
  void AddPrinted(std::string_view text);

  /// Sets kBytesRead and its kin. Those of a vertex also include its rows, files and splits.
  void WriteTotals(bool of_vertex, FieldWriter& fields);
  /// Sets kCounterNames and kCounterValues.
  void WriteAll(FieldWriter& fields, PairLists& lists);

 private:
  /// What a list of names comes to.
  struct Names {
    std::shared_ptr<const PairList> list;
    std::vector<std::pair<size_t, Field>> totals;  ///< The positions of those that have a field.
  };

  const Names& names();
  int64_t ValueAt(size_t position) const;

  bool printed_ = false;
  std::string names_;   ///< As Tez prints them, or with separators that no name can hold.
  std::string values_;  ///< Each after one byte, which becomes the array's bracket or a comma.
  std::vector<uint32_t> starts_;  ///< Of each value.
  const Names* known_ = nullptr;
  ListCache<Names> cache_;
};

}  // namespace tezlens

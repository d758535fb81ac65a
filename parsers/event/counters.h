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
  /// An empty one. Each thread has its own, which remembers the names that it has seen.
  static CounterPacker& Fresh();
  /// One with a list as Tez logs it: "Counters: N", then ", NAME=VALUE" for each, between the names
  /// of groups. It stops at the first value that is no number.
  static CounterPacker& OfPrinted(std::string_view text);

  void OpenGroup(std::string_view name);
  void Add(std::string_view name, int64_t value);

  /// Sets kBytesRead and its kin. Those of a vertex also include its rows, files and splits.
  void WriteTotals(bool of_vertex, FieldWriter& fields);
  /// Sets kCounterNames and kCounterValues.
  void WriteAll(FieldWriter& fields, PairLists& lists);

 private:
  /// What a list of names comes to.
  struct Names {
    std::shared_ptr<const PairList> list;
    std::vector<std::pair<size_t, Field>> totals;  ///< The positions of those that have a field.
    std::vector<size_t> of_vertex;  ///< The positions of those that count rows, files or splits.
  };

  /// Text that is written through a pointer.
  struct Buffer {
    /// The end of the text, with room for `bytes` after it.
    char* Room(size_t bytes) {
      if (size + bytes > storage.size()) storage.resize(2 * (size + bytes));
      return &storage[size];
    }
    void EndAt(const char* end) { size = end - storage.data(); }
    std::string_view text() const { return {storage.data(), size}; }

    std::string storage;
    size_t size = 0;
  };

  void Clear();
  void AddName(char kind, std::string_view name);
  void ReadPrinted();
  const Names& names();
  int64_t ValueAt(size_t position) const;

  Buffer printed_;  ///< Empty unless the list came from the log.
  Buffer names_;    ///< As Tez prints them, or each after its kind and its size.
  Buffer values_;   ///< Each after one byte, which becomes the array's bracket or a comma.
  std::vector<uint32_t> starts_;  ///< Of each value.
  const Names* known_ = nullptr;
  ListCache<Names> cache_;
};

}  // namespace tezlens

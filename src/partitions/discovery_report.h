#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/format/json.h"
#include "src/partitions/discovery.h"

namespace tezlens {

/// Notes of one kind on stderr. Unless all are wanted, the first 50 are printed and the rest
/// counted.
class NoteList {
 public:
  explicit NoteList(bool all) : all_(all) {}
  void Add(std::string_view verb, std::string_view subject, std::string_view reason);
  /// Says how many were left out, and starts the next kind.
  void End();

 private:
  bool all_;
  int64_t count_ = 0;
};

/// A name for stdout: exact in a pipe or file, and harmless on a terminal.
std::string ShownName(std::string_view name);

/// The plain folders directly in a location that holds no partition. Any suggests that it lies
/// above the table.
std::vector<std::string> FoldersInPlaceOfPartitions(const Discovery& discovery);
/// Says that the location holds no partition folder, and which of `folders` to try.
void NoteAboveTable(const Discovery& discovery, const std::vector<std::string>& folders);

/// Prints what was skipped and why, and whatever else casts doubt on the result.
void PrintDiscoveryNotes(const Discovery& discovery, bool verbose);
/// "40 partitions found in 3 calls (a directory walk takes 52)".
std::string DiscoverySummary(const Discovery& discovery);

/// Writes the members that the JSON of `discover` and `recover` have in common.
void WriteDiscovery(JsonWriter& json, const Discovery& discovery);

}  // namespace tezlens

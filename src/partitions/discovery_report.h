#pragma once

#include <string>
#include <string_view>

#include "src/partitions/discovery.h"
#include "src/render/json.h"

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

Option VerboseOption(bool* verbose);

/// A name for stdout: exact in a pipe or file, and harmless on a terminal.
std::string ShownName(std::string_view name);

/// Prints what was skipped and why, and whatever else casts doubt on the result.
void PrintDiscoveryNotes(const Discovery& discovery, bool verbose);
/// "40 partitions found in 3 calls (a directory walk takes 52)".
std::string DiscoverySummary(const Discovery& discovery);

/// Writes the members that the JSON of `discover` and `recover` have in common.
void WriteDiscovery(JsonWriter& json, const Discovery& discovery);

}  // namespace tezlens

#pragma once

// What the page's weekly review needs besides the list of DAGs.

#include <map>
#include <optional>
#include <string>

#include "src/format/json.h"
#include "src/store/reader.h"

namespace tezlens {

/// The attempts that ran on each host.
class HostCounts {
 public:
  void Add(const Dag& dag);
  /// The member "hosts".
  void Write(JsonWriter& json) const;

 private:
  struct Counts {
    int64_t attempts = 0;
    int64_t failed = 0;
    int64_t recovered = 0;  ///< Those failed ones whose task then succeeded on another host.
  };

  std::map<std::string, Counts, std::less<>> hosts_;
};

/// The member "weeks": the seven days that end with the DAG at `newest`, and the seven before them,
/// of the selection's user and queue. They may begin before the selection does.
void WriteWeeks(JsonWriter& json, Database& database, const Selection& selection, int64_t newest);

}  // namespace tezlens

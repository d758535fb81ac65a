#pragma once

#include <string>
#include <vector>

#include "src/cli/command.h"
#include "src/store/reader.h"

namespace tezlens {

/// In epoch milliseconds; nothing for "". Throws Error as DagFilter::Read does.
std::optional<int64_t> TimeOption(std::string_view option, const std::string& text);

/// The options that choose among many DAGs: --id, --since, --until, --user and --queue.
class DagFilter {
 public:
  /// These options, followed by `others`.
  std::vector<Option> Options(std::vector<Option> others);

  /// Throws Error unless each time is a date, an ISO 8601 time (UTC unless it has an offset), or an
  /// age such as "36h".
  Selection Read() const;

 private:
  Selection selection_;
  std::string since_;
  std::string until_;
};

}  // namespace tezlens

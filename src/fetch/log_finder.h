#pragma once

#include <optional>
#include <string>

#include "parsers/error.h"
#include "src/remote/download.h"

namespace tezlens {

/// A log on a server, or a place where logs could not be looked for.
struct FoundLog {
  RemoteFile file;  ///< With a `failure`, or if it is `skipped`, it has only its URL.
  bool named = false;
  bool may_be_open = false;  ///< It may be longer than it was listed.
  std::string skipped;       ///< As in InputFile.
  std::optional<Error> failure;
};

/// Finds the logs of one input. For one thread at a time.
class LogFinder {
 public:
  virtual ~LogFinder() = default;
  /// Nothing after the last. It throws no Error.
  virtual std::optional<FoundLog> Next() = 0;
  /// Whether anything has been passed over as not wanted.
  virtual bool left_out() const = 0;
};

}  // namespace tezlens

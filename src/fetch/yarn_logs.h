#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "src/fetch/stores.h"
#include "src/remote/yarn_client.h"

namespace tezlens {

/// The logs of the one wanted application, or of all that may be Tez's: the aggregated files, and
/// from the NodeManagers those of AMs that are not aggregated yet.
class YarnLogs : public LogFinder {
 public:
  /// Asks the ResourceManager. Throws Error if that fails, or the aggregated logs are in a store
  /// that is not read.
  YarnLogs(YarnClient& yarn, Stores& stores, Wanted wanted);

  std::optional<FoundLog> Next() override;
  bool left_out() const override { return !wanted_.everything(); }

 private:
  /// An application whose aggregation has not succeeded.
  struct Unaggregated {
    YarnApplication application;
    std::set<std::string> files;  ///< The names of those that it has all the same.
  };

  void AskForAll();
  void Note(const FoundLog& log);
  void AskNodes(const Unaggregated& pending);
  Error NothingFound() const;

  YarnClient& yarn_;
  Wanted wanted_;
  std::optional<YarnApplication> known_;  ///< The one that is wanted.
  std::string searched_;                  ///< The folders.
  std::vector<std::unique_ptr<FolderWalk>> walks_;
  size_t next_walk_ = 0;
  std::map<std::string, Unaggregated> unaggregated_;
  std::deque<FoundLog> found_;
  bool found_any_ = false;
};

}  // namespace tezlens

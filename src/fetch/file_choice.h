#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/fetch/layouts.h"
#include "src/remote/object_store.h"

namespace tezlens {

/// Chooses among the files of one listing, which it is given in their order, by their names and
/// their times. In doubt, a file is chosen.
class FileChoice {
 public:
  /// `start` is as in UnwantedUpTo. `open_files` is as in RemoteStore.
  FileChoice(Wanted wanted, size_t start, bool open_files)
      : wanted_(std::move(wanted)), start_(start), open_files_(open_files) {}

  /// As the function of that name. It also knows the clusters that lack the wanted application.
  std::string UnwantedUpTo(const std::string& path) const;
  /// The files to read: none, this one, or this one and earlier ones that it shows to matter.
  std::vector<ListedObject> Offer(ListedObject file);
  /// Whether a file may still be being written, so that its listed size and time are behind.
  bool MayBeOpen(const ListedObject& file) const;

 private:
  /// When the files of the wanted application were last written.
  struct Seen {
    int64_t first_ms = INT64_MAX;
    int64_t last_ms = INT64_MIN;
    std::string cluster_folder;
  };

  bool IsRecent(const ListedObject& file) const;
  /// For a file of no one application, such as Hive's log.
  bool CoversWantedTime(const ListedObject& file, const PathFacts& facts) const;
  /// A session's early files explain its late DAGs, so one recent file brings all the others.
  std::vector<ListedObject> OfferOfApplication(ListedObject file, const PathFacts& facts);

  Wanted wanted_;
  size_t start_;
  bool open_files_;
  std::optional<Seen> seen_;
  std::set<std::string> recent_applications_;
  std::string folder_;  ///< The application's folder that is being listed.
  std::vector<ListedObject> held_in_folder_;
  std::multimap<std::string, ListedObject> held_elsewhere_;  ///< By application.
};

}  // namespace tezlens

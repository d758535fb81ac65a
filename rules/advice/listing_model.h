#pragma once

// Predictions that replay the real files of a vertex.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rules/advice/file_selection.h"
#include "rules/advice/map_model.h"

namespace tezlens {

/// A map vertex that has not run, to plan with.
Vertex PlannedVertex(const FileSelection& selection, int64_t headroom_mb, int64_t task_memory_mb);

/// How a listing compares with the log.
struct ListingCheck {
  int64_t files = 0;
  int64_t bytes = 0;
  std::optional<int64_t> replayed;  ///< Tasks under the logged settings.
  bool reproduces = false;          ///< Splits, total and tasks all come out as logged.
  bool used = false;                ///< Otherwise predictions come from the log alone.
  std::vector<std::string> disagreements;
  std::vector<ListedFile> largest;
};

class ListingModel {
 public:
  /// The listing behind `selection` must outlive the model.
  ListingModel(const Vertex& vertex, const SettingValues& known, FileSelection selection);

  Prediction Predict(const Change& change) const;
  /// The bytes of each task after `change`, ascending. Empty if the listing is not used.
  std::vector<int64_t> GroupBytes(const Change& change) const;

  const ListingCheck& check() const { return check_; }
  /// The vertex, with the input's size filled in if only the listing has it.
  const Vertex& vertex() const { return vertex_; }

 private:
  /// One reading of what neither the log nor the listing states.
  struct Layout {
    int64_t block_size = 0;  ///< 0 if no file is cut.
    bool sorted = true;
    bool weighs_empty = true;
    int64_t hosts = 1;
    uint32_t seed = 0;   ///< Of the replicas' places.
    bool hive4 = false;  ///< Tried where the log does not show the release.
  };

  std::vector<Layout> Layouts() const;
  void Fit();
  void CompareTotals(const GrouperCall& replayed);
  std::optional<Replay> Run(const Layout& layout, MapInputs inputs) const;
  Prediction Count(const MapInputs& inputs) const;

  FileSelection selection_;
  Vertex vertex_;
  MapModel model_;
  std::vector<Layout> layouts_;         ///< The likeliest first.
  std::vector<int64_t> logged_groups_;  ///< What the first makes under the logged settings.
  ListingCheck check_;
};

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

struct ListedFile {
  std::string path;
  int64_t size = 0;
};

/// The files of a listing that a vertex read, as far as its log tells.
struct FileSelection {
  std::vector<const ListedFile*> files;  ///< In the listing's order, without hidden ones.
  int64_t bytes = 0;
  bool related = false;  ///< The log's paths, table or totals point to these files.
};

/// Of the logged directories, the table's folder and the whole listing, takes the one whose totals
/// are nearest the log's. The sizes must add up within an int64_t.
FileSelection SelectFiles(const Vertex& vertex, const std::vector<ListedFile>& listing);

}  // namespace tezlens

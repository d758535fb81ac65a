#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "parsers/error.h"
#include "parsers/log/matcher.h"

namespace tezlens {

/// What reading one input came to.
struct InputReport {
  struct Rejection {
    std::string source;
    RejectedLine line;
  };

  std::string name;
  bool named = false;   ///< The user named it; otherwise it was found in a folder.
  std::string skipped;  ///< Why it was not opened, if that loses no log.
  uint64_t bytes = 0;   ///< After decoding.
  int64_t lines = 0;
  int64_t records = 0;
  int64_t rejected = 0;
  int64_t long_lines = 0;  ///< Skipped for being over the limit.
  std::vector<Rejection> first_rejections;
  std::vector<std::string> notes;    ///< The first few things to know that are no fault.
  uint32_t layouts = 0;              ///< As ScannedBlock::layouts.
  std::array<int64_t, 4> origins{};  ///< Records of each Origin.
  std::set<std::string> versions;    ///< Of Tez.
  uint64_t fingerprint = 0;
  std::vector<Error> errors;  ///< The first few; of a damaged input, only those of its damage.
  int64_t more_errors = 0;
  bool damaged = false;  ///< Something that may be a log, or part of one, was not read.

  /// True if all or part of it was left out as being no log.
  bool passed_over() const { return !damaged && (!skipped.empty() || !errors.empty()); }
};

struct IngestTotals {
  int64_t inputs = 0;  ///< Those that were read.
  int64_t unchanged = 0;
  int64_t damaged = 0;
  int64_t skipped = 0;  ///< See InputReport::passed_over.
  uint64_t bytes = 0;
  uint64_t stored_bytes = 0;  ///< As the inputs lie on disk, unchanged ones included.
  int64_t records = 0;
  int64_t rejected = 0;
  bool interrupted = false;  ///< A signal ended the reading of a file before its end.
};

}  // namespace tezlens

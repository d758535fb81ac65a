#pragma once

#include <optional>

#include "src/ingest/report.h"

namespace tezlens {

/// Tells the user, on stderr, of inputs that were not read in full.
class InputNotes {
 public:
  void Add(const InputReport& report);
  /// Throws the Error that fits if nothing at all was found, now or in an earlier ingest.
  void Finish(const IngestTotals& totals) const;

 private:
  int64_t reported_rejections_ = 0;
  int64_t binary_ = 0;
  std::optional<Error> not_text_;
  std::string only_name_;
};

}  // namespace tezlens

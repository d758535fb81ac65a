#pragma once

#include "parsers/input/walker.h"
#include "parsers/log/block.h"
#include "src/ingest/am_context.h"
#include "src/ingest/query_context.h"
#include "src/ingest/report.h"

namespace tezlens {

/// Takes the scanned blocks of one file in order, and adds each event to its scope in `batch`.
class Attribution {
 public:
  Attribution(const std::string& source, Batch& batch, InputReport& report)
      : source_(source),
        report_(report),
        sink_(source, batch),
        am_(sink_, source),
        queries_(sink_) {}

  /// Of `block`, the text is not looked at.
  void Add(ScannedBlock& scanned, const Block& block);

 private:
  void Count(const Event& event);
  void AddLoss(std::string cause, std::string remedy);

  std::string source_;
  InputReport& report_;
  ObservationSink sink_;
  AmContext am_;
  QueryContext queries_;
  int64_t line_ = 1;
};

/// Notes a failure to read part of an input.
void AddError(InputReport& report, const std::exception_ptr& failure);

/// The report of an input as the walker found it.
InputReport ReportOf(const InputFile& file, std::string name);

/// The row that remembers an input. `stamp` is empty if it was not read to its end.
SourceRow SourceRowOf(const InputReport& report, const std::string& stamp, bool is_file);

}  // namespace tezlens

#pragma once

// An export is a log that is not in its own form or order: a table or JSON from a search service,
// or text with the newest line first.

#include <exception>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parsers/export/csv_rows.h"
#include "parsers/export/row_order.h"
#include "parsers/log/block.h"

namespace tezlens {

struct ExportFormat {
  std::optional<CsvLayout> csv;
  bool is_text = false;  ///< If it is neither, it is JSON values and any lines between them.
};

/// The format of a file that starts with `head`, if it is an export. A shipper's lines in their own
/// order are none, unless they are of several files and not `live`.
std::optional<ExportFormat> FindExportFormat(std::string_view head, bool live);

/// Gives the logs of an export one after another, each in its own order.
class ExportReader {
 public:
  /// Reads all of `text`.
  ExportReader(const ExportFormat& format, ExportText& text);

  /// Do not call again after the last block.
  Block Next();

 private:
  struct Log {
    std::string source;
    RowOrder order;
    RowStacks::Top top = 0;
  };
  using Record = std::vector<StackedRow>;

  void Add(ExportRow&& row);
  void Note(Flaw flaw);
  /// Makes the next log the one that is taken from. False if none is left.
  bool OpenLog(ExportedText& out);
  Record TakeRecord();
  void Put(const Record& record, ExportedText& out);

  RowStacks stacks_;
  std::map<std::string, Log> by_source_;
  std::optional<ExportRow> partial_;
  std::optional<Flaw> flaw_;
  std::exception_ptr damage_;
  int64_t lines_ = 0;

  std::vector<Log*> waiting_;  ///< The next one is last.
  RowStacks::Top top_ = 0;
  Arrangement arrangement_;
  std::optional<StackedRow> ahead_;
  Record next_;
  int64_t lines_put_ = 0;
};

}  // namespace tezlens

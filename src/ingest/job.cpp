#include "src/ingest/job.h"

#include "parsers/error.h"

namespace tezlens {

void Job::Scan(Parcel& parcel, Scanner& scanner, BlockBuffer& buffer) const {
  Block& block = parcel.piece.block;
  try {
    if (parcel.piece.has_block) parcel.scanned = scanner.Scan(block);
  } catch (const std::exception&) {
    // Parsers rely on their text staying the same.
    if (!buffer.loan().lost()) throw;
  }
  if (buffer.loan().lost()) {
    // What it remembers of this text would be applied to other inputs.
    scanner = Scanner();
    parcel.scanned = {};
    block = {.last = true, .damage = std::make_exception_ptr(CutShort(report.name))};
  }
  block.exported.reset();
  buffer.Shrink();
  buffer.loan().End();
}

void Job::Attribute(Parcel& parcel) {
  const Piece& piece = parcel.piece;
  if (piece.failure) AddError(report, piece.failure);
  if (piece.opens) attribution.emplace(*piece.opens, batch, report);
  if (piece.has_block && attribution) attribution->Add(parcel.scanned, piece.block);
  // Other workers may have read on behind a block that was lost.
  if (piece.block.last) attribution.reset();
  parcel.scanned = {};
  if (!piece.ends_input) return;
  interrupted = piece.interrupted;
  if (opened())
    batch.sources.push_back(
        SourceRowOf(report, interrupted ? "" : file.stamp, !file.stamp.empty()));
}

}  // namespace tezlens

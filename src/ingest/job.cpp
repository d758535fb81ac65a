#include "src/ingest/job.h"

namespace tezlens {

void Job::Attribute(Parcel& parcel) {
  const Piece& piece = parcel.piece;
  if (piece.failure) AddError(report, piece.failure);
  if (piece.opens) attribution.emplace(*piece.opens, batch, report);
  if (piece.has_block) attribution->Add(parcel.scanned, piece.block);
  parcel.scanned = {};
  if (!piece.ends_input) return;
  attribution.reset();
  interrupted = piece.interrupted;
  if (opened())
    batch.sources.push_back(
        SourceRowOf(report, interrupted ? "" : file.stamp, !file.stamp.empty()));
}

}  // namespace tezlens

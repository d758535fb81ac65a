#include "src/ingest/open_input.h"

namespace tezlens {

ScannedInputBlock Scan(InputBlock block, Scanner& scanner, BlockBuffer& buffer) {
  ScannedInputBlock result{std::move(block)};
  if (result.input.has_block) result.scanned = scanner.Scan(result.input.block);
  result.input.block.exported.reset();
  if (result.input.block.messages) *result.input.block.messages = {};
  buffer.Shrink();
  return result;
}

void OpenInput::Attribute(ScannedInputBlock& block) {
  const InputBlock& input = block.input;
  if (input.failure) AddError(report, input.failure);
  if (input.opens) attribution.emplace(*input.opens, batch, report);
  if (input.has_block) attribution->Add(block.scanned, input.block);
  if (input.block.last) attribution.reset();
  block.scanned = {};
  if (!input.ends_input) return;
  interrupted = input.interrupted;
  if (opened())
    batch.sources.push_back(
        SourceRowOf(report, interrupted ? "" : file.stamp, !file.stamp.empty()));
}

}  // namespace tezlens

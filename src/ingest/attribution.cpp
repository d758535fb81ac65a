#include "src/ingest/attribution.h"

namespace tezlens {
namespace {

constexpr size_t kMaxShown = 5;

}  // namespace

void Attribution::Add(ScannedBlock& scanned, const Block& block) {
  line_ += block.skipped_lines;
  for (Record& record : scanned.batch.records()) {
    record.line += line_;
    Count(record);
    HomeOf(record.kind) == Home::kQuery ? queries_.Add(record) : am_.Add(record);
  }
  for (const RejectedLine& rejected : scanned.rejected) {
    if (report_.first_rejections.size() < kMaxShown)
      report_.first_rejections.push_back({source_, {rejected.line + line_, rejected.literal}});
  }
  line_ += scanned.lines;
  report_.bytes += block.bytes;
  report_.lines += scanned.lines + block.skipped_lines;
  report_.long_lines += block.skipped_lines;
  report_.rejected += std::ssize(scanned.rejected) + block.skipped_lines;
  report_.layouts |= scanned.layouts;
  if (block.damage) {
    AddError(report_, block.damage);
  } else if (scanned.flaw) {
    AddError(report_, std::make_exception_ptr(Error("cannot read all of " + source_,
                                                    std::string(scanned.flaw->cause),
                                                    std::string(scanned.flaw->remedy))));
  }
  if (block.last) {
    queries_.Finish(am_);
    am_.Finish();
  } else {
    am_.Flush(block.stalled);
  }
}

void Attribution::Count(const Record& record) {
  if (HomeOf(record.kind) == Home::kMark) return;
  ++report_.records;
  ++report_.kinds[static_cast<size_t>(record.kind)];
  ++report_.origins[static_cast<size_t>(record.origin)];
  report_.fingerprint += ContentHash(record);
  if (HomeOf(record.kind) != Home::kApplication || report_.versions.size() >= kMaxShown) return;
  if (const std::string_view version = record.fields.Text(Field::kVersion); !version.empty())
    report_.versions.emplace(version);
}

void AddError(InputReport& report, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const bool damage = error.code() != kExitNothingFound;
    if (damage && !report.damaged) report.errors.clear();
    if (report.errors.size() < kMaxShown * 4 && (damage || !report.damaged))
      report.errors.push_back(error);
    report.damaged |= damage;
  }
}

SourceRow SourceRowOf(const InputReport& report, const std::string& stamp, bool is_file) {
  return {.name = report.name,
          .fingerprint = static_cast<int64_t>(report.fingerprint + report.bytes),
          .stamp = report.damaged ? "" : stamp,
          .replaces = is_file && !report.damaged,
          .bytes = static_cast<int64_t>(report.bytes),
          .records = report.records,
          .rejected = report.rejected};
}

}  // namespace tezlens

#include "src/ingest/attribution.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "parsers/moved_line.h"
#include "rules/units.h"

namespace tezlens {
namespace {

constexpr size_t kMaxShown = 5;

/// True if the file that `error` is about has the name of a log, or of one in Hadoop's own codecs.
/// Hidden files are a log's checksums and an editor's copies.
bool IsAboutLog(const Error& error) {
  static const RE2 kName(R"([ /!](?:(?:[^./!][^/!]*\.(?:log|out)|syslog\w*|stdout|stderr)[\d._-]*)"
                         R"((?:\.(?:gz|bz2|xz|zst|deflate))?|[^./!][^/!]*\.(?:snappy|lz4))$)",
                         RE2::Latin1);
  static const RE2 kHidden(R"([ /!]\.[^/!]*$)", RE2::Latin1);
  return RE2::PartialMatch(error.what(), kName) && !RE2::PartialMatch(error.what(), kHidden);
}

}  // namespace

void Attribution::Add(ScannedBlock& scanned, const Block& block) {
  if (block.skipped_lines > 0) {
    AddLoss(fmt::format("skipped {} over the limit of {}, at line {}",
                        Counted(block.skipped_lines, "line"), HumanBytes(kMaxLineBytes), line_),
            "if line breaks were lost, copy the log again; the other lines were read");
  }
  line_ += block.skipped_lines;
  sink_.batch().lists.Add(scanned.batch.lists());
  for (Event& event : scanned.batch.events()) {
    event.line += line_;
    Count(event);
    ScopeOf(event.kind) == EventScope::kQuery ? queries_.Add(event) : am_.Add(event);
  }
  for (const RejectedLine& rejected : scanned.rejected) {
    if (report_.first_rejections.size() < kMaxShown)
      report_.first_rejections.push_back(
          {source_, {CitedLine(rejected.line) + line_, rejected.literal}});
  }
  for (const int64_t line : scanned.unfinished) {
    if (report_.notes.size() >= kMaxShown) break;
    report_.notes.push_back(
        fmt::format("{0}:{1}: the history stops inside this {2}, as it does when {3} was killed "
                    "or is still running; the {2}s before it were read",
                    source_, CitedLine(line) + line_, block.messages ? "message" : "line",
                    block.messages ? "its writer" : "an AM"));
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
    AddLoss(scanned.flaw->cause, scanned.flaw->remedy);
  }
  if (block.last) {
    queries_.Finish(am_);
    am_.Finish();
  } else {
    am_.Flush(block.stalled);
  }
}

void Attribution::AddLoss(std::string cause, std::string remedy) {
  if (!report_.errors.empty() && report_.errors.back().cause() == cause &&
      std::string_view(report_.errors.back().what()).ends_with(source_))
    return;
  AddError(report_, std::make_exception_ptr(Error("cannot read all of " + source_, std::move(cause),
                                                  std::move(remedy))));
}

void Attribution::Count(const Event& event) {
  if (ScopeOf(event.kind) == EventScope::kMark) return;
  ++report_.records;
  ++report_.origins[static_cast<size_t>(event.origin)];
  report_.fingerprint += ContentHash(event);
  if (ScopeOf(event.kind) != EventScope::kApplication || report_.versions.size() >= kMaxShown)
    return;
  if (const std::string_view version = event.fields.Text(Field::kVersion); !version.empty())
    report_.versions.emplace(version);
}

void AddError(InputReport& report, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const bool damage = error.code() != kExitNothingFound || IsAboutLog(error);
    if (!damage && report.damaged) return;
    if (damage && !std::exchange(report.damaged, true)) {
      report.errors.clear();
      report.more_errors = 0;
    }
    report.errors.size() < kMaxShown * 4 ? report.errors.push_back(error)
                                         : void(++report.more_errors);
  }
}

InputReport ReportOf(const InputFile& file, std::string name) {
  InputReport report{.name = std::move(name), .named = file.named, .damaged = file.lost};
  if (file.lost) {
    report.errors.emplace_back("cannot read " + report.name, "it is " + file.skipped,
                               "make it readable, or name only the other files");
  } else {
    report.skipped = file.skipped;
  }
  return report;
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

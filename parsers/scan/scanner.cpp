#include "parsers/scan/scanner.h"

#include <algorithm>
#include <cstring>

#include "parsers/history/protobuf.h"
#include "parsers/log/prefix.h"
#include "parsers/scan/repair.h"
#include "parsers/scan/timeline_document.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

const Flaw kCrLines = {"below other text, it has over 8 MiB of lines that end with a CR alone",
                       R"(tr '\r' '\n' < FILE | tezlens explain)"};
const Flaw kLateExport = {
    "the rows of an export in it were not read: they stand below other text, lack their header "
    "or are XML",
    "export CSV or JSON, and give each export whole, as a file of its own"};
const Flaw kLateNewestFirst = {
    "below other text, its lines go from newest to oldest; they and those around them were not "
    "read",
    "give the newest-first part as a file of its own"};

/// True if so many records in a row go back in time that threads and pasting do not explain it.
bool RunsBackwards(const EventBatch& batch) {
  constexpr int kLongestFall = 8;
  int64_t last = kNoTime;
  int falls = 0;
  for (const Event& record : batch.events()) {
    if (record.origin == Origin::kHistory) continue;
    if (record.time != last) falls = record.time < last && record.time != kNoTime ? falls + 1 : 0;
    if (falls >= kLongestFall) return true;
    last = record.time;
  }
  return false;
}

bool EndsLinesWithCr(std::string_view text) {
  for (size_t at = 0; (at = text.find('\r', at)) != kNpos;) {
    if (StartsRecord(text.substr(++at))) return true;
  }
  return false;
}

/// Adds what was scanned from the text that follows that of `all`.
void Append(const ScannedBlock& part, ScannedBlock& all) {
  for (Event record : part.batch.events()) {
    record.line += all.lines;
    all.batch.Add(record);
  }
  all.batch.lists().Add(part.batch.lists());
  for (const auto& [line, literal] : part.rejected)
    all.rejected.push_back({line + all.lines, literal});
  for (const int64_t line : part.unfinished) all.unfinished.push_back(line + all.lines);
  all.lines += part.lines;
  all.layouts |= part.layouts;
  if (part.flaw) all.flaw = part.flaw;
}

/// Each message counts as a line.
ScannedBlock ScanMessages(const MessageRun& run) {
  ScannedBlock result;
  for (const std::string& message : run.messages) {
    if (!DecodeProtobuf(message, result.lines, result.batch))
      result.rejected.push_back({result.lines, "protobuf message"});
    ++result.lines;
  }
  if (run.unfinished) result.unfinished.push_back(result.lines);
  return result;
}

/// `lines` has the original of each line of the text that was scanned.
template <typename Lines>
void RestoreLines(const Lines& lines, ScannedBlock& scanned) {
  const auto restore = [&](int64_t& line) {
    line = lines[std::min<size_t>(line, lines.size() - 1)];
  };
  for (Event& record : scanned.batch.events()) restore(record.line);
  for (RejectedLine& rejected : scanned.rejected) restore(rejected.line);
  std::ranges::for_each(scanned.unfinished, restore);
}

}  // namespace

ScannedBlock Scanner::Scan(const Block& block) {
  if (block.messages) return ScanMessages(*block.messages);
  if (block.document) return ScanWithDocuments(block.text, block.last);
  margin_ = block.margin;
  // An export's last event is whole.
  ScannedBlock result = Scan(block.text, block.last && !block.exported);
  margin_ = {};
  if (!block.exported) {
    if (!RunsBackwards(result.batch)) return result;
    return {.lines = result.lines, .flaw = kLateNewestFirst};
  }
  RestoreLines(block.exported->lines, result);
  result.lines = block.exported->lines_read;
  if (block.exported->flaw) result.flaw = block.exported->flaw;
  return result;
}

ScannedBlock Scanner::ScanWithDocuments(std::string_view text, bool last) {
  ScannedBlock all;
  while (!text.empty()) {
    const size_t start = std::min(FindHistoryDocument(text), text.size());
    if (start > 0) Append(ScanRepaired(text.substr(0, start), last && start == text.size()), all);
    text.remove_prefix(start);
    if (text.empty()) break;
    const ScannedBlock document = ScanHistoryDocument(text);
    Append(document, all);
    text.remove_prefix(document.reach);
  }
  return all;
}

ScannedBlock Scanner::Scan(std::string_view block, bool last) {
  const bool repairable = block.size() <= kMaxRepairBytes;
  if (!repairable || !LooksPasted(block)) {
    ScannedBlock result = matcher_.Match(block, last);
    if (!repairable && EndsLinesWithCr(block)) result.flaw = kCrLines;
    if (result.names_entity_type) return ScanWithDocuments(block, last);
    if (!repairable || result.rejected.empty()) return result;
  }
  ScannedBlock result = ScanRepaired(block, last);
  return result.names_entity_type && FindHistoryDocument(block) != kNpos
             ? ScanWithDocuments(block, last)
             : std::move(result);
}

ScannedBlock Scanner::ScanRepaired(std::string_view block, bool last) {
  if (block.size() > kMaxRepairBytes) return matcher_.Match(block, last);
  const RepairedText repaired = RepairText(block, matcher_, margin_);
  ScannedBlock result = matcher_.Match(repaired.text, last);
  RestoreLines(repaired.lines, result);
  for (const int32_t line : repaired.unreadable) result.rejected.push_back({line, R"("message":)"});
  if (repaired.held_export) result.flaw = kLateExport;
  result.lines = static_cast<int64_t>(CountNewlines(block));
  return result;
}

}  // namespace tezlens

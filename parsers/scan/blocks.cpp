#include "parsers/scan/blocks.h"

#include <cstring>
#include <utility>

#include "parsers/error.h"
#include "parsers/export/export_reader.h"
#include "parsers/export/shipper.h"
#include "parsers/input/sequence_file.h"
#include "parsers/log/outer_prefix.h"
#include "parsers/log/prefix.h"
#include "parsers/log/unwrap.h"
#include "parsers/scan/timeline_document.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr std::chrono::milliseconds kPatience(400);
/// A record of several lines is kept in one block up to this size.
constexpr size_t kMaxRecordBytes = 4 << 20;
constexpr size_t kPageBytes = 4096;
/// So much text shows how lines end, and whether they are wrapped.
constexpr size_t kSampleBytes = 16 << 10;

size_t LastNewline(std::string_view text) {
  // An empty view may be null, which memrchr does not allow.
  const void* found = text.empty() ? nullptr : memrchr(text.data(), '\n', text.size());
  return found == nullptr ? kNpos : static_cast<const char*>(found) - text.data();
}

bool StartsOwnRecord(std::string_view text) {
  if (IsStamped(text)) return StartsRecord(WithoutKnownPrefix(TakeLine(text)));
  // A time with no level may be an outer prefix, which a record's further lines have too.
  if (StartsRecord(text) && IsDigit(text.front()) && !StartsDatedRecord(text))
    return FindRecord(TakeLine(text)) != kNpos;
  return StartsRecord(text) || ShipsRecord(text);
}

bool StartsAnyRecord(std::string_view text) {
  return StartsOwnRecord(text) || !RecordIn(TakeLine(text)).empty();
}

size_t LastLineThat(bool (*holds)(std::string_view), std::string_view text) {
  for (size_t at = text.size(); (at = LastNewline(text.substr(0, at))) != kNpos;) {
    // The end of a file stays with its last line, which it may show to be unfinished.
    const std::string_view below = text.substr(at + 1);
    if (holds(below) && !below.starts_with(kEndOfFileMark)) return at + 1;
  }
  return 0;
}

/// True if a CR alone ends the lines of `head`, and does not just redraw a terminal's line.
bool HasCrLines(std::string_view head) {
  head = head.substr(0, std::min(head.find('\n'), head.size()) + kSampleBytes);
  size_t alone = 0;
  size_t records = 0;
  for (size_t at = 0; (at = head.find('\r', at)) != kNpos && ++at < head.size();) {
    if (head[at] == '\r' || head[at] == '\n' || (at > 1 && head[at - 2] == '\n')) continue;
    ++alone;
    records += records < 3 && StartsAnyRecord(head.substr(at, 400)) ? 1 : 0;
  }
  if (alone == 0) return false;
  const size_t newlines = CountNewlines(head);
  return alone > 2 * newlines && (records >= 3 || (newlines == 0 && alone + records >= 2));
}

/// How much of `text` makes a block, or 0 if its one record may go on.
size_t CutOf(std::string_view text) {
  const size_t cut = LastRecordStart(text);
  if (cut > 0 || (StartsAnyRecord(text) && text.size() <= kMaxRecordBytes)) return cut;
  return WholeLines(text).size();
}

/// Where JSON starts that `text` ends in the middle of, or npos. Its kind may not show yet.
size_t StartOfOpenJson(std::string_view text) {
  size_t start = kNpos;
  for (std::string_view rest = text.substr(LastRecordStart(text)); !rest.empty();) {
    const size_t at = text.size() - rest.size();
    const std::string_view line = TakeLine(rest);
    if (start == kNpos && (Trimmed(line) == "{" || Trimmed(line) == "[" || Trimmed(line) == "[{"))
      start = at;
    if (line.starts_with('}') || line.starts_with(']')) start = kNpos;
  }
  return start;
}

/// Where the history document starts that a cut at `cut` may go through, or npos.
size_t OpenDocument(std::string_view text, size_t cut) {
  if (cut == 0 || StartsAnyRecord(text.substr(cut))) return kNpos;
  text = text.substr(0, cut);
  const size_t record = LastRecordStart(text);
  if (!Contains(text.substr(record), "\"entity")) return kNpos;
  const size_t found = FindHistoryDocument(text.substr(record));
  return found != kNpos && StartsHistoryDocument(text.substr(record + found)) ? record + found
                                                                              : kNpos;
}

}  // namespace

std::string_view WholeLines(std::string_view text) { return text.substr(0, LastNewline(text) + 1); }

size_t LastRecordStart(std::string_view text) {
  const size_t own = LastLineThat(StartsOwnRecord, text);
  return own > 0 ? own : LastLineThat(StartsAnyRecord, text);
}

BlockBuffer::BlockBuffer() : small_(new char[2 * kBlockBytes + kPageBytes]) {}

void BlockBuffer::StartWith(std::string_view text) {
  start_ = (0 - reinterpret_cast<uintptr_t>(small_.get()) - text.size()) % kPageBytes;
  if (text.size() > kBlockBytes) Enlarge(0);
  text.copy(data(), text.size());
}

void BlockBuffer::Enlarge(size_t size) {
  static std::mutex one_at_a_time;
  if (large_) return;
  turn_ = std::unique_lock(one_at_a_time);
  large_.reset(new char[kMaxLineBytes + kBlockBytes]);
  std::memcpy(large_.get(), small_.get() + start_, size);
}

void BlockBuffer::Shrink() {
  large_.reset();
  turn_ = {};
}

BlockReader::BlockReader(Stream& stream, Wait wait) : stream_(stream), wait_(std::move(wait)) {}

BlockReader::BlockReader(const Member& member, Wait wait)
    : BlockReader(*member.bytes, std::move(wait)) {
  if (member.sequence_file) sequence_file_ = std::make_unique<SequenceFile>(member.name, stream_);
}

BlockReader::~BlockReader() = default;

size_t BlockReader::EndLinesWithLf(char* data, size_t size) {
  size_t kept = 0;
  for (const char c : std::string_view(data, size)) {
    if (!std::exchange(after_cr_, c == '\r') || c != '\n') data[kept++] = c == '\r' ? '\n' : c;
  }
  return kept;
}

BlockReader::Filled BlockReader::Fill(char* data, size_t& size, size_t wanted, Block& block) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = wait_ ? Clock::now() + kPatience : Clock::time_point();
  try {
    while (size < wanted) {
      if (wait_ && !stream_.HasReadAhead() && !wait_(kPatience)) return Filled::kStalled;
      const size_t count = stream_.Read(data + size, wanted - size);
      if (count == 0) return Filled::kEnded;
      size += cr_lines_ ? EndLinesWithLf(data + size, count) : count;
      block.bytes += count;
      if (wait_ && size < wanted && Clock::now() > deadline) return Filled::kSlow;
    }
  } catch (const Error&) {
    block.damage = std::current_exception();
    return Filled::kEnded;
  }
  return Filled::kFull;
}

BlockReader::Filled BlockReader::SkipLine(BlockBuffer& buffer, size_t& size, Block& block) {
  ++block.skipped_lines;
  for (Filled filled = Filled::kFull;;) {
    const size_t end = std::string_view(buffer.data(), size).find('\n');
    size = end == kNpos ? 0 : size - end - 1;
    if (end != kNpos) std::memmove(buffer.data(), buffer.data() + end + 1, size);
    if (end != kNpos || filled == Filled::kEnded) return filled;
    buffer.Shrink();
    filled = Fill(buffer.data(), size, kBlockBytes, block);
  }
}

Block BlockReader::TakeDocument(BlockBuffer& buffer, size_t size, Filled filled, Block block) {
  static_assert(kMaxDocumentBytes <= kMaxLineBytes);
  size_t end = EndOfHistoryDocument({buffer.data(), size});
  while (end == kNpos && filled != Filled::kEnded && filled != Filled::kStalled &&
         size <= kMaxDocumentBytes) {
    if (size + kBlockBytes > buffer.capacity()) buffer.Enlarge(size);
    const size_t searched = size;
    filled = Fill(buffer.data(), size, size + kBlockBytes, block);
    end = EndOfHistoryDocument({buffer.data(), size}, searched);
  }
  if (end != kNpos) {
    const std::string_view log(buffer.data() + end, size - end);
    carried_ = block.damage ? WholeLines(log) : log;
    at_start_ = false;
    block.text = {buffer.data(), end};
    block.document = true;
    return block;
  }
  block.text = {buffer.data(), size};
  block.stalled = filled == Filled::kStalled && size <= kMaxDocumentBytes;
  block.last = !block.stalled;
  // A live input gives a document once it is whole.
  block.document = block.last || !ScanHistoryDocument(block.text).flaw;
  carried_ = block.document ? std::string_view() : std::exchange(block.text, {});
  return block;
}

Block BlockReader::TakeExport(const ExportFormat& format, std::string_view head, Filled filled,
                              Block block) {
  ExportText text(head, [&](char* data, size_t room) {
    size_t size = 0;
    while (size == 0 && filled != Filled::kEnded) filled = Fill(data, size, room, block);
    if (size == 0 && block.damage) std::rethrow_exception(block.damage);
    return size;
  });
  export_ = std::make_unique<ExportReader>(format, text);
  Block first = export_->Next();
  first.bytes = block.bytes;
  return first;
}

size_t BlockReader::CutAtPause(std::string_view text, bool stalled) {
  const std::string_view whole = WholeLines(text);
  const std::string_view unfinished = text.substr(whole.size());
  const Wrapping wrapping = WrappingOf(recent_ + std::string(whole.substr(0, 4 * kSampleBytes)));
  margin_ = wrapping.margin;
  if (wrapping.undecided && whole.size() < kSampleBytes) return 0;
  const size_t last = LastRecordStart(text);
  if (!stalled) return last;
  // The last record waits for the next, if there is a sign that it goes on.
  std::string_view record = text.substr(last);
  const bool goes_on = record.size() < kSampleBytes && StartsAnyRecord(record) &&
                       (margin_.width > 0 || !unfinished.empty() || QuotesQuery(TakeLine(record)));
  return std::min(goes_on ? last : whole.size(), StartOfOpenJson(text));
}

Block BlockReader::NextMessages() {
  Block block{.messages = std::make_shared<MessageRun>()};
  try {
    while (block.bytes < kBlockBytes && !block.last) {
      std::optional<std::string> message = sequence_file_->Next();
      block.last = !message;
      if (!message) break;
      // An empty message costs memory too.
      block.bytes += std::max(message->size(), sizeof(std::string));
      block.messages->messages.push_back(std::move(*message));
    }
    block.messages->unfinished = sequence_file_->unfinished();
  } catch (const Error&) {
    block.damage = std::current_exception();
    block.last = true;
  }
  return block;
}

Block BlockReader::Next(BlockBuffer& buffer) {
  if (sequence_file_) return NextMessages();
  if (export_) return export_->Next();
  Block block;
  size_t size = carried_.size();
  buffer.StartWith(carried_);
  size_t cut = 0;
  for (size_t searched = 0; cut == 0;) {
    if (size + kBlockBytes > buffer.capacity()) buffer.Enlarge(size);
    Filled filled = Fill(buffer.data(), size, size + kBlockBytes, block);
    const bool at_head = in_title_ && searched == 0;
    if (at_head && !cr_lines_ && HasCrLines({buffer.data(), size})) {
      cr_lines_ = true;
      size = EndLinesWithLf(buffer.data(), size);
    }
    if (at_start_ && searched == 0 && StartsHistoryDocument({buffer.data(), size}))
      return TakeDocument(buffer, size, filled, block);
    if (const std::string_view head(buffer.data(), size); at_head) {
      if (const auto format = FindExportFormat(head, wait_ != nullptr))
        return TakeExport(*format, head, filled, block);
    }
    // Only the new bytes are searched, so that a long line costs linear time.
    const std::string_view fresh(buffer.data() + searched, size - searched);
    const size_t newline = fresh.find('\n');
    if ((newline == kNpos ? size : searched + newline) > kMaxLineBytes) {
      filled = SkipLine(buffer, size, block);
      searched = 0;
      if (filled != Filled::kEnded) continue;
    }
    const std::string_view text(buffer.data(), size);
    block.last = filled == Filled::kEnded;
    block.stalled = filled == Filled::kStalled;
    if (block.last) {
      // At damage the last line is cut at an arbitrary byte, where a count may still look whole.
      cut = block.damage ? WholeLines(text).size() : size;
      break;
    }
    if (newline == kNpos) searched = size;
    if (block.stalled) {
      cut = CutAtPause(text, true);
      break;
    }
    if (newline == kNpos) continue;
    cut = filled == Filled::kSlow ? CutAtPause(text, false) : CutOf(text);
    if (filled == Filled::kSlow) break;
  }
  at_start_ = at_start_ && cut == 0;
  if (const size_t document = block.last ? kNpos : OpenDocument({buffer.data(), size}, cut);
      document != kNpos) {
    cut = document;
    at_start_ = true;
  }
  block.text = {buffer.data(), cut};
  carried_.assign(buffer.data() + cut, size - cut);
  if (!wait_ || block.last) {
    in_title_ = false;
  } else if (cut > 0) {
    in_title_ = in_title_ && recent_.size() + cut < kSampleBytes &&
                LastRecordStart(block.text) == 0 && !StartsAnyRecord(block.text);
    recent_ += block.text.substr(cut - std::min(cut, kSampleBytes));
    recent_.erase(0, recent_.size() - std::min(recent_.size(), kSampleBytes));
  }
  if (block.last && wait_ && !recent_.empty())
    margin_ = WrappingOf(recent_ + std::string(block.text)).margin;
  block.margin = margin_;
  return block;
}

}  // namespace tezlens

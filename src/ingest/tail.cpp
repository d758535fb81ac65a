#include "src/ingest/tail.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "parsers/export/export_reader.h"
#include "parsers/input/lookahead.h"
#include "parsers/scan/timeline_document.h"

namespace tezlens {
namespace {

constexpr size_t kComparedBytes = 1024;
/// The newest record may lack some of its lines, so it waits for another record or for this long.
constexpr std::chrono::milliseconds kRecordPatience(400);
constexpr size_t kLongestHeldRecord = 64 << 10;

}  // namespace

Tail::Tail(int descriptor, const InputFile& file, const std::string& name, Batch& batch)
    : descriptor_(descriptor),
      file_(file),
      batch_(batch),
      report_{.name = name, .named = file.named},
      attribution_(name, batch, report_),
      stream_(StreamOf([this](char* buffer, size_t size) { return ReadOn(buffer, size); })),
      // BlockReader waits twice only to skip an endless line, which must not hold up other files.
      blocks_(*stream_, [this](auto) { return offset_ < limit_ || ended_ || ++waits_ > 1; }) {}

Tail::~Tail() { close(descriptor_); }

std::unique_ptr<Tail> Tail::Open(const InputFile& file, const std::string& name, Batch& batch) {
  const int descriptor = open(file.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return nullptr;
  std::unique_ptr<Tail> tail(new Tail(descriptor, file, name, batch));
  try {
    uint64_t at = 0;
    Unpacker unpacker(name, StreamOf([&](char* buffer, size_t size) {
                        const size_t count = tail->ReadAt(at, buffer, size);
                        at += count;
                        return count;
                      }));
    const std::optional<Member> member = unpacker.Next();
    if (!member || !member->plain_offset) return nullptr;
    std::string head(kBlockBytes, '\0');
    head.resize(tail->ReadAt(*member->plain_offset, head.data(), head.size()));
    if (StartsHistoryDocument(head) || FindExportFormat(head, true)) return nullptr;
    tail->offset_ = tail->limit_ = *member->plain_offset;
    return tail;
  } catch (const Error&) {
    return nullptr;  // Reading it whole reports why.
  }
}

bool Tail::Recognises(const InputFile& file) {
  struct stat ours = {};
  struct stat theirs = {};
  if (fstat(descriptor_, &ours) != 0 || stat(file.path.c_str(), &theirs) != 0 ||
      ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino)
    return false;
  file_ = file;
  return true;
}

size_t Tail::ReadAt(uint64_t offset, char* buffer, size_t size) const {
  const ssize_t count = pread(descriptor_, buffer, size, static_cast<off_t>(offset));
  if (count >= 0) return count;
  throw Error("cannot read " + report_.name, std::strerror(errno),
              "check the file and the disk that holds it");
}

std::string Tail::Before(uint64_t end, size_t size) const {
  std::string bytes(std::min<uint64_t>(end, size), '\0');
  bytes.resize(ReadAt(end - bytes.size(), bytes.data(), bytes.size()));
  return bytes;
}

size_t Tail::ReadOn(char* buffer, size_t size) {
  const size_t count =
      ended_ ? 0 : ReadAt(offset_, buffer, std::min<uint64_t>(size, limit_ - offset_));
  // Checked after the read, so that new content is never joined to the old.
  if (Before(offset_, last_bytes_.size()) != last_bytes_) {
    NoteTruncation();
    return 0;
  }
  offset_ += count;
  const size_t kept = std::min(count, kComparedBytes);
  last_bytes_.append(buffer + count - kept, kept);
  last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kComparedBytes));
  return count;
}

void Tail::NoteTruncation() {
  Disown();
  if (std::exchange(truncated_, true)) return;
  AddError(report_, std::make_exception_ptr(Error(
                        "cannot read all of " + report_.name,
                        "it was truncated while it was followed, so lines written just before "
                        "that may be missing; it is now read from its start",
                        "ingest its rotated copy, and rotate by renaming, not by copytruncate")));
}

void Tail::Look() {
  struct stat status = {};
  fstat(descriptor_, &status);
  const auto size = static_cast<uint64_t>(status.st_size);
  if (std::exchange(size_, size) != size) grown_at_ = std::chrono::steady_clock::now();
  ended_ = size < offset_ || Before(offset_, last_bytes_.size()) != last_bytes_;
  if (ended_) return NoteTruncation();
  limit_ = size;
  if (quiet() >= kRecordPatience || size == offset_) return;
  const std::string end = Before(size, kLongestHeldRecord);
  if (const size_t start = LastRecordStart(end); start > 0)
    limit_ = std::max(offset_, size - end.size() + start);
}

bool Tail::Read(Scanner& scanner, BlockBuffer& buffer) {
  try {
    if (stalled_ && !ended_) Look();
  } catch (const Error&) {
    AddError(report_, std::current_exception());
    ended_ = true;
  }
  if (ended_ || (stalled_ && offset_ == limit_)) return false;
  waits_ = 0;
  Block block = blocks_.Next(buffer);
  // Only a truncation or a failure ends a followed file, and at any byte.
  if (block.last && !block.document) block.text = WholeLines(block.text);
  Take(block, scanner);
  buffer.Shrink();
  stalled_ = block.stalled;
  ended_ = block.last;
  if (stalled_ && !disowned_) batch_.sources.push_back(SourceRowOf(report_, "", true));
  return !stalled_ && !ended_;
}

void Tail::Take(const Block& block, Scanner& scanner) {
  ScannedBlock scanned = scanner.Scan(block);
  attribution_.Add(scanned, block);
  finished_ = block.last;
}

void Tail::Close(Scanner& scanner, BlockBuffer& buffer, bool complete) {
  bool whole = !ended_;
  if (whole) {
    grown_at_ -= kRecordPatience;
    if (stalled_) Read(scanner, buffer);
  }
  ended_ = true;
  while (!finished_) {
    Block block = blocks_.Next(buffer);
    if (!complete && !block.text.empty() && !block.text.ends_with('\n')) {
      block.text = WholeLines(block.text);
      whole = false;
    }
    Take(block, scanner);
    buffer.Shrink();
  }
  whole = whole && file_.size == offset_;
  if (!disowned_) batch_.sources.push_back(SourceRowOf(report_, whole ? file_.stamp : "", true));
}

}  // namespace tezlens

#include "src/remote/download.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "rules/units.h"
#include "src/remote/retries.h"

namespace tezlens {

Error ReplacedMeanwhile(const std::string& url) {
  return {"cannot read all of " + url, "it was replaced while it was being read", "run it again"};
}

Download::Download(RemoteFile file, uint64_t offset, std::string version)
    : file_(std::move(file)), position_(offset), version_(std::move(version)) {
  Ask();
}

void Download::Ask() {
  part_.transfer.reset();
  part_ = file_.ask(position_, version_);
  if (version_.empty()) version_ = part_.version;
  if (!size_) size_ = part_.file_size;
}

size_t Download::ReadPart(char* buffer, size_t size) {
  while (part_.offset < position_) {
    const size_t count =
        part_.transfer->Read(buffer, std::min<uint64_t>(size, position_ - part_.offset));
    if (count == 0) return 0;
    part_.offset += count;
  }
  const size_t count =
      part_.transfer->Read(buffer, size_ ? std::min<uint64_t>(size, *size_ - position_) : size);
  part_.offset = position_ += count;
  return count;
}

size_t Download::Read(char* buffer, size_t size) {
  for (int attempt = 1; size > 0 && (!size_ || position_ < *size_); ++attempt) {
    if (!part_.transfer) Ask();
    if (size_ && position_ > *size_) throw ReplacedMeanwhile(file_.url);
    if (position_ == size_) break;
    if (const size_t count = ReadPart(buffer, size)) return count;
    const HttpReply reply = std::exchange(part_.transfer, nullptr)->reply();
    const bool broke = reply.failure != HttpReply::kNone;
    if (!broke && !size_ && position_ >= file_.size) {
      size_ = position_;
    } else if (attempt >= file_.attempts || !BackOff(attempt)) {
      throw Error("cannot read all of " + file_.url,
                  fmt::format("it broke off after {} of {} bytes: {} ({})", position_,
                              size_.value_or(file_.size),
                              broke ? reply.failure_text : "the reply ended early",
                              Counted(attempt, "try", "tries")),
                  "check the network, and run it again");
    }
  }
  return 0;
}

}  // namespace tezlens

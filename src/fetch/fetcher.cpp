#include "src/fetch/fetcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/fetch/remote_streams.h"

namespace tezlens {
namespace {

constexpr uint64_t kLargestAhead = 2 << 20;
constexpr uint64_t kAheadBytes = 32 << 20;
/// How much longer than it was listed a file may be, and still be held.
constexpr uint64_t kGrowth = 64 << 10;

uint64_t RoomFor(const RemoteFile& file) {
  return file.size > kLargestAhead ? 0 : file.size + kGrowth;
}

InputFile InputOf(const FoundLog& log, uint64_t size) {
  InputFile input{.path = log.file.url, .named = log.named, .skipped = log.skipped};
  if (log.failure) {
    input.open_remote = [failure = *log.failure]() -> std::unique_ptr<Stream> {
      throw Error(failure);
    };
    return input;
  }
  input.open_remote = [file = log.file] { return OpenRemote(file); };
  if (!log.skipped.empty()) return input;
  input.size = size;
  input.stamp = fmt::format("{}:{}", size, log.file.stamp);
  return input;
}

}  // namespace

Fetcher::~Fetcher() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  for_threads_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::optional<int64_t> Fetcher::total_size() const {
  return found_all_ ? std::optional<int64_t>(found_bytes_) : std::nullopt;
}

InputFile Fetcher::Prepare(const FoundLog& log) const {
  const RemoteFile& file = log.file;
  InputFile input = InputOf(log, file.size);
  try {
    if (log.may_be_open && is_unchanged_) {
      // Only the server that has its last bytes knows how long it is.
      const std::optional<uint64_t> size = Download(file, file.size).size();
      input = InputOf(log, size.value_or(file.size));
      if (is_unchanged_(input)) return input;
    }
    if (RoomFor(file) == 0) return input;
    Download download(file);
    if (download.size().value_or(UINT64_MAX) > RoomFor(file)) return input;
    input.open_remote = [fetched = std::make_shared<std::unique_ptr<Stream>>(
                             FetchWhole(download))] { return std::move(*fetched); };
  } catch (const Error& error) {
    return InputOf({.file = {file.url}, .named = log.named, .failure = error}, 0);
  }
  return input;
}

void Fetcher::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_;
    for_threads_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
    --idle_;
    if (closing_) return;
    const FoundLog log = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    Arrived arrived{.reserved = RoomFor(log.file)};
    try {
      arrived.input = Prepare(log);
    } catch (...) {
      arrived.failure = std::current_exception();
    }
    lock.lock();
    arrived_.push_back(std::move(arrived));
    for_reader_.notify_one();
  }
}

std::optional<InputFile> Fetcher::Take(FoundLog log) {
  found_bytes_ += static_cast<int64_t>(log.file.size);
  InputFile input = InputOf(log, log.file.size);
  const bool needs_measuring = log.may_be_open && is_unchanged_;
  if (!input.size) return input;
  if (!needs_measuring && (RoomFor(log.file) == 0 || (is_unchanged_ && is_unchanged_(input))))
    return input;
  const size_t parallel = log.file.parallel;
  most_ahead_ = 4 * parallel;
  ++ahead_;
  ahead_bytes_ += RoomFor(log.file);
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(log));
  if (idle_ < waiting_.size() && threads_.size() < parallel)
    threads_.emplace_back([this] { Work(); });
  for_threads_.notify_one();
  return std::nullopt;
}

std::optional<InputFile> Fetcher::Next() {
  while (!found_all_ && ahead_ < most_ahead_ && ahead_bytes_ < kAheadBytes) {
    std::optional<FoundLog> log = find_();
    found_all_ = !log;
    if (!log) break;
    if (std::optional<InputFile> input = Take(std::move(*log))) return input;
  }
  if (ahead_ == 0) return std::nullopt;
  std::unique_lock lock(mutex_);
  for_reader_.wait(lock, [&] { return !arrived_.empty(); });
  Arrived next = std::move(arrived_.front());
  arrived_.pop_front();
  --ahead_;
  ahead_bytes_ -= next.reserved;
  if (next.failure) std::rethrow_exception(next.failure);
  return std::move(next.input);
}

}  // namespace tezlens

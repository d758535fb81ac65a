#include "src/ingest/live.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "parsers/error.h"

namespace tezlens {
namespace {

constexpr std::chrono::milliseconds kSlice(100);
std::atomic<bool> stop_requested = false;
/// `timeout` signals both the process and its group, so two signals this close count as one.
constexpr std::chrono::seconds kSameSignal(1);
std::atomic<std::chrono::steady_clock::time_point> first_signal_at;

void Handle(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void OnSignal(int signal) {
  const auto now = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point first;
  stop_requested = true;
  if (first_signal_at.compare_exchange_strong(first, now) || now - first < kSameSignal) return;
  Handle(SIG_DFL);
  kill(getpid(), signal);
}

}  // namespace

StopOnSignal::StopOnSignal() { Handle(OnSignal); }

StopOnSignal::~StopOnSignal() {
  if (!stop_requested) Handle(SIG_DFL);
}

bool StopRequested() { return stop_requested; }

void RequestStop() { stop_requested = true; }

PipeStream::PipeStream(const std::string& path)
    : path_(path),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0)
    throw Error("cannot read " + path, std::strerror(errno), "check the path and its permissions");
  // A larger buffer lets the writer run on while a block is scanned. Only pipes have one.
  fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
}

PipeStream::~PipeStream() { close(descriptor_); }

bool PipeStream::Wait(std::chrono::milliseconds patience) const {
  pollfd wanted = {.fd = descriptor_, .events = POLLIN};
  for (; patience.count() > 0 && !StopRequested(); patience -= kSlice) {
    if (poll(&wanted, 1, static_cast<int>(kSlice.count())) > 0) return true;
  }
  return StopRequested();
}

size_t PipeStream::Read(char* buffer, size_t size) {
  for (;;) {
    if (!Wait(kSlice)) continue;
    // After a signal, what is already in the pipe is still read, but not for ever.
    pollfd wanted = {.fd = descriptor_, .events = POLLIN};
    if (StopRequested() && (poll(&wanted, 1, 0) <= 0 || drained_ > (2 << 20))) return 0;
    const ssize_t count = read(descriptor_, buffer, size);
    if (count >= 0) {
      drained_ += StopRequested() ? count : 0;
      return count;
    }
    if (errno != EINTR && errno != EAGAIN)
      throw Error("cannot read " + path_, std::strerror(errno), "check what writes to it");
  }
}

}  // namespace tezlens

#include "parsers/input/loan.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

namespace tezlens {

struct Mapping {
  uint64_t offset = 0;
  size_t size = 0;
  char* bytes = nullptr;
  std::atomic<bool> lost = false;
};

namespace {

/// Mappings start at multiples of a huge page, so that the kernel can map one at once.
constexpr uint64_t kAlignment = 2 << 20;
/// Mapped bytes count as the program's memory, and each unmapping interrupts the other cores.
constexpr uint64_t kMappedBytes = 4 << 20;

thread_local Mapping* borrowed = nullptr;

void OnBusError(int signal, siginfo_t* info, void* /*context*/) {
  const auto* const address = static_cast<const char*>(info->si_addr);
  if (borrowed != nullptr && address >= borrowed->bytes &&
      address < borrowed->bytes + borrowed->size) {
    borrowed->lost = true;
    if (mmap(borrowed->bytes, borrowed->size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
             -1, 0) != MAP_FAILED)
      return;
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

bool CatchBusErrors() {
  struct sigaction action = {};
  action.sa_sigaction = OnBusError;
  action.sa_flags = SA_SIGINFO;
  return sigaction(SIGBUS, &action, nullptr) == 0;
}

/// Null unless the file has the bytes from `from` to `to`.
std::shared_ptr<Mapping> Map(int descriptor, uint64_t from, uint64_t to) {
  static const bool kSafe = CatchBusErrors();
  struct stat status = {};
  if (!kSafe || fstat(descriptor, &status) != 0 || static_cast<uint64_t>(status.st_size) < to)
    return nullptr;
  const uint64_t offset = from / kAlignment * kAlignment;
  const size_t size =
      std::min<uint64_t>(offset + kMappedBytes + (to - from), status.st_size) - offset;
  void* const bytes =
      mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, static_cast<off_t>(offset));
  if (bytes == MAP_FAILED) return nullptr;
  return {new Mapping{offset, size, static_cast<char*>(bytes)}, [](const Mapping* mapping) {
            munmap(mapping->bytes, mapping->size);
            delete mapping;
          }};
}

}  // namespace

bool Loan::Take(int descriptor, uint64_t offset, size_t size, std::shared_ptr<Mapping>& latest) {
  End();
  if (!latest || offset < latest->offset || offset + size > latest->offset + latest->size)
    replaced_ = std::exchange(latest, Map(descriptor, offset, offset + size));
  if (!latest) return false;
  mapping_ = latest;
  borrowed = latest.get();
  text_ = {latest->bytes + (offset - latest->offset), size};
  last_ = text_.back();
  return true;
}

void Loan::End() {
  if (mapping_) borrowed = nullptr;
  mapping_.reset();
  replaced_.reset();
  text_ = {};
}

bool Loan::lost() const {
  // A cut within the last page raises no signal, but leaves NULs behind it.
  return mapping_ && (*static_cast<const volatile char*>(&text_.back()) != last_ || mapping_->lost);
}

}  // namespace tezlens

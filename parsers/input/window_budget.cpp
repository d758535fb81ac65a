#include "parsers/input/window_budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "parsers/error.h"

namespace tezlens {
namespace {

// An input that nobody reads for this long loses its turn: its reader may be waiting for us.
constexpr std::chrono::seconds kStall(5);

std::mutex mutex;
std::condition_variable released;
uint64_t pool_used = 0;
const WindowBudget* beyond_pool = nullptr;

}  // namespace

void WindowBudget::Take(uint64_t bytes) {
  std::unique_lock lock(mutex);
  held_ += bytes;
  while (beyond_pool != this) {
    if (pool_used + bytes <= kSharedPool) {
      pool_used += bytes;
      pooled_ += bytes;
      return;
    }
    if (const WindowBudget* other = beyond_pool) {
      const uint64_t progress = other->progress_;
      const bool woken = released.wait_for(lock, kStall) == std::cv_status::no_timeout;
      if (woken || beyond_pool != other || other->progress_ != progress) continue;
    }
    beyond_pool = this;
  }
}

void WindowBudget::Give(uint64_t bytes) {
  const std::lock_guard lock(mutex);
  held_ -= bytes;
  const uint64_t kept = std::min(pooled_, held_);
  pool_used -= pooled_ - kept;
  pooled_ = kept;
  if (beyond_pool == this && held_ == pooled_) beyond_pool = nullptr;
  released.notify_all();
}

Window::Window(Window&& other) noexcept
    : budget_(other.budget_),
      name_(std::move(other.name_)),
      bytes_(std::exchange(other.bytes_, 0)) {}

Window::~Window() {
  if (bytes_ > 0) budget_.Give(bytes_);
}

void Window::Need(uint64_t bytes, const char* decompress) {
  if (bytes <= bytes_) return;
  const uint64_t outer = budget_.held_ - bytes_;
  if (bytes > WindowBudget::kInputLimit - outer) {
    throw Error(fmt::format("cannot read {}", name_),
                fmt::format("decompressing it takes {} MiB of memory, and the limit is {} MiB",
                            (bytes >> 20) + (outer >> 20), WindowBudget::kInputLimit >> 20),
                fmt::format("{} FILE | tezlens explain", decompress));
  }
  budget_.Take(bytes - bytes_);
  bytes_ = bytes;
}

}  // namespace tezlens

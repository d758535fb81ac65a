#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace tezlens {

/// The memory that one input's decoders hold. All inputs share a small pool; one at a time may go
/// beyond it, and the others wait for their turn. So a refusal never depends on other threads.
class WindowBudget {
 public:
  /// Enough for `xz -9` inside or around a codec at its usual level.
  static constexpr uint64_t kInputLimit = 80 << 20;
  static constexpr uint64_t kSharedPool = 32 << 20;

 private:
  friend class Window;

  void Take(uint64_t bytes);
  void Give(uint64_t bytes);

  uint64_t held_ = 0;
  uint64_t pooled_ = 0;  ///< The part of `held_` that came from the pool.
  std::atomic<uint64_t> progress_ = 0;
};

/// One decoder's part of a budget, given back with the object.
class Window {
 public:
  Window(WindowBudget& budget, std::string name) : budget_(budget), name_(std::move(name)) {}
  Window(Window&& other) noexcept;
  ~Window();

  /// Raises the part to `bytes`, or throws an Error that recommends the `decompress` command.
  void Need(uint64_t bytes, const char* decompress);
  /// Tells those who wait that this input is being read.
  void NoteProgress() { budget_.progress_.fetch_add(1, std::memory_order_relaxed); }

 private:
  WindowBudget& budget_;
  std::string name_;
  uint64_t bytes_ = 0;
};

}  // namespace tezlens

#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

namespace tezlens {

/// Copies of many small texts, which stay where they are as long as it lives.
class TextArena {
 public:
  std::string_view Keep(std::string_view text) {
    if (text.size() > free_size_) {
      free_size_ = std::max(text.size(), std::clamp(memory_, kSmallestChunk, kLargestChunk));
      free_ = chunks_.emplace_back(new char[free_size_]).get();
      memory_ += free_size_;
    }
    const std::string_view kept(free_, text.size());
    free_ = std::copy(text.begin(), text.end(), free_);
    free_size_ -= text.size();
    return kept;
  }

  size_t memory() const { return memory_; }

 private:
  static constexpr size_t kSmallestChunk = 2 << 10;
  static constexpr size_t kLargestChunk = 16 << 10;

  std::vector<std::unique_ptr<char[]>> chunks_;
  char* free_ = nullptr;
  size_t free_size_ = 0;
  size_t memory_ = 0;
};

}  // namespace tezlens

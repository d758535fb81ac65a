#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <string_view>

namespace tezlens {

/// Keeps millions of short texts with no overhead for each. Views outlive a move of the pool.
class TextPool {
 public:
  std::string_view Keep(std::string_view text) {
    auto* kept = static_cast<char*>(memory_->allocate(text.size() + 1, 1));
    std::ranges::copy(text, kept);
    return {kept, text.size()};
  }

 private:
  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
};

}  // namespace tezlens

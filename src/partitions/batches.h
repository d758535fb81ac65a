#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace tezlens {

/// `all`, in runs of `batch` and a shorter last one.
template <typename T>
std::vector<std::span<T>> InBatches(std::span<T> all, size_t batch) {
  std::vector<std::span<T>> batches;
  for (size_t done = 0; done < all.size(); done += batch) {
    batches.push_back(all.subspan(done, std::min(batch, all.size() - done)));
  }
  return batches;
}

}  // namespace tezlens

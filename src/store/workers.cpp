#include "src/store/workers.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace tezlens {

int Cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

size_t OnWorkers(size_t count, const std::function<bool(size_t)>& work) {
  // The one connection is the limit beyond a few threads.
  constexpr size_t kMaxThreads = 4;
  constexpr size_t kWorthAThread = 4;
  std::atomic<size_t> next = 0;
  std::atomic<bool> more = true;
  const auto loop = [&] {
    for (size_t i = 0; more && (i = next++) < count;) {
      if (!work(i)) more = false;
    }
  };
  const size_t threads =
      std::min<size_t>({static_cast<size_t>(Cores()), kMaxThreads, count / kWorthAThread});
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, loop));
  loop();
  for (std::future<void>& other : others) other.get();
  return std::min<size_t>(next, count);
}

}  // namespace tezlens

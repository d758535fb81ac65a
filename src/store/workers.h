#pragma once

#include <cstddef>
#include <functional>

namespace tezlens {

/// The cores that this process may run on.
int Cores();

/// Calls `work` with 0, 1 and so on, on a few threads, until `count` or until one of the calls
/// returns false. Returns how many were done; there is no gap among them.
size_t OnWorkers(size_t count, const std::function<bool(size_t)>& work);

}  // namespace tezlens

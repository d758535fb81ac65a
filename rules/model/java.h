#pragma once

// Java's arithmetic, where C++ leaves the same expression undefined.

#include <cmath>
#include <cstdint>
#include <limits>

namespace tezlens::java {

/// A cast from float or double: toward zero, saturating, and 0 for NaN.
template <typename Integer, typename Real>
Integer Cast(Real value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<Real>(Limits::max())) return Limits::max();
  if (value <= static_cast<Real>(Limits::min())) return Limits::min();
  return static_cast<Integer>(value);
}

/// A sum of longs wraps.
inline int64_t Add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

}  // namespace tezlens::java

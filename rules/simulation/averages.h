#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace tezlens::simulation {

/// Of an even number of values, the lesser of the middle two.
inline double Median(std::vector<double> values, double if_empty = 0) {
  if (values.empty()) return if_empty;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

template <typename T, typename Measure>
double MedianOf(const std::vector<T>& items, const Measure& measure, double if_empty = 0) {
  std::vector<double> values;
  values.reserve(items.size());
  for (const T& item : items) values.push_back(std::invoke(measure, item));
  return Median(std::move(values), if_empty);
}

template <typename T, typename Measure>
double SumOf(const std::vector<T>& items, const Measure& measure) {
  double sum = 0;
  for (const T& item : items) sum += std::invoke(measure, item);
  return sum;
}

}  // namespace tezlens::simulation

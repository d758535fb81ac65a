#include "rules/counters.h"

#include <algorithm>
#include <charconv>

namespace tezlens {
namespace {

std::optional<int64_t> ValueAt(std::string_view values, size_t position) {
  size_t at = 0;
  for (; position > 0 && at != std::string_view::npos; --position) at = values.find(',', at + 1);
  int64_t value = 0;
  if (at >= values.size() ||
      std::from_chars(&values[at] + 1, values.end(), value).ec != std::errc())
    return std::nullopt;
  return value;
}

}  // namespace

std::optional<int64_t> CounterList::operator[](std::string_view name) const {
  if (!names) return std::nullopt;
  const auto found = std::ranges::find(*names, name, &TextPairs::value_type::second);
  return found == names->end() ? std::nullopt : ValueAt(values, found - names->begin());
}

std::optional<int64_t> CounterList::SumOf(std::string_view prefix) const {
  std::optional<int64_t> sum;
  for (size_t i = 0; names && i < names->size(); ++i) {
    if (!(*names)[i].second.starts_with(prefix)) continue;
    int64_t next = 0;
    if (__builtin_add_overflow(sum.value_or(0), ValueAt(values, i).value_or(0), &next))
      return std::nullopt;
    sum = next;
  }
  return sum;
}

}  // namespace tezlens

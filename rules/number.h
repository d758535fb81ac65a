#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace tezlens {

/// Nothing unless all of `text` is a number that a T holds.
template <typename T>
std::optional<T> AsNumber(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace tezlens

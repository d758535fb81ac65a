#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "parsers/log/message.h"

namespace tezlens {

/// Parses messages by their regexes, which are compiled on first use. For one thread at a time.
///
/// A log says the same things over and over with other numbers, and a regex that names no digit
/// cannot tell one from another. So RE2 is asked once for each shape of a message: its text with
/// every digit as 0.
class RegexParser {
 public:
  /// Returns as Message::parse does.
  size_t Parse(const Message& message, Hit& hit);

  /// The offset and size of each group. The first is the whole match, and empty if there is none.
  using Groups = std::array<std::pair<uint32_t, uint32_t>, 12>;

 private:
  std::string shape_;
  std::unordered_map<std::string, Groups> shapes_;
};

}  // namespace tezlens

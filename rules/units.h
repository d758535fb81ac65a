#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tezlens {

/// 8646 as "8,646".
std::string Commas(int64_t number);
/// "1 task", "8,646 tasks". `plural` is for nouns that do not just add an s.
std::string Counted(int64_t number, std::string_view noun, std::string_view plural = "");
/// "60 B", "167.7 GiB".
std::string HumanBytes(int64_t bytes);
/// "850 ms", "12.3 s", "4 min 5 s", "2 h 10 min".
std::string HumanDuration(int64_t milliseconds);

}  // namespace tezlens

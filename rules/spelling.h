#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

/// How many characters must be added, removed or replaced to make `b` of `a`.
size_t EditDistance(std::string_view a, std::string_view b);

/// The word that `given` is most likely a slip for, or empty if none is close.
std::string NearestWord(std::string_view given, const std::vector<std::string>& words);

}  // namespace tezlens

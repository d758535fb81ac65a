#pragma once

// What the name of an application master's thread says.

#include <string_view>

#include "parsers/text.h"

namespace tezlens {

/// "Map 1" for "InputInitializer {Map 1} #0" and for "InputInitializer [Map 1] #0".
inline std::string_view VertexOfThread(std::string_view thread) {
  constexpr std::string_view kName = "InputInitializer ";
  const size_t close = thread.starts_with(kName) ? thread.find_last_of("]}") : kNpos;
  if (close == kNpos || close <= kName.size()) return {};
  return thread.substr(kName.size() + 1, close - kName.size() - 1);
}

/// False for the threads of clients and tasks, which list files in the same words.
inline bool MayMakeSplits(std::string_view thread) {
  return thread.empty() || thread.starts_with("InputInitializer") ||
         thread.starts_with("App Shared Pool");
}

}  // namespace tezlens

#pragma once

#include <string>

namespace tezlens {

/// Why text that was read whole is damaged all the same.
struct Flaw {
  std::string cause;
  std::string remedy;
};

}  // namespace tezlens

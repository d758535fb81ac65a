#pragma once

#include "src/derive/scopes.h"

namespace tezlens {

/// The containers of one scope, by number.
std::vector<YarnContainer> DeriveContainers(Scopes& scopes, Observations observations);

}  // namespace tezlens

#pragma once

#include <string>
#include <vector>

#include "src/derive/scopes.h"

namespace tezlens {

/// What one scope says of an application's containers.
struct ContainerSlice {
  /// A line in a container's own log on why it died.
  struct ExitError {
    std::string container_id;
    Fact<std::string> text;
  };

  std::vector<YarnContainer> containers;  ///< By number.
  std::vector<ExitError> errors;
};

ContainerSlice DeriveContainers(Scopes& scopes, Observations observations);

}  // namespace tezlens

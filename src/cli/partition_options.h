#pragma once

#include <vector>

#include "src/cli/command.h"
#include "src/partitions/discovery.h"

namespace tezlens {

/// Adds --endpoint and its kin, which fill `s3`, to a command's options.
void AddS3Options(S3Options* s3, std::vector<Option>* options);

/// Adds the options that `partitions discover` and `partitions recover` share.
void AddDiscoveryOptions(DiscoveryOptions* discovery, std::vector<Option>* options);

Option VerboseOption(bool* verbose);

}  // namespace tezlens

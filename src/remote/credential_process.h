#pragma once

#include "src/remote/aws_profile.h"
#include "src/remote/aws_request.h"

namespace tezlens {

/// Runs the profile's credential_process, without a shell. Throws Error, which never holds what
/// the process printed.
AwsKeys KeysOfProcess(const AwsProfile& profile);

}  // namespace tezlens

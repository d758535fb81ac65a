#pragma once

// The servers that give AWS keys. Each function throws Error if its server gives none.

#include <optional>
#include <string>

#include "src/remote/aws_request.h"
#include "src/remote/aws_settings.h"

namespace tezlens {

/// All but `arn` may be empty.
struct AwsRole {
  std::string arn;
  std::string session_name;
  std::string external_id;
  std::string duration_seconds;
};

AwsKeys KeysOfRole(const AwsSettings& settings, const AwsRole& role, const AwsKeys& source);
AwsKeys KeysOfWebIdentity(const AwsSettings& settings, const AwsRole& role,
                          const std::string& token_file);
/// With the token that `aws sso login` has left in its cache.
AwsKeys KeysOfSso(const AwsSettings& settings, const AwsProfile& profile);
/// Nothing outside a container that has a role.
std::optional<AwsKeys> KeysOfContainer(const AwsSettings& settings);
/// Nothing if instance metadata is turned off, does not answer or names no role.
std::optional<AwsKeys> KeysOfInstance(const AwsSettings& settings);

/// Whether a container's token may be sent there: over HTTPS, to loopback, or to ECS's or EKS's
/// agent.
bool IsContainerAgent(const std::string& url);

}  // namespace tezlens

#pragma once

#include <cstdint>
#include <exception>
#include <mutex>

#include "src/remote/aws_request.h"
#include "src/remote/aws_settings.h"

namespace tezlens {

/// Asks the providers in the order of the AWS CLI. The first that is configured gives the keys, and
/// its failure is final: any keys further down are somebody else's. Throws Error.
AwsKeys FindAwsKeys(const AwsSettings& settings);

/// The keys to sign with, which are got anew before they expire. For any thread.
class AwsCredentials {
 public:
  /// Gets the first keys, unless requests are to go unsigned. Throws Error.
  explicit AwsCredentials(AwsSettings settings);

  /// Throws Error if they have expired, and no new ones can be had.
  AwsKeys Get();
  /// For keys that a server would not take. True if Get now gives others.
  bool Replace(const AwsKeys& refused);

 private:
  void Take(AwsKeys keys);
  void Renew();

  AwsSettings settings_;
  std::mutex mutex_;
  AwsKeys keys_;
  int64_t renew_at_ms_ = INT64_MAX;
  int64_t quiet_until_ms_ = 0;  ///< After a renewal that gave nothing new.
  std::exception_ptr failure_;  ///< Of the last renewal.
};

}  // namespace tezlens

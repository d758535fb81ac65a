#pragma once

#include <string>

#include "src/remote/aws_credentials.h"
#include "src/remote/json_view.h"
#include "src/remote/retries.h"

namespace tezlens {

/// A call that Glue refused for good.
class GlueError : public Error {
 public:
  GlueError(const std::string& what, const Refusal& refusal, std::string code)
      : Error(what, refusal.cause, refusal.remedy), code_(std::move(code)) {}

  /// Such as "EntityNotFoundException". Empty if no reply came.
  const std::string& glue_code() const { return code_; }

 private:
  std::string code_;
};

/// Calls AWS Glue, and waits out throttling and passing failures. For any thread.
class GlueClient {
 public:
  /// Throws Error without a region or credentials.
  explicit GlueClient(const S3Options& options);

  /// `request` is JSON. Throws a GlueError that starts with `what`.
  JsonView Call(const std::string& operation, const std::string& request, const std::string& what);
  /// Whether a call, or an entry of a batch, that failed with this code is worth sending again.
  static bool IsPassing(const std::string& code);
  int attempts() const { return retries_.attempts(); }

 private:
  AwsSettings settings_;
  AwsAddress address_;
  AwsCredentials credentials_;
  HttpClient http_;
  Retries retries_;
};

}  // namespace tezlens

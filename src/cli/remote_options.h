#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/cli/command.h"
#include "src/fetch/mixed_inputs.h"
#include "src/ingest/pipeline.h"

namespace tezlens {

/// The INPUT of a command that reads logs.
Option InputOption(std::vector<std::string>* inputs);

/// What a command that reads logs is told about the servers that they may be on.
class RemoteOptions {
 public:
  /// Appends --yarn and the options of S3. The command's own --id, --since and --until, if they are
  /// among `options`, then also limit what is fetched, and a lone id among `inputs` counts as --id.
  /// Without an --id, `inputs` may be null.
  void AddTo(std::vector<Option>* options, const std::vector<std::string>* inputs);

  /// For a command that has no --id, or several: `id` then does that option's part.
  void TakeId(std::string* id, const std::vector<std::string>& inputs);

  /// Whether any logs are to come from a server.
  bool Fetches(const std::vector<std::string>& inputs) const;
  /// The source for `options.inputs`, or null if all are local. `options` must outlive it.
  std::unique_ptr<MixedInputs> Open(IngestOptions& options) const;
  /// The words that make another command reach the same servers, but for a proxy.
  std::vector<std::string> Words() const;

  S3Options s3;
  std::string yarn;

 private:
  Wanted ReadWanted(const std::vector<std::string>& inputs) const;

  const std::string* id_ = nullptr;
  const std::string* since_ = nullptr;
  const std::string* until_ = nullptr;
};

}  // namespace tezlens

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parsers/input/walker.h"
#include "src/fetch/fetcher.h"
#include "src/fetch/stores.h"
#include "src/remote/yarn_client.h"

namespace tezlens {

/// What the command line says about logs on servers.
struct FetchOptions {
  S3Options s3;
  std::string yarn;  ///< The ResourceManagers, separated by commas.
  Wanted wanted;
};

bool IsUrl(const std::string& input);
/// Whether an input is the id of an application or a DAG, and no file's name.
bool IsYarnId(const std::string& input);

/// All of a command's inputs: local paths, URLs, and ids that YARN is asked about. With --yarn and
/// no id, also all that cluster's applications.
class MixedInputs : public InputSource {
 public:
  /// Throws Error for an input that cannot be looked for at all.
  MixedInputs(const std::vector<std::string>& inputs, const FetchOptions& options,
              Fetcher::IsUnchanged is_unchanged);

  std::optional<InputFile> Next() override;
  std::unique_ptr<Stream> Open(const InputFile& file) override;

  /// Those that are read from this machine.
  const std::vector<std::string>& local_inputs() const { return local_inputs_; }
  std::optional<int64_t> remote_size() const { return fetcher_.total_size(); }
  /// Whether the options have kept files from being fetched. Ask after the last.
  bool left_out() const;

 private:
  /// Null if no cluster is named, here or in Hadoop's settings.
  YarnClient* Yarn(const std::string& named);
  std::optional<FoundLog> Find();

  Stores stores_;
  std::unique_ptr<YarnClient> yarn_;
  std::vector<std::string> local_inputs_;
  std::optional<InputWalker> local_;
  std::vector<std::unique_ptr<LogFinder>> finders_;
  size_t next_finder_ = 0;
  Fetcher fetcher_;  ///< Last, as its threads use the stores.
};

}  // namespace tezlens

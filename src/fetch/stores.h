#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "src/fetch/folder_walk.h"
#include "src/remote/hadoop_conf.h"
#include "src/remote/s3_options.h"

namespace tezlens {

/// The buckets and file systems that one command reads, each opened once.
class Stores {
 public:
  explicit Stores(S3Options options) : options_(std::move(options)) {}

  const S3Options& options() const { return options_; }
  /// This machine's, read when it is first needed.
  HadoopConf& conf();
  /// Throws Error for a kind of store that is not read, or one that cannot be opened.
  std::unique_ptr<FolderWalk> Walk(Location location, const Wanted& wanted, bool must_exist);

 private:
  std::unique_ptr<RemoteStore> Open(const Location& root, const std::string& url);

  S3Options options_;
  std::optional<HadoopConf> conf_;
  std::map<std::string, std::unique_ptr<RemoteStore>> open_;
};

}  // namespace tezlens

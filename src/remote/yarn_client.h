#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/remote/download.h"
#include "src/remote/hadoop_conf.h"
#include "src/remote/hadoop_http.h"
#include "src/remote/json_view.h"

namespace tezlens {

struct YarnApplication {
  std::string id;
  std::string type;
  std::string user;
  std::string state;
  std::string aggregation;  ///< Its logAggregationStatus.
  int64_t started_ms = 0;
  int64_t finished_ms = 0;  ///< 0 while it runs.
};

struct AmContainer {
  std::string id;
  std::string node_manager;  ///< "SCHEME://HOST:PORT".
};

/// The REST calls of a cluster's ResourceManagers and NodeManagers. For one thread at a time, but
/// its files are for any. Its failures are RemoteErrors.
class YarnClient {
 public:
  YarnClient(std::vector<std::string> resource_managers, const S3Options& options);

  /// Nothing if the ResourceManager has forgotten it, or never knew it.
  std::optional<YarnApplication> Find(const std::string& id);
  std::vector<YarnApplication> List();
  std::vector<AmContainer> AmContainersOf(const std::string& id);
  /// The logs that are still on the container's node. This client must outlive them.
  std::vector<RemoteFile> FilesOf(const AmContainer& container);
  /// Adds the ResourceManager's own settings, if it shows them.
  void AddSettingsTo(HadoopConf& conf);
  std::string active() { return resource_managers_.active(); }

 private:
  /// The whole reply, which has the member `key`.
  JsonView Call(const std::string& what, const std::string& path, const std::string& key);
  FilePart OpenOnNode(HadoopServers& node, const std::string& url, uint64_t listed_size);

  HadoopHttp http_;
  HadoopServers resource_managers_;
  std::map<std::string, std::unique_ptr<HadoopServers>> nodes_;
};

}  // namespace tezlens

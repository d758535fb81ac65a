#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "src/remote/hadoop_conf.h"
#include "src/remote/hadoop_http.h"
#include "src/remote/json_view.h"
#include "src/remote/remote_store.h"

namespace tezlens {

/// The files below a location on HDFS, through WebHDFS.
class HdfsStore : public RemoteStore {
 public:
  /// `name_nodes` are as HadoopConf gives them, and at least one.
  HdfsStore(Location location, std::vector<std::string> name_nodes, const S3Options& options);
  ~HdfsStore() override;

  bool lists_flat() const override { return false; }
  bool lists_open_files() const override { return true; }
  /// `start_after` must be a name directly in the folder.
  ListPage List(const ListRequest& request) override;
  std::string UrlOf(const std::string& path) const override;
  std::optional<ListedObject> Find(const std::string& path) override;
  RemoteFile FileOf(const ListedObject& object) override;

 private:
  using Parameters = std::map<std::string, std::string>;

  std::string RequestUrl(const std::string& server, const std::string& path,
                         const Parameters& parameters) const;
  /// The member `key` of the reply. Absent if the server does not have the operation, and that is
  /// `allowed`.
  JsonView Call(const std::string& what, const std::string& path, const Parameters& parameters,
                const char* key, bool allowed = false);
  FilePart Open(const ListedObject& object, uint64_t offset, const std::string& version);
  /// One token for all files, where the NameNode would else make one for each. Empty without
  /// Kerberos.
  std::string DelegationToken();

  Location location_;
  HadoopHttp http_;
  HadoopServers name_nodes_;
  std::atomic<bool> lists_in_batches_ = true;
  std::mutex token_mutex_;
  std::optional<std::string> token_;
};

}  // namespace tezlens

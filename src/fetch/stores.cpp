#include "src/fetch/stores.h"

#include <re2/re2.h>

#include "parsers/text.h"
#include "src/remote/hdfs_store.h"
#include "src/remote/s3_store.h"

namespace tezlens {
namespace {

/// The URL is not repeated, as it may hold a password or a signature.
Error UnreadScheme(const std::string& scheme) {
  const char* remedy = scheme.starts_with("http")
                           ? "curl -sS URL | tezlens explain; a "
                             "ResourceManager's address goes after --yarn"
                           : "yarn logs -applicationId ID | tezlens explain, "
                             "or copy the logs out with `hadoop fs -get`";
  return {"cannot read logs at " + (scheme.empty() ? "file" : scheme) + "://",
          "of the stores on servers, only S3 and HDFS are read", remedy, kExitUsage};
}

}  // namespace

HadoopConf& Stores::conf() {
  if (!conf_) conf_ = HadoopConf::OfThisMachine();
  return *conf_;
}

std::unique_ptr<RemoteStore> Stores::Open(const Location& root, const std::string& url) {
  if (root.is_s3()) return std::make_unique<S3Store>(root, options_);
  std::vector<std::string> name_nodes = conf().NameNodes(root);
  if (name_nodes.empty()) {
    throw Error("cannot read " + url, "Hadoop's settings here name no web address for its NameNode",
                "set HADOOP_CONF_DIR to the cluster's, or write webhdfs://HOST:9870" +
                    Location::Parse(url).path,
                kExitUsage);
  }
  return std::make_unique<HdfsStore>(root, std::move(name_nodes), options_);
}

std::unique_ptr<FolderWalk> Stores::Walk(Location location, const Wanted& wanted, bool must_exist) {
  if (location.is_s3()) {
    // One object has one name in the database.
    location.scheme = "s3";
  } else if (!location.is_hdfs()) {
    throw UnreadScheme(location.scheme);
  } else if (Contains(location.authority, "@") ||
             RE2::PartialMatch(location.url(), R"(\?\w[\w.]*=)")) {
    throw Error("cannot use the HDFS URL", "it has a user or a query in it",
                "write only the server and the path; log in with kinit or HADOOP_USER_NAME",
                kExitUsage);
  } else {
    location = conf().Qualified(location.url());
  }
  const Location root{location.scheme, location.authority};
  std::unique_ptr<RemoteStore>& store = open_[root.url()];
  if (!store) store = Open(root, location.url());
  return std::make_unique<FolderWalk>(*store, location.path.empty() ? "" : location.path.substr(1),
                                      wanted, must_exist);
}

}  // namespace tezlens

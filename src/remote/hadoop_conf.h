#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/remote/location.h"

namespace tezlens {

/// A cluster's settings, and the web servers that they name. A server is "SCHEME://HOST:PORT".
class HadoopConf {
 public:
  /// The site files in HADOOP_CONF_DIR, YARN_CONF_DIR, $HADOOP_HOME/etc/hadoop or /etc/hadoop/conf.
  /// Empty without them. Throws Error for a file that cannot be read.
  static HadoopConf OfThisMachine();

  /// Adds a file's settings, over any earlier ones. False if it is no <configuration>.
  bool Add(const std::string& xml);
  /// The same for a server's, after which ${env.NAME} is empty: it could have a secret sent to it.
  void AddFromServer(const std::string& xml);
  /// With ${KEY} and ${env.NAME} replaced. "" if it is not set.
  std::string operator[](const std::string& key) const;
  bool empty() const { return values_.empty(); }

  /// `text` as Hadoop reads a path: what it leaves out is that of fs.defaultFS.
  Location Qualified(const std::string& text) const;
  /// The WebHDFS servers of a location. None for an hdfs:// URL of a cluster that is not this one.
  std::vector<std::string> NameNodes(const Location& location) const;
  std::vector<std::string> ResourceManagers() const;
  /// Where YARN aggregates logs, in any of its formats.
  std::vector<Location> AggregationRoots() const;

 private:
  std::vector<std::string> ListOf(const std::string& key) const;

  std::map<std::string, std::string> values_;
  bool reads_environment_ = true;
};

}  // namespace tezlens

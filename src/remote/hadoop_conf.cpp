#include "src/remote/hadoop_conf.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <pugixml.hpp>

#include "parsers/error.h"
#include "parsers/listing/text_reader.h"
#include "src/remote/environment.h"

namespace tezlens {
namespace {

struct HostAndPort {
  std::string host;  ///< Empty for 0.0.0.0, on which a server listens but cannot be reached.
  std::string port;
};

HostAndPort SplitAddress(const std::string& address) {
  HostAndPort parts;
  RE2::FullMatch(address, R"(([\w.-]+|\[[\da-fA-F:.]+\])(?::(\d{1,5}))?)", &parts.host,
                 &parts.port);
  if (parts.host == "0.0.0.0") parts.host.clear();
  return parts;
}

/// Adds nothing if neither the address nor `otherwise` has a host.
void AddServer(bool https, const std::string& address, const HostAndPort& otherwise,
               std::vector<std::string>& servers) {
  const HostAndPort given = SplitAddress(address);
  const std::string host = FirstOf({given.host, otherwise.host});
  if (host.empty()) return;
  servers.push_back(fmt::format("{}://{}:{}", https ? "https" : "http", host,
                                FirstOf({given.port, otherwise.port})));
}

}  // namespace

HadoopConf HadoopConf::OfThisMachine() {
  const std::string home = Variable("HADOOP_HOME");
  std::error_code missing;
  const bool in_home = !home.empty() && std::filesystem::exists(home + "/etc/hadoop", missing);
  const std::string usual = FirstOf({Variable("HADOOP_CONF_DIR"), Variable("YARN_CONF_DIR"),
                                     in_home ? home + "/etc/hadoop" : "/etc/hadoop/conf"});
  HadoopConf conf;
  for (const std::string& path : {usual + "/core-site.xml", usual + "/hdfs-site.xml",
                                  FirstOf({Variable("YARN_CONF_DIR"), usual}) + "/yarn-site.xml"}) {
    if (!std::filesystem::exists(path, missing)) continue;
    ForEachText(path, [&](TextReader& text) {
      if (!conf.Add(std::string(text.Ahead(64 << 20)))) {
        throw Error("cannot read " + path, "it is not a well-formed <configuration>",
                    "mend it, or name another folder in HADOOP_CONF_DIR");
      }
    });
  }
  return conf;
}

bool HadoopConf::Add(const std::string& xml) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_trim_pcdata))
    return false;
  const pugi::xml_node root = document.child("configuration");
  for (const pugi::xml_node property : root.children("property"))
    values_[property.child_value("name")] = property.child_value("value");
  return !root.empty();
}

void HadoopConf::AddFromServer(const std::string& xml) {
  if (Add(xml)) reads_environment_ = false;
}

std::string HadoopConf::operator[](const std::string& key) const {
  static const RE2 kVariable(R"(\$\{([^${}]+)\})");
  const auto raw = [&](const std::string& name) {
    if (reads_environment_ && name.starts_with("env.")) return Variable(name.substr(4).c_str());
    const auto found = values_.find(name);
    return found == values_.end() ? std::string() : found->second;
  };
  std::string value = raw(key);
  std::string name;
  // Hadoop too stops at 20, since settings may name one another in a circle.
  for (int depth = 0; depth < 20 && RE2::PartialMatch(value, kVariable, &name); ++depth)
    value.replace(value.find("${" + name + "}"), name.size() + 3, raw(name));
  return value;
}

std::vector<std::string> HadoopConf::ListOf(const std::string& key) const {
  const std::string value = (*this)[key];
  std::vector<std::string> items;
  re2::StringPiece rest(value);
  for (std::string item; RE2::FindAndConsume(&rest, R"(([^,\s]+))", &item);) items.push_back(item);
  return items;
}

Location HadoopConf::Qualified(const std::string& text) const {
  Location location = Location::Parse(text);
  const Location usual =
      Location::Parse(FirstOf({(*this)["fs.defaultFS"], (*this)["fs.default.name"]}));
  if (location.scheme.empty()) location.scheme = usual.scheme;
  if (location.authority.empty() && location.scheme == usual.scheme)
    location.authority = usual.authority;
  return location;
}

std::vector<std::string> HadoopConf::NameNodes(const Location& location) const {
  const HadoopConf& conf = *this;
  const bool by_rpc = location.scheme == "hdfs";
  const bool https =
      by_rpc ? conf["dfs.http.policy"] == "HTTPS_ONLY" : location.scheme == "swebhdfs";
  const std::string web_key = https ? "dfs.namenode.https-address" : "dfs.namenode.http-address";
  const std::string port = https ? "9871" : "9870";
  const HostAndPort named = SplitAddress(location.authority);
  const auto rpc_host = [&](const std::string& suffix) {
    return SplitAddress(conf["dfs.namenode.rpc-address" + suffix]).host;
  };
  std::vector<std::string> servers;
  std::vector<std::string> services = ListOf("dfs.nameservices");
  services.insert(services.begin(), named.host);
  for (const std::string& service : services) {
    std::vector<std::string> suffixes = ListOf("dfs.ha.namenodes." + service);
    for (std::string& suffix : suffixes) suffix = fmt::format(".{}.{}", service, suffix);
    if (suffixes.empty()) suffixes = {"." + service};
    const auto is_named = [&](const std::string& suffix) { return rpc_host(suffix) == named.host; };
    if (service != named.host && !(by_rpc && std::ranges::any_of(suffixes, is_named))) continue;
    for (const std::string& suffix : suffixes)
      AddServer(https, conf[web_key + suffix], {rpc_host(suffix), port}, servers);
    if (!servers.empty() && !named.host.empty()) return servers;
  }
  servers.clear();
  if (named.host.empty()) return servers;
  if (!by_rpc) {
    AddServer(https, location.authority, {"", FirstOf({SplitAddress(conf[web_key]).port, port})},
              servers);
  } else if (named.host == SplitAddress(Qualified("/").authority).host ||
             named.host == rpc_host("")) {
    AddServer(https, conf[web_key], {named.host, port}, servers);
  }
  return servers;
}

std::vector<std::string> HadoopConf::ResourceManagers() const {
  const bool https = (*this)["yarn.http.policy"] == "HTTPS_ONLY";
  std::vector<std::string> servers;
  const auto add = [&](const std::string& suffix) {
    const auto setting = [&](const char* name) {
      return (*this)[fmt::format("yarn.resourcemanager.{}{}", name, suffix)];
    };
    const std::string host =
        FirstOf({SplitAddress(setting("hostname")).host, SplitAddress(setting("address")).host});
    AddServer(https, setting(https ? "webapp.https.address" : "webapp.address"),
              {host, https ? "8090" : "8088"}, servers);
  };
  for (const std::string& id : ListOf("yarn.resourcemanager.ha.rm-ids")) add("." + id);
  if (servers.empty()) add("");
  return servers;
}

std::vector<Location> HadoopConf::AggregationRoots() const {
  const std::string usual = FirstOf({(*this)["yarn.nodemanager.remote-app-log-dir"], "/tmp/logs"});
  std::vector<std::string> formats = ListOf("yarn.log-aggregation.file-formats");
  if (formats.empty()) formats = {"TFile"};
  std::vector<Location> roots;
  for (const std::string& format : formats) {
    const Location root = Qualified(
        FirstOf({(*this)["yarn.log-aggregation." + format + ".remote-app-log-dir"], usual}));
    if (std::ranges::count(roots, root.url(), &Location::url) == 0) roots.push_back(root);
  }
  return roots;
}

}  // namespace tezlens

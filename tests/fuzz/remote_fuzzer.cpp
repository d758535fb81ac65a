// What servers and their settings give: Thrift values, Hadoop's and AWS's files, URLs, and the
// values of partitions.
#include <sys/mman.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <unistd.h>

#include <cstdlib>

#include "parsers/error.h"
#include "src/partitions/thrift_value.h"
#include "src/partitions/typed_value.h"
#include "src/remote/aws_profile.h"
#include "src/remote/hadoop_conf.h"
#include "tests/fuzz/read_text.h"

namespace tezlens {
namespace {

namespace thrift = apache::thrift;

std::string Written(const ThriftValue& value) {
  const auto bytes = std::make_shared<thrift::transport::TMemoryBuffer>();
  thrift::protocol::TBinaryProtocol out(bytes);
  value.Write(out);
  return bytes->getBufferAsString();
}

/// A storage descriptor is copied, so what is read must be written as it came.
void ReadThrift(std::string text) {
  const auto bytes = std::make_shared<thrift::transport::TMemoryBuffer>(
      reinterpret_cast<uint8_t*>(text.data()), text.size());
  thrift::protocol::TBinaryProtocol in(bytes);
  in.setStringSizeLimit(1 << 20);
  try {
    if (!text.starts_with(Written(ThriftValue::Read(in, thrift::protocol::T_STRUCT)))) std::abort();
  } catch (const thrift::TException&) {
  }
}

void ReadHadoopConf(const std::string& xml) {
  HadoopConf conf;
  conf.AddFromServer(xml);
  conf.ResourceManagers();
  for (const Location& root : conf.AggregationRoots()) conf.NameNodes(root);
}

void ReadProfile(const std::string& text) {
  static const int kFile = memfd_create("profile", 0);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, text.data(), text.size(), 0) < 0) std::abort();
  for (const char* variable : {"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"})
    setenv(variable, ("/proc/self/fd/" + std::to_string(kFile)).c_str(), /*replace=*/1);
  ReadAwsProfile("a");
}

void ReadUrl(const std::string& text) { Location::Parse(text).Below(text + "/a=1"); }

void ReadValue(const std::string& text) {
  for (const char* type : {"tinyint", "bigint", "float", "double", "decimal(5,2)", "boolean",
                           "date", "timestamp", "char(3)", "varchar(3)", ""}) {
    if (const auto value = CanonicalValue(type, text)) StoredValue(type, *value, true);
  }
  CanonicalValue(text, "12.5");
  ValueOfAnyType(text);
  PossibleType type;
  type.Observe(text.substr(text.size() / 2));
  type.Read(text);
}

}  // namespace
}  // namespace tezlens

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using tezlens::ThriftValue;
  std::string xml = "<configuration>";
  for (const auto& [name, value] : {std::pair("fs.defaultFS", "hdfs://${a}"),
                                    {"a", "ns"},
                                    {"dfs.ha.namenodes.ns", "n1, n2"},
                                    {"dfs.namenode.http-address.ns.n1", "0.0.0.0:9870"},
                                    {"yarn.resourcemanager.ha.enabled", "true"},
                                    {"yarn.resourcemanager.ha.rm-ids", "r1"},
                                    {"yarn.resourcemanager.hostname.r1", "${env.B:-c}"}})
    xml +=
        std::string("<property><name>") + name + "</name><value>" + value + "</value></property>";
  tezlens::test::WriteSeeds(
      {xml + "</configuration>",
       tezlens::Written(ThriftValue::Struct({{1, ThriftValue::List({ThriftValue::String("a")})},
                                             {2, ThriftValue::EmptyStringMap()},
                                             {3, ThriftValue::Bool(true)}})),
       "[profile a]\nregion = b ; c\ns3 =\n  endpoint_url = d\nsso_session = e\n[sso-session e]\n",
       "s3a://lake/a/", "webhdfs://a:9870/b", "2024-1-5 3:04:05.60", "-01.50e2", "decimal(38,9)"});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tezlens;
  const std::string text(reinterpret_cast<const char*>(data), size);
  ReadThrift(text);
  for (const auto read : {ReadHadoopConf, ReadProfile, ReadUrl, ReadValue}) {
    try {
      read(text);
    } catch (const Error&) {
    }
  }
  return 0;
}

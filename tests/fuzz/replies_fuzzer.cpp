// The replies of S3, WebHDFS, YARN, Glue and the servers that give AWS keys, through the real
// clients. An input's first byte chooses the client, and the rest is what its server answers.
#include <array>
#include <cstdlib>

#include "parsers/text.h"
#include "src/partitions/glue_table.h"
#include "src/remote/aws_providers.h"
#include "src/remote/hdfs_store.h"
#include "src/remote/s3_store.h"
#include "src/remote/yarn_client.h"
#include "tests/fuzz/fake_libcurl.h"
#include "tests/fuzz/read_text.h"

namespace tezlens {
namespace {

const std::string kServer = "http://127.0.0.1:1";
const S3Options kOptions = {.endpoint = kServer, .region = "us-east-1"};

void Require(bool holds) {
  if (!holds) std::abort();
}

/// A download that ends without an error has given just as many bytes as its file has.
void ReadWhole(const RemoteFile& file) {
  Download download(file);
  std::array<char, 7> buffer;
  uint64_t bytes = 0;
  while (const size_t count = download.Read(buffer.data(), buffer.size())) bytes += count;
  Require(bytes == download.size());
}

void ReadStore(RemoteStore& store) {
  Pager pager({.prefix = "a=1/", .one_level = true, .stamps = true});
  for (bool more = true; more;) {
    const ListPage page = store.List(pager.request());
    for (const std::string& directory : page.directories)
      Require(directory.starts_with("a=1/") && directory.ends_with('/'));
    for (const ListedObject& object : page.objects) {
      Require(object.path.starts_with("a=1/") && object.size >= 0);
      ReadWhole(store.FileOf(object));
    }
    more = pager.Advance(page);
  }
  store.Find("b");
}

void AskS3() {
  S3Store store(Location::Parse("s3://lake/t"), kOptions);
  ReadStore(store);
}

void AskHdfs() {
  HdfsStore store(Location::Parse("hdfs://ns/t"), {kServer, kServer + "2"}, kOptions);
  ReadStore(store);
}

void AskYarn() {
  YarnClient yarn({kServer}, kOptions);
  for (const YarnApplication& application : yarn.List()) {
    for (const AmContainer& container : yarn.AmContainersOf(application.id)) {
      for (const RemoteFile& file : yarn.FilesOf(container)) ReadWhole(file);
    }
  }
  yarn.Find("application_1_0001");
  HadoopConf conf;
  yarn.AddSettingsTo(conf);
}

void AskGlue() {
  GlueTable table(kOptions, {"db", "t"}, /*connections=*/1);
  table.ReadNames();
  const std::string_view names[] = {"a=1"};
  table.ReadLocations(names);
  const FoundPartition found{.name = "a=2", .directory = "a=2"};
  table.Add(std::array{&found});
  table.Drop(names);
}

void AskForKeys() {
  const AwsSettings settings = ResolveAwsSettings(kOptions);
  Require(!KeysOfRole(settings, {"arn:aws:iam::1:role/r"}, {"id", "secret"}).key_id.empty());
  KeysOfInstance(settings);
}

constexpr std::array kClients = {AskS3, AskHdfs, AskYarn, AskGlue, AskForKeys};

std::string Seed(void (*client)(), std::initializer_list<const char*> replies) {
  std::string seed(1, static_cast<char>(std::ranges::find(kClients, client) - kClients.begin()));
  for (const std::string reply : replies)
    seed += (IsDigit(reply.front()) ? reply : "200\n\n" + reply) + '\f';
  return seed;
}

std::vector<std::string> Seeds() {
  return {
      Seed(AskS3,
           {"301\nx-amz-bucket-region: eu-west-1\n\n",
            "503\n\n<Error><Code>SlowDown</Code><Message>m</Message><Region>r</Region></Error>",
            "<ListBucketResult><IsTruncated>true</IsTruncated><EncodingType>url</EncodingType>"
            "<NextContinuationToken>n</NextContinuationToken><Contents><Key>t/a%3D1/f</Key><Size>9"
            "</Size><ETag>\"e\"</ETag><LastModified>2026-01-05T10:00:00.000Z</LastModified>"
            "</Contents><CommonPrefixes><Prefix>t/a%3D1/b/</Prefix></CommonPrefixes>"
            "</ListBucketResult>",
            "200!\netag: \"e\"\ncontent-length: 9\n\nabcd",
            "206\netag: \"e\"\ncontent-range: bytes 2-8/9\n\ncdefghi",
            "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>", "416\n\n"}),
      Seed(AskHdfs,
           {"401\nwww-authenticate: Negotiate\n\n",
            "403\nset-cookie: hadoop.auth=abcd\n\n"
            R"({"RemoteException":{"exception":"StandbyException","message":"token=t\nat"}})",
            R"({"DirectoryListing":{"partialListing":{"FileStatuses":{"FileStatus":[)"
            R"({"pathSuffix":"f","type":"FILE","length":4,"modificationTime":5,"fileId":6},)"
            R"({"pathSuffix":"d","type":"DIRECTORY"}]}},"remainingEntries":0}})",
            "307\nlocation: http://127.0.0.1:3/f\n\n", "200!\ncontent-length: 4\n\nab",
            "200\ncontent-length: 2\n\ncd", R"({"FileStatus":{"type":"FILE","fileId":6}})"}),
      Seed(AskHdfs, {"400\n\n", R"({"FileStatuses":{"FileStatus":[]}})"}),
      Seed(AskYarn,
           {"307\nlocation: http://127.0.0.1:2/\n\n",
            R"({"apps":{"app":[{"id":"application_1_0001","startedTime":"5","user":"u"}]}})",
            R"({"appAttempts":{"appAttempt":{"containerId":"container_1_0001_01_000001",)"
            R"("nodeHttpAddress":"127.0.0.1:3"}}})",
            R"({"containerLogsInfo":[{"logAggregationType":"LOCAL",)"
            R"("containerLogInfo":[{"fileName":"syslog","fileSize":"4"}]}]})",
            "LogType:syslog\nLogLength:4\nLogContents:\nabcd\nEnd of LogType:syslog",
            R"({"app":{"id":"application_1_0001"}})",
            "<configuration><property><name>a</name><value>b</value></property></configuration>"}),
      Seed(AskGlue,
           {"400\nx-amzn-errortype: a#ThrottlingException:b\n\n{\"Message\":\"m\"}",
            R"({"Table":{"TableType":"EXTERNAL_TABLE","Parameters":{"transactional":"false"},)"
            R"("StorageDescriptor":{"Location":"s3://lake/t","SerdeInfo":{"Parameters":{}}},)"
            R"("PartitionKeys":[{"Name":"a","Type":"int"}]}})",
            R"({"Partitions":[{"Values":["1"],"StorageDescriptor":{"Location":"s3://b/c"}}],)"
            R"("NextToken":"n"})",
            "{}",
            R"({"Errors":[{"PartitionValues":["2"],)"
            R"("ErrorDetail":{"ErrorCode":"InternalServiceException","ErrorMessage":"m"}}]})",
            "{}", "400\n\n{\"__type\":\"InvalidInputException\"}"}),
      Seed(AskForKeys,
           {"400\n\n<ErrorResponse><Error><Code>Throttling</Code></Error></ErrorResponse>",
            ("<a><b><Credentials><AccessKeyId>i</AccessKeyId><SecretAccessKey>s</SecretAccessKey>"
             "<Expiration>2026-01-05T10:00:00Z</Expiration></Credentials></b></a>"),
            "token", "role",
            R"({"AccessKeyId":"i","Token":"t","Expiration":"2026-01-05T10:00:00+01:00"})"})};
}

}  // namespace
}  // namespace tezlens

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  for (const auto& [variable, value] :
       {std::pair("AWS_ACCESS_KEY_ID", "id"),
        {"AWS_SECRET_ACCESS_KEY", "secret"},
        {"AWS_CONFIG_FILE", "/dev/null"},
        {"AWS_SHARED_CREDENTIALS_FILE", "/dev/null"},
        {"AWS_EC2_METADATA_DISABLED", "false"},
        {"AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://127.0.0.1:1"}})
    setenv(variable, value, /*replace=*/1);
  tezlens::test::WriteSeeds(tezlens::Seeds());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tezlens;
  if (size == 0 || data[0] >= kClients.size()) return -1;
  test::AnswerWith({reinterpret_cast<const char*>(data) + 1, size - 1});
  try {
    kClients[data[0]]();
  } catch (const Error&) {
  }
  return 0;
}

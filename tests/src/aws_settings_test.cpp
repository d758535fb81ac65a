// Settings, addresses and signatures. Nothing here opens a connection.
#include "src/remote/aws_settings.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "parsers/error.h"
#include "src/remote/aws_credentials.h"
#include "src/remote/aws_providers.h"
#include "src/remote/aws_request.h"
#include "src/remote/location.h"
#include "src/remote/retries.h"
#include "tests/support/files.h"

namespace tezlens::test::aws_settings_test {
namespace {

class AwsSettingsFiles : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name :
         {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_PROFILE",
          "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3",
          "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
          "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"}) {
      unsetenv(name);
    }
    const std::string credentials =
        "[default]\r\naws_access_key_id = A\r\naws_secret_access_key=a/+=\r\n"
        "# aws_access_key_id = old\r\n[work]\r\naws_access_key_id = B\r\n"
        "aws_secret_access_key = b\r\naws_session_token = " +
        std::string(2000, 't');
    setenv("AWS_SHARED_CREDENTIALS_FILE", dir_.Write("credentials", credentials).c_str(), 1);
    const char* config =
        "[default]\nendpoint_url = http://default\n"
        "[profile work]\ns3 =\n  region = nested\n  endpoint_url = http://own\nregion = "
        "eu-west-1\nservices = lab\n"
        "[profile sso]\nsso_session = x\n"
        "[services lab]\ndynamodb =\n  endpoint_url = http://db\ns3 =\n  endpoint_url = "
        "http://lab\n";
    setenv("AWS_CONFIG_FILE", dir_.Write("config", config).c_str(), 1);
  }

  static std::string Resolved(const S3Options& options = {}) {
    const AwsSettings settings = ResolveAwsSettings(options);
    const AwsKeys keys = FindAwsKeys(settings);
    return keys.key_id + " " + keys.secret + " " + settings.RegionOrDefault() + " " +
           settings.EndpointOf("s3");
  }

  TempDir dir_;
};

TEST_F(AwsSettingsFiles, ComeFromFlagsThenVariablesThenTheProfile) {
  EXPECT_EQ(Resolved(), "A a/+= us-east-1 http://default");
  setenv("AWS_PROFILE", "work", 1);
  EXPECT_EQ(Resolved(), "B b eu-west-1 http://lab");
  EXPECT_EQ(FindAwsKeys(ResolveAwsSettings({})).token.size(), 2000);
  setenv("AWS_ACCESS_KEY_ID", "C", 1);
  setenv("AWS_SECRET_ACCESS_KEY", "c", 1);
  setenv("AWS_DEFAULT_REGION", "r1", 1);
  setenv("AWS_ENDPOINT_URL", "http://all", 1);
  EXPECT_EQ(Resolved(), "C c r1 http://all");
  EXPECT_EQ(FindAwsKeys(ResolveAwsSettings({})).token, "");
  setenv("AWS_REGION", "r2", 1);
  setenv("AWS_ENDPOINT_URL_S3", "http://s3", 1);
  EXPECT_EQ(Resolved(), "C c r2 http://s3");
  EXPECT_EQ(Resolved({.endpoint = "http://flag", .region = "r3", .profile = "default"}),
            "A a/+= r3 http://flag");
  EXPECT_EQ(ResolveAwsSettings({.endpoint = "http://flag"}).EndpointOf("sts"), "http://all");
  setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "True", 1);
  EXPECT_EQ(Resolved(), "C c r2 ");
}

TEST_F(AwsSettingsFiles, AProfileWithoutKeysIsAnError) {
  EXPECT_THROW(Resolved({.profile = "sso"}), Error);
  EXPECT_THROW(Resolved({.profile = "misspelt", .anonymous = true}), Error);
}

AwsAddress AddressOf(const std::string& bucket, const std::string& endpoint,
                     const std::string& region) {
  return AddressOfBucket({.options = {.endpoint = endpoint}}, bucket, region);
}

std::string UrlOf(const std::string& bucket, const std::string& endpoint,
                  const std::string& region) {
  return SignedRequest(AddressOf(bucket, endpoint, region), {.query = {{"prefix", "a b/=+"}}}, {})
      .url;
}

/// Whatever an earlier test has left in the environment, no endpoint is set.
class S3Address : public testing::Test {
 protected:
  void SetUp() override { setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true", 1); }
  void TearDown() override { unsetenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"); }
};

TEST_F(S3Address, IsTheRegionsHostOrTheEndpoint) {
  const std::string query = "?prefix=a%20b%2F%3D%2B";
  EXPECT_EQ(UrlOf("lake", "", "eu-west-1"), "https://lake.s3.eu-west-1.amazonaws.com/" + query);
  EXPECT_EQ(UrlOf("my.lake", "", "us-east-1"),
            "https://s3.us-east-1.amazonaws.com/my.lake" + query);
  EXPECT_EQ(UrlOf("lake", "", "cn-north-1"),
            "https://lake.s3.cn-north-1.amazonaws.com.cn/" + query);
  EXPECT_EQ(UrlOf("lake", "HTTPS://store:443/", "x"), "https://store/lake" + query);
  EXPECT_EQ(UrlOf("lake", "http://[::1]:9000/s3", "x"), "http://[::1]:9000/s3/lake" + query);
}

TEST_F(S3Address, FollowsThePartitionAndTheSettings) {
  const auto host = [](const AwsSettings& settings, const std::string& region) {
    return AddressOfBucket(settings, "lake", region).host;
  };
  EXPECT_EQ(host({}, "eusc-de-east-1"), "lake.s3.eusc-de-east-1.amazonaws.eu");
  EXPECT_EQ(host({}, "us-isob-east-1"), "lake.s3.us-isob-east-1.sc2s.sgov.gov");
  EXPECT_EQ(host({}, "aws-global"), "lake.s3.us-east-1.amazonaws.com");
  EXPECT_EQ(host({.fips = true, .dual_stack = true}, "us-east-2"),
            "lake.s3-fips.dualstack.us-east-2.amazonaws.com");
  const AwsProfile by_host{.config = {{"s3.addressing_style", "virtual"}}};
  EXPECT_EQ(host({{.endpoint = "https://store:9000"}, by_host}, "x"), "lake.store:9000");
  EXPECT_EQ(host({{.endpoint = "http://127.0.0.1:9000"}, by_host}, "x"), "127.0.0.1:9000");
  EXPECT_EQ(AddressOfService({.fips = true}, "sts", "us-east-2").host,
            "sts-fips.us-east-2.amazonaws.com");
  EXPECT_EQ(AddressOfService({.dual_stack = true}, "glue", "eu-west-1").host,
            "glue.eu-west-1.api.aws");
  EXPECT_EQ(AddressOfService({}, "sso", "eu-west-1").host, "portal.sso.eu-west-1.amazonaws.com");
}

TEST(ContainerAgent, IsOnLoopbackOrAtAKnownAddressUnlessItSpeaksHttps) {
  for (const char* url : {"http://127.0.0.1:9/x", "http://169.254.170.23/v1", "https://keys.test"})
    EXPECT_TRUE(IsContainerAgent(url)) << url;
  for (const char* url :
       {"http://keys.test/", "http://127.0.0.1.keys.test", "http://127.0.0.1@keys.test"})
    EXPECT_FALSE(IsContainerAgent(url)) << url;
}

TEST_F(S3Address, NoNameCanChangeTheHost) {
  EXPECT_THROW(AddressOf("lake", "", "example.org/"), Error);
  EXPECT_THROW(AddressOf("lake", "http://user:password@store", "x"), Error);
  EXPECT_THROW(AddressOf("lake", "store:9000", "x"), Error);
  EXPECT_THROW(AddressOf("lake--use1-az4--x-s3", "", "us-east-1"), Error);
  EXPECT_THROW(AddressOf("point--use1-az4--xa-s3", "", "us-east-1"), Error);
  EXPECT_THROW(Location::Parse("s3://key:secret@lake/t"), Error);
  EXPECT_THROW(Location::Parse("s3://example.org#/t"), Error);
}

TEST(Redacted, HidesASecretOfAnyBytesAndPrintsNothing) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(Redacted("bad key/of+\xff, or key%2Fof%2B%FF", {"key/of+\xff"}), "bad ***, or ***");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace tezlens::test::aws_settings_test

// Settings, addresses and signatures. Nothing here opens a connection.
#include "src/partitions/s3_settings.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "parsers/error.h"
#include "src/partitions/location.h"
#include "src/partitions/s3_request.h"
#include "tests/support/files.h"

namespace tezlens::test::s3_settings_test {
namespace {

class AwsSettings : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name :
         {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_PROFILE",
          "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"}) {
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
        "[profile work]\ns3 =\n  region = nested\nregion = eu-west-1\nservices = lab\n"
        "[profile sso]\nsso_session = x\n"
        "[services lab]\ndynamodb =\n  endpoint_url = http://db\ns3 =\n  endpoint_url = "
        "http://lab\n";
    setenv("AWS_CONFIG_FILE", dir_.Write("config", config).c_str(), 1);
  }

  static std::string Resolved(const S3Options& options = {}) {
    const S3Settings settings = ResolveS3Settings(options);
    return settings.credentials.key_id + " " + settings.credentials.secret + " " + settings.region +
           " " + settings.endpoint;
  }

  TempDir dir_;
};

TEST_F(AwsSettings, ComeFromFlagsThenVariablesThenTheProfile) {
  EXPECT_EQ(Resolved(), "A a/+= us-east-1 http://default");
  setenv("AWS_PROFILE", "work", 1);
  EXPECT_EQ(Resolved(), "B b eu-west-1 http://lab");
  EXPECT_EQ(ResolveS3Settings({}).credentials.token.size(), 2000);
  setenv("AWS_ACCESS_KEY_ID", "C", 1);
  setenv("AWS_SECRET_ACCESS_KEY", "c", 1);
  setenv("AWS_DEFAULT_REGION", "r1", 1);
  setenv("AWS_ENDPOINT_URL", "http://all", 1);
  EXPECT_EQ(Resolved(), "C c r1 http://all");
  EXPECT_EQ(ResolveS3Settings({}).credentials.token, "");
  setenv("AWS_REGION", "r2", 1);
  setenv("AWS_ENDPOINT_URL_S3", "http://s3", 1);
  EXPECT_EQ(Resolved(), "C c r2 http://s3");
  EXPECT_EQ(Resolved({.endpoint = "http://flag", .region = "r3", .profile = "default"}),
            "A a/+= r3 http://flag");
}

TEST_F(AwsSettings, AProfileWithoutKeysIsAnError) {
  EXPECT_THROW(Resolved({.profile = "sso"}), Error);
  EXPECT_THROW(Resolved({.profile = "misspelt", .anonymous = true}), Error);
}

std::string UrlOf(const std::string& bucket, const std::string& endpoint,
                  const std::string& region) {
  return SignedGet(AddressOf(bucket, endpoint, region), {{"prefix", "a b/=+"}}, {}, 0).url;
}

TEST(S3Address, IsTheRegionsHostOrTheEndpoint) {
  const std::string query = "?prefix=a%20b%2F%3D%2B";
  EXPECT_EQ(UrlOf("lake", "", "eu-west-1"), "https://lake.s3.eu-west-1.amazonaws.com/" + query);
  EXPECT_EQ(UrlOf("my.lake", "", "us-east-1"),
            "https://s3.us-east-1.amazonaws.com/my.lake" + query);
  EXPECT_EQ(UrlOf("lake", "", "cn-north-1"),
            "https://lake.s3.cn-north-1.amazonaws.com.cn/" + query);
  EXPECT_EQ(UrlOf("lake", "HTTPS://store:443/", "x"), "https://store/lake" + query);
  EXPECT_EQ(UrlOf("lake", "http://[::1]:9000/s3", "x"), "http://[::1]:9000/s3/lake" + query);
}

TEST(S3Address, NoNameCanChangeTheHost) {
  EXPECT_THROW(AddressOf("lake", "", "example.org/"), Error);
  EXPECT_THROW(AddressOf("lake", "http://user:password@store", "x"), Error);
  EXPECT_THROW(AddressOf("lake", "store:9000", "x"), Error);
  EXPECT_THROW(AddressOf("lake--use1-az4--x-s3", "", "us-east-1"), Error);
  EXPECT_THROW(Location::Parse("s3://key:secret@lake/t"), Error);
  EXPECT_THROW(Location::Parse("s3://example.org#/t"), Error);
}

}  // namespace
}  // namespace tezlens::test::s3_settings_test

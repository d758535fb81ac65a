#include <gtest/gtest.h>

#include <random>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"
#include "parsers/listing/saved_listing.h"
#include "parsers/listing/show_partitions.h"
#include "tests/support/files.h"

namespace tezlens::test::listing_test {
namespace {

using Lines = std::vector<std::string>;
using namespace std::string_literals;

/// "PATH SIZE" for each entry, or the error.
Lines EntriesOf(const std::string& path, SavedListing* listing = nullptr) {
  Lines entries;
  try {
    const SavedListing read = ReadSavedListing(path, [&](auto entry, std::optional<int64_t> size) {
      entries.push_back(std::string(entry) + " " + (size ? std::to_string(*size) : "?"));
    });
    if (listing != nullptr) *listing = read;
  } catch (const Error& error) {
    return {"error: "s + error.what() + ": " + error.cause()};
  }
  return entries;
}

Lines Entries(std::string_view text, SavedListing* listing = nullptr) {
  return EntriesOf(TempDir().Write("listing", text), listing);
}

Lines Names(std::string_view text) {
  Lines names;
  try {
    ReadShowPartitions(TempDir().Write("known", text),
                       [&](auto name) { names.emplace_back(name); });
  } catch (const Error& error) {
    return {"error: "s + error.what() + ": " + error.cause()};
  }
  return names;
}

testing::AssertionResult Fails(const Lines& result, std::string_view words) {
  if (result.size() == 1 && result[0].starts_with("error: ") &&
      result[0].find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << testing::PrintToString(result);
}

TEST(PartitionName, IsDecodedThenEncodedAgain) {
  const auto name = [](std::string_view directory) {
    return PartitionName(ParsePartitionKey(directory).value());
  };
  EXPECT_EQ(name("T=11:45/u=a%20b"), "t=11%3A45/u=a b");
  EXPECT_EQ(name("t=50%/u=%zz%4"), "t=50%25/u=%25zz%254");
  EXPECT_EQ(name("t=c%2fd=e+f}"), "t=c%2Fd%3De+f}");
  EXPECT_EQ(name("t=caf%C3%A9"), "t=cafÃ©");
  EXPECT_EQ(name("t=%2541%-1%+1"), "t=%2541%25-1%25+1");
  EXPECT_FALSE(ParsePartitionKey("a=1/b"));
  EXPECT_FALSE(ParsePartitionKey("=1"));
}

TEST(PartitionName, AnyValueSurvivesEscaping) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    PartitionKey key = {{"a", ""}, {"b", ""}};
    for (int i = 0; i < 12; ++i) key[random() % 2].value += static_cast<char>(random());
    EXPECT_EQ(ParsePartitionKey(PartitionName(key)), key);
  }
}

TEST(SavedListing, AwsLs) {
  SavedListing listing;
  EXPECT_EQ(Entries("My bucket\r\n\r\n"
                    "2024-03-01 10:31:24          8 t/d=two words/f 1\r\n"
                    "ls.txt:7:2024-03-01 10:31:24          0 t/d=2/\r\n"
                    "2024-03-01 10:31:24 12345678901 t/2024-03-01 10:31:24 5 x\n"
                    "2024-03-01 10:31:24    1.5 KiB t/k\n"
                    "2024-03-01 10:31:24     1 Byte t/b\n"
                    "\nTotal Objects: 5\n   Total Size: 8 Bytes",
                    &listing),
            (Lines{"t/d=two words/f 1 8", "t/d=2/ 0", "t/2024-03-01 10:31:24 5 x 12345678901",
                   "t/k 1536", "t/b 1"}));
  EXPECT_TRUE(listing.rounded_sizes);
  EXPECT_EQ(listing.unread.count, 1);
}

TEST(SavedListing, AnyLineEndingWillDo) {
  const std::string row = "2024-03-01 10:31:24 8 a";
  EXPECT_EQ(Entries(row + "\r" + row + "\r\n" + row + "\n" + row + "\r"), Lines(4, "a 8"));
}

TEST(SavedListing, HadoopLs) {
  EXPECT_EQ(Entries("Found 2 items\n"
                    "drwxr-xr-x+  - hive domain users   4096 2024-03-01 10:31 hdfs://n:1/t/d=a b\n"
                    "-rw-rw-rw-   1                       17 2024-03-01 10:31 s3a://b/t/d=1/f\n"
                    "-rw-r--r--   3 1001 1002          2.5 M 2024-03-01 10:31 /t/d=1/g\n"),
            (Lines{"hdfs://n:1/t/d=a b/ 0", "s3a://b/t/d=1/f 17", "/t/d=1/g 2621440"}));
}

TEST(SavedListing, GsutilLs) {
  EXPECT_EQ(Entries("gs://b/t/d=1/:\n"
                    "   2276224  2020-03-02T19:25:17Z  gs://b/t/d=1/a b\n\n"
                    "                                 gs://b/t/d=2/\n"
                    "TOTAL: 1 objects, 2276224 bytes (2.2 MiB)\n"),
            (Lines{"gs://b/t/d=1/ ?", "gs://b/t/d=1/a b 2276224", "gs://b/t/d=2/ ?"}));
}

TEST(SavedListing, S3ApiJson) {
  EXPECT_EQ(Entries(R"({"Contents": [{"Size": 5000000000, "Owner": {"ID": "x"}, "Key": "t/\u00fc+"},
                        {"Key": "t/b", "Owner": {}, "Size": 0}], "Prefix": "t/", "IsTruncated": true}
                       {"Contents": [{"Key": "t/c"}], "IsTruncated": false})"),
            (Lines{"t/ü+ 5000000000", "t/b 0", "t/c ?"}));
  EXPECT_EQ(Entries(R"([{"Key": "a", "Size": 1}])"), Lines{"a 1"});
  EXPECT_EQ(Entries(R"({"RequestCharged": null})"), Lines{});
}

TEST(SavedListing, InventoryKeepsCurrentObjects) {
  const TempDir dir;
  const std::string rows =
      "\"b1\",\"t/d%3Da+b%2525/f\",\"v1\",\"true\",\"false\",\"7\"\n"
      "\"b1\",\"t/old\",\"v1\",\"false\",\"false\",\"7\"\n"
      "\"b1\",\"t/deleted\",\"v2\",\"true\",\"true\",\"\"\n";
  const std::string manifest = dir.Write("2024-03-01T01-00Z/manifest.json", R"({"fileFormat": "CSV",
      "fileSchema": "Bucket, Key, VersionId, IsLatest, IsDeleteMarker, Size",
      "files": [{"key": "reports/data/one.csv", "size": 125}]})");
  EXPECT_TRUE(Fails(EntriesOf(manifest), "its part one.csv is not beside it"));
  dir.Write("data/one.csv", rows);
  EXPECT_EQ(EntriesOf(manifest), Lines{"s3://b1/t/d=a b%25/f 7"});
  EXPECT_EQ(Entries(rows), Lines{"s3://b1/t/d=a b%25/f 7"});
  EXPECT_EQ(Entries("\"b1\",\"t/f\",\"12\",\"2024-03-01T00:00:00Z\"\n"), Lines{"s3://b1/t/f 12"});
}

TEST(SavedListing, RefusesWhatIsNotAWholeListing) {
  const std::string row = "2024-03-01 10:31:24          8 t/d=1/f\n";
  EXPECT_TRUE(Fails(Entries("                           PRE d=1/\n"), "one level"));
  EXPECT_TRUE(Fails(Entries(row + "An error occurred (ExpiredToken) when"), "ExpiredToken"));
  EXPECT_TRUE(Fails(Entries(row + "ls: Permission denied: user=x"), "Permission denied"));
  EXPECT_TRUE(Fails(Entries(R"({"Contents": [{"Key": "a"}], "NextToken": "x"})"), "incomplete"));
  EXPECT_TRUE(Fails(Entries(R"({"Contents": [{"Key": "a"}, {"Ke)"), "cut short"));
  EXPECT_TRUE(Fails(Entries(R"({"CommonPrefixes": [{"Prefix": "a/"}]})"), "one level"));
  EXPECT_TRUE(Fails(Entries(R"({"fileFormat": "ORC", "files": []})"), "it is ORC"));
  EXPECT_TRUE(Fails(Entries(R"({"name": "x"})"), "not a listing"));
  EXPECT_TRUE(Fails(Entries("{\"a\":" + std::string(100000, '[')), "damaged"));
  EXPECT_TRUE(Fails(Entries("d=1\nd=2\n"), "not a listing"));
  EXPECT_TRUE(Fails(Entries(std::string(3 << 20, 'x')), "longer than 1 MiB"));
}

TEST(ShowPartitions, EveryClientGivesTheSameNames) {
  const Lines names = {"a=1/b=x,y|", "a=2/b=p> q%3A"};
  EXPECT_EQ(Names("SLF4J: x\nhive.x=1\nOK\na=1/b=x,y|\r\nA=2/b=p> q:\r\nTime taken: 1 s"), names);
  EXPECT_EQ(Names(". . .> +---+\n| partition |\n+---+\n| a=1/b=x,y|   |\n| a=2/b=p> q%3A |\n+---+"),
            names);
  EXPECT_EQ(Names("0: jdbc:hive2://h/d;a=b> partition\n\0a=1/b=x,y|\0\na=2/b=p> q%3A\n"s), names);
  EXPECT_EQ(Names("0: jdbc:hive2://h/d;a=b> \"a=1/b=x,y|\"\nall.txt:3:a=2/b=p> q%3A\n"), names);
}

TEST(ShowPartitions, RowsInNulBytesAreNotTakenForBinary) {
  EXPECT_EQ(Names("\0a=1,2\0\r\n\0a=3,4\0\r\n"s), (Lines{"a=1,2", "a=3,4"}));
}

TEST(ShowPartitions, AnEmptyTableIsNoError) {
  EXPECT_EQ(Names(""), Lines{});
  EXPECT_EQ(Names("Connecting to it\n+--+\n| partition |\n+--+\n+--+\nNo rows selected"), Lines{});
}

TEST(ShowPartitions, RefusesWhatIsNotAWholeList) {
  EXPECT_TRUE(Fails(Names("FAILED: SemanticException Table not found t\n"), "Table not found"));
  EXPECT_TRUE(Fails(Names("|a=1|\nonly showing top 20 rows\n"), "incomplete"));
  EXPECT_TRUE(Fails(Names("|year=2018/month=1...|\n"), "cut short"));
  EXPECT_TRUE(Fails(Names("a=1/b=2\na=1\n"), "other columns"));
  EXPECT_TRUE(Fails(Names("2024-03-01 10:31:24   8 t/d=1/f\n"), "not the output"));
}

TEST(ShowPartitions, RecordedBeelineOutputEqualsSparks) {
  SKIP_WITHOUT_SHARED();
  const auto read = [](const std::string& file) {
    return Names(ReadFile(Shared("oracle/partitions/" + file)));
  };
  const Lines spark = read("spark-show-partitions.txt");
  EXPECT_EQ(spark.size(), 40);
  for (const char* file : {"beeline-table.txt", "beeline-csv2.txt", "beeline-tsv2.txt"}) {
    EXPECT_EQ(read(file), spark) << file;
  }
}

}  // namespace
}  // namespace tezlens::test::listing_test

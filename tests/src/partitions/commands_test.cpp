// `partitions discover` and `partitions recover` on folders and saved listings.
#include <gtest/gtest.h>

#include "src/partitions/ddl.h"
#include "src/partitions/file_listing.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

namespace tezlens::test::commands_test {
namespace {

using Lines = std::vector<std::string>;

testing::AssertionResult Has(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

/// Runs `partitions ARGUMENTS...` on a saved listing of `keys` below s3://b/t.
CliResult OnListing(const Lines& keys, Lines arguments) {
  std::string listing;
  for (const std::string& key : keys) listing += "2024-03-01 10:00:00          4 t/" + key + "\n";
  arguments.insert(arguments.begin(), "partitions");
  arguments.insert(arguments.end(), {"s3://b/t", "--listing", "-"});
  return RunCli(arguments, listing);
}

CliResult Recover(const Lines& keys, const std::string& known, Lines arguments = {}) {
  const TempDir dir;
  arguments.insert(arguments.begin(),
                   {"recover", "--table", "db.t", "--known", dir.Write("k", known)});
  return OnListing(keys, arguments);
}

TEST(PartitionsOracle, DiscoveryGivesSparksNamesAndNoDiff) {
  SKIP_WITHOUT_SHARED();
  const std::string oracle = Shared("oracle/partitions/");
  const std::string spark = ReadFile(oracle + "spark-show-partitions.txt");
  const auto run = [&](const std::string& command, Lines more) {
    more.insert(more.begin(), {"partitions", command, "s3://demo/warehouse/events", "--listing",
                               oracle + "listing.txt"});
    return RunCli(more);
  };
  EXPECT_EQ(run("discover", {}).out, spark);
  EXPECT_EQ(run("discover", {"--columns", "region,month:int,tag"}).out, spark);
  for (const char* known :
       {"spark-show-partitions", "beeline-table", "beeline-csv2", "beeline-tsv2"}) {
    const CliResult result =
        run("recover", {"--table", "events", "--known", oracle + known + ".txt"});
    EXPECT_EQ(result.out, "");
    EXPECT_TRUE(Has(result.err, "40 already known, 0 to add, 0 withheld, 0 missing"));
  }
}

TEST(PartitionsDiscover, SuggestsASubfolderOfALocationAboveTheTable) {
  const CliResult result = OnListing({"events/d=1/f"}, {"discover"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(Has(result.err,
                  "no partition folder was found directly in s3://b/t; if the table is in a "
                  "subfolder, give that: s3://b/t/events\n"));
  EXPECT_TRUE(Has(OnListing({"a/d=1/f", "b/f"}, {"discover"}).err, "such as s3://b/t/a\n"));
  EXPECT_FALSE(Has(OnListing({"events/f", "d=1/f"}, {"discover"}).err, "no partition folder"));
}

TEST(PartitionsRecover, CallsNothingGoneFromAboveTheTable) {
  const CliResult named = Recover({"other/d=1/f", "t/d=1/f"}, "d=1\n");
  EXPECT_EQ(named.status, 2);
  EXPECT_TRUE(Has(named.err, "no partition folder was found directly in s3://b/t\n"));
  EXPECT_TRUE(Has(named.err, "most likely s3://b/t/t\n"));
  EXPECT_TRUE(Has(Recover({"db.db/t/d=1/f"}, "d=1\n").err, "most likely s3://b/t/db.db/t\n"));

  const CliResult unnamed = Recover({"other/d=1/f"}, "d=1\n");
  EXPECT_EQ(unnamed.status, 0);
  EXPECT_TRUE(Has(unnamed.err, "give that: s3://b/t/other\n"));
  EXPECT_FALSE(Has(unnamed.err, "gone"));
}

TEST(PartitionsDiscover, SaysWhyEachDirectoryWasSkipped) {
  const TempDir dir;
  for (const char* path : {"a=1/b=1/f", "A=2/B=x:y/deep/f", "a=1/b=2/_SUCCESS", "_SUCCESS",
                           "a=1/notes", ".staging/a=1/b=9/f", "backup/a=1/b=9/f", "a=1/c=1/f",
                           "a=1/b=/f", "a=3/_SUCCESS", "a=1/b=3_$folder$", "a=1/b=1_$folder$"}) {
    dir.Write(path, "");
  }
  const CliResult result = RunCli({"partitions", "discover", dir.path()});

  EXPECT_EQ(result.out, "a=1/b=1\na=1/b=2\na=2/b=x%3Ay\n");
  EXPECT_EQ(result.err,
            "tezlens: skipped .staging/: a hidden name\n"
            "tezlens: skipped backup/: not named a=VALUE\n"
            "tezlens: skipped a=1/c=1/: wrong column: b belongs at this depth\n"
            "tezlens: skipped a=1/b=/: the value of b is empty\n"
            "tezlens: skipped a=3/: it holds no partition\n"
            "tezlens: skipped a=1/b=3/: only a _$folder$ marker stands for it\n"
            "tezlens: skipped a=1/notes: a file where b=VALUE directories belong\n"
            "tezlens: inferred --columns a,b\n"
            "tezlens: 3 partitions found in 8 calls (a directory walk takes 7 calls); 7 skipped\n");
}

TEST(PartitionsDiscover, SizesCountDataFilesOnly) {
  const TempDir dir;
  for (const char* path : {"d=1/f", "d=1/.f.crc", "d=2/_temporary/0/f", "d=3/a", "d=3/delta_1/b"}) {
    dir.Write(path, "12345");
  }
  const CliResult result = RunCli({"partitions", "discover", dir.path(), "--sizes"});

  EXPECT_EQ(result.out, "d=1\t1\t5\t-\nd=2\t0\t0\tempty\nd=3\t2\t10\tsmall-files\n");
  EXPECT_TRUE(Has(result.err, "3 files, 15 B; 1 partition empty, 1 with small files"));
}

TEST(PartitionsDiscover, AFilterComparesValuesNotSpellings) {
  const Lines keys = {"y=1/m=03/f", "Y=1/m=3/f", "y=1/m=30/f",
                      "y=10/m=3/f", "junk/f",    "y=2/junk/f"};
  const CliResult result =
      OnListing(keys, {"discover", "--columns", "y,m:int", "--filter", "y=1/m=3"});

  EXPECT_EQ(result.out, "y=1/m=03\ny=1/m=3\n");
  EXPECT_TRUE(Has(result.err, "; 0 skipped"));
  EXPECT_EQ(OnListing(keys, {"discover", "--filter", "m=3"}).status, 2);
}

TEST(PartitionsDiscover, JsonLeavesUnknownsNull) {
  const Json json =
      Json::Parse(OnListing({"D=a%2fb/f", "x/f"}, {"discover", "--format", "json"}).out);

  EXPECT_EQ(json["partitions"].dump(),
            R"([{"name":"d=a%2Fb","directory":"D=a%2fb","files":null,"bytes":null,"flag":null}])");
  EXPECT_EQ(json["skipped"].at(0)["reason"].text(), "no_key");
  EXPECT_TRUE(json["calls"].is_null());
}

TEST(PartitionsDiscover, AListingOfAnotherPlaceIsAnError) {
  const std::string row = "drwxr-xr-x   - u g 0 2024-03-01 10:31 hdfs://one:8020/w/t/d=1\n";
  const auto discover = [&](const std::string& location) {
    return RunCli({"partitions", "discover", location, "--listing", "-"}, row);
  };
  EXPECT_EQ(discover("hdfs://one/w/t/").out, "d=1\n");
  EXPECT_EQ(discover("/w/t").out, "d=1\n");
  EXPECT_TRUE(Has(discover("hdfs://two/w/t").err, "its first path is hdfs://one:8020/w/t/d=1/"));
  EXPECT_EQ(discover("/w/tt").status, 3);
}

TEST(PartitionsRecover, SaysWhenTheLocationIsInsideTheTable) {
  const TempDir dir;
  dir.Write("t/dt=2024-01-01/hour=3/f", "");
  const auto notes = [&](const std::string& location, const std::string& known) {
    return RunCli({"partitions", "recover", dir.path(location), "--table", "t", "--known", "-"},
                  known)
        .err;
  };
  const std::string advice =
      "give the table's location, file:" + dir.path("t") + ", with --filter ";

  EXPECT_TRUE(Has(notes("t/dt=2024-01-01", ""), advice + "dt=2024-01-01\n"));
  EXPECT_TRUE(Has(notes("t/dt=2024-01-01/", "dt=1/hour=1\n"), advice + "dt=2024-01-01\n"));
  EXPECT_TRUE(Has(notes("t/dt=2024-01-01/hour=3", ""), advice + "dt=2024-01-01/hour=3\n"));
  EXPECT_FALSE(Has(notes("t/dt=2024-01-01", "hour=1\n"), "the location ends in"));
  EXPECT_FALSE(Has(notes("t", ""), "the location ends in"));
}

TEST(PartitionsRecover, WritesBatchesOfWhatIsNew) {
  const CliResult result =
      Recover({"d=1/f", "D=2/f", "d=it's;${x}/f", "d=a%5Cb/f"}, "d=1\nd=9\n", {"--batch", "2"});

  EXPECT_EQ(result.out, R"(ALTER TABLE `db`.`t` ADD IF NOT EXISTS
  PARTITION (`d`='2') LOCATION 's3://b/t/D=2'
  PARTITION (`d`='a\\b') LOCATION 's3://b/t/d=a%5Cb';
ALTER TABLE `db`.`t` ADD IF NOT EXISTS
  PARTITION (`d`='it\'s\073\044{x}') LOCATION 's3://b/t/d=it\'s\073\044{x}';
)");
  EXPECT_TRUE(Has(result.err, "missing d=9"));
  EXPECT_TRUE(Has(result.err, "a raw '{' in a path can fail queries"));
  EXPECT_TRUE(Has(result.err, "1 already known, 3 to add, 0 withheld, 1 missing"));
}

TEST(PartitionsRecover, NumbersAreComparedByTheColumnsType) {
  const auto summary = [](const Lines& keys, const std::string& columns) {
    return Recover(keys, "m=3\n", {"--columns", columns}).err;
  };
  EXPECT_TRUE(
      Has(summary({"m=03/f"}, "m:int"), "1 already known, 0 to add, 0 withheld, 0 missing"));
  EXPECT_TRUE(
      Has(summary({"m=03/f"}, "m:string"), "0 already known, 1 to add, 0 withheld, 1 missing"));
  EXPECT_TRUE(Has(summary({"m=03/f"}, "m"), "on a typed column it may be the same as m=3"));
  EXPECT_TRUE(Has(summary({"m=03/f"}, "m"), "1 to add, 0 withheld, 0 missing"));
  EXPECT_TRUE(Has(summary({"m=03/f", "m=3/f"}, "m:int"), "1 already known, 0 to add, 1 withheld"));
}

TEST(PartitionsRecover, WithholdsWhatWouldFailAStatement) {
  const CliResult result =
      Recover({"n=1/d=2024-02-29/f", "n=2/d=2024-02-30/f", "n=abc/d=2024-01-01/f",
               "n=128/d=2024-01-01/f", "n=4/d=2024-01-01/f", "N=4/d=2024-01-01/f", "n=5/d=\xFF/f",
               "n=6/d=%00/f", "n=7/d=" + std::string(257, 'x') + "/f"},
              "", {"--columns", "n:tinyint,d:date"});

  EXPECT_TRUE(Has(result.out, "(`n`='1', `d`='2024-02-29')"));
  for (const char* reason :
       {"d is of type date", "n is of type tinyint, and 128 is not", "not UTF-8",
        "the same partition as N=4", "NUL", "longer than 256", "1 to add, 8 withheld"}) {
    EXPECT_TRUE(Has(result.err, reason));
  }
}

TEST(PartitionsRecover, BlanksThatAClientLostMakeNoDiff) {
  EXPECT_TRUE(
      Has(Recover({"d=a /f", "d=b/f"}, "| d=a   |\nd=b  \n").err, "2 already known, 0 to add"));
  EXPECT_TRUE(Has(Recover({"d=a /f", "d=a/f"}, "d=a\n").out, "(`d`='a ')"));
}

TEST(PartitionsRecover, DropsOnlyOnRequestAndOnProof) {
  const std::string known = "d=1\nd=2\nd=3\nd=4\n";
  const Lines keys = {"d=1/f", "d=4_$folder$"};
  EXPECT_EQ(Recover(keys, known).out, "");
  EXPECT_EQ(
      Recover(keys, known, {"--drop", "--external"}).out,
      "ALTER TABLE `db`.`t` DROP IF EXISTS\n  PARTITION (`d`='2'),\n  PARTITION (`d`='3');\n");

  for (const CliResult& refused :
       {Recover(keys, known, {"--drop"}), Recover({}, known, {"--drop", "--external"}),
        Recover({"e=1/f"}, known, {"--drop", "--external"}),
        Recover({"d=1/f\nKilled"}, known, {"--drop", "--external"}),
        Recover(keys, known, {"--drop", "--external", "--filter", "d=2"})}) {
    EXPECT_NE(refused.status, 0);
    EXPECT_EQ(refused.out, "");
  }
}

TEST(PartitionsRecover, AFilterHidesTheRestOfTheTable) {
  EXPECT_TRUE(Has(Recover({"a=1/b=1/f"}, "a=1/b=2\na=2/b=1\n", {"--filter", "a=1"}).err,
                  "1 to add, 0 withheld, 1 missing"));
}

TEST(PartitionsRecover, RefusesOptionsThatContradictEachOther) {
  EXPECT_TRUE(Has(Recover({"a=1/f"}, "b=1\n", {"--columns", "a"}).err, "have the columns b"));
  EXPECT_TRUE(Has(Recover({"a=1/f"}, "", {"--columns", "a:itn"}).err, "itn is not a type"));
  EXPECT_TRUE(Has(Recover({"a=1/f"}, "", {"--apply"}).err, "--apply needs --metastore"));
  EXPECT_TRUE(Has(Recover({"a;drop=1/f"}, "").err, "cannot write the name a;drop"));
}

TEST(Ddl, AthenaGetsItsSchemeBareNumbersAndShortStatements) {
  const std::string name = "n=7/s=" + std::string(1000, '7');
  const FoundPartition partition{name, name};
  Lines statements;
  DdlWriter(ParseTableName("`a.b`.`c``d`"), ParseColumns("n int, s varchar(1000)"),
            DdlWriter::kAthena, 1000)
      .Add(Location::Parse("s3a://b/t/"), std::vector(200, &partition),
           [&](const std::string& statement) { statements.push_back(statement); });

  ASSERT_EQ(statements.size(), 2);
  EXPECT_LE(statements[0].size(), 262144);
  EXPECT_TRUE(Has(statements[0].substr(0, 80),
                  "`a.b`.`c``d` ADD IF NOT EXISTS\n  PARTITION (`n`=7, `s`='77"));
  EXPECT_NE(statements[0].find("LOCATION 's3://b/t/n=7/"), std::string::npos);
}

TEST(ListFiles, GivesFilesButNoDirectories) {
  const TempDir dir;
  dir.Write("t/d=1/f", "123");
  dir.Write("t/d=1_$folder$", "");
  const std::string saved =
      dir.Write("ls", "2024-03-01 10:00:00  0 t/d=1/\n2024-03-01 10:00:00  9 t/d=1/g\n");
  Lines files;
  for (const std::string& source : {dir.path("t"), saved}) {
    ListFiles(source, {}, [&](std::string_view path, int64_t size) {
      files.push_back(std::string(path) + " " + std::to_string(size));
    });
  }
  EXPECT_EQ(files, (Lines{dir.path("t/d=1/f 3"), "t/d=1/g 9"}));
}

}  // namespace
}  // namespace tezlens::test::commands_test

// The files in hadoop/ were written by Hadoop 3.3.6; hadoop/record says what they hold.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "parsers/input/ifile_index.h"
#include "tests/parsers/input/pack.h"
#include "tests/support/cli.h"
#include "tests/support/explain.h"
#include "tests/support/files.h"

namespace tezlens::test::hadoop_test {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::UnorderedElementsAreArray;

constexpr size_t kSteps[] = {SIZE_MAX, 4096, 33};

std::string Recorded(const std::string& name) {
  return ReadFile(ProjectPath("tests/parsers/input/hadoop/" + name));
}

std::string Lines(int count, int container) {
  std::string text;
  for (int line = 1; line <= count; ++line) text += fmt::format("line {} of {}\n", line, container);
  return text;
}

Files RecordedLogs(int containers) {
  Files files;
  for (int n = 1; n <= containers; ++n) {
    const std::string container = fmt::format("in!container_1700000000000_0007_01_00000{}/", n);
    files.emplace_back(container + "stderr", "");
    files.emplace_back(container + "syslog", Lines(100 * n, n));
  }
  return files;
}

TEST(HadoopCodecs, ReadWhatHadoopWrote) {
  const std::string text = Lines(2000, 1);
  for (const std::string codec : {".snappy", ".lz4"}) {
    const std::string empty = Recorded("empty" + codec);
    const std::string chunks = Recorded("chunks" + codec);
    const std::string joined = fmt::format("{0}{1}{0}{1}", empty, chunks);
    for (const auto& [packed, expected] : Files{{Recorded("one-block" + codec), text},
                                                {Recorded("blocks" + codec), text},
                                                {chunks, text},
                                                {empty, ""},
                                                {joined, text + text}}) {
      for (const size_t step : kSteps) {
        const Unpacked result = Unpack(packed, step);
        EXPECT_EQ(result.messages(), "") << codec << packed.size();
        EXPECT_TRUE(result.text() == expected) << codec << packed.size();
      }
    }
  }
}

TEST(HadoopCodecs, AreToldApartAtEverySize) {
  for (const char* codec : {"snappy", "lz4"}) {
    for (size_t size = 1; size < 9000; size += 1 + size / 200) {
      const std::string text = LogText(200, size).substr(size % 50, size);
      ASSERT_EQ(Unpack(Compress(codec, text)).text(), text) << codec;
    }
  }
}

TEST(HadoopCodecs, ASizeBeyondTheLimitIsDamage) {
  const std::string text = LogText(9);
  const Unpacked result = Unpack(Compress("lz4", text) + std::string(99, '\x7F'));
  EXPECT_EQ(result.text(), text);
  EXPECT_THAT(result.messages(), HasSubstr("in is damaged: its lz4 data is invalid"));
}

class RecordedIFile : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Input, RecordedIFile, testing::Values("none", "gz"),
                         [](const auto& info) { return info.param; });

TEST_P(RecordedIFile, GivesEachLogOnceUnderItsName) {
  for (const char* mode : {"-once.ifile", "-rolling.ifile"}) {
    const std::string packed = Recorded(GetParam() + mode);
    for (const Unpacked& result :
         {Unpack(packed), Unpack(packed, 33), Unpack(Compress("gzip", packed))}) {
      EXPECT_EQ(result.messages(), "") << mode;
      EXPECT_THAT(result.files, UnorderedElementsAreArray(RecordedLogs(3))) << mode;
    }
  }
}

TEST_P(RecordedIFile, AnInterruptedUploadIsReadAndNamed) {
  const Unpacked result = Unpack(Recorded(GetParam() + "-interrupted.ifile"));
  EXPECT_THAT(result.files, IsSupersetOf(RecordedLogs(3)));
  EXPECT_THAT(result.files, testing::Contains(testing::Pair(testing::StartsWith("in!?/"),
                                                            testing::StartsWith(Lines(200, 2)))));
  ASSERT_EQ(result.errors.size(), 1) << result.messages();
  EXPECT_THAT(result.messages(), HasSubstr("upload that was interrupted"));
}

TEST_P(RecordedIFile, ACutLeavesTheEarlierUploadsWhole) {
  const std::string packed = Recorded(GetParam() + "-rolling.ifile");
  const size_t second_end = packed.rfind(packed.substr(0, 32), packed.size() - 33) + 32;
  EXPECT_EQ(Unpack(packed.substr(0, second_end)).messages(), "");
  for (size_t cut = second_end + 2; cut < packed.size(); cut += 7) {
    const Unpacked result = Unpack(packed.substr(0, cut), kSteps[cut % 3]);
    ASSERT_EQ(result.errors.size(), 1) << cut << result.messages();
    ASSERT_STREQ(result.errors[0].what(), "in is truncated") << cut;
    ASSERT_THAT(result.files, IsSupersetOf(RecordedLogs(2))) << cut;
  }
  EXPECT_TRUE(Unpack(packed.substr(0, packed.size() - 1)).text() == Unpack(packed).text());
}

TEST_P(RecordedIFile, ALaterIndexStandsInForADamagedOne) {
  std::string packed = Recorded(GetParam() + "-rolling.ifile");
  packed.replace(packed.find("compressName") - 40, 60, 60, '\xFF');
  const Unpacked result = Unpack(packed);
  EXPECT_THAT(result.files, UnorderedElementsAreArray(RecordedLogs(3)));
  EXPECT_THAT(result.messages(), HasSubstr("in is damaged"));
}

TEST(InputIFile, ADamagedFileDoesNotStopTheOthers) {
  const Files files = {{"c/a", LogText(900, 1)}, {"c/b", LogText(900, 2)}, {"c/c", LogText(9, 3)}};
  std::string packed = IFile("gz", files);
  const Unpacked result = Unpack(packed.replace(packed.size() * 3 / 4, 64, 64, '\xFF'));
  EXPECT_THAT(result.messages(), testing::StartsWith("in!c/b is "));
  EXPECT_EQ(result.files.back().second, files.back().second);
}

TEST(InputIFile, IsKnownWhateverItsHash) {
  const Files expected = {{"in!c/syslog", "a line of the log\n"}};
  const Files files = {{"c/syslog", expected[0].second}};
  for (const char* start : {"\x1F\x8B", "\x78\x9C", "\xFF\xFE", "a line\n", "PK\3\4"})
    EXPECT_EQ(Unpack(IFile("none", files, (start + Noise(32)).substr(0, 32))).files, expected);
  // A pipe has only the first bytes to go by.
  int missed = 0;
  for (unsigned seed = 0; seed < 2000; ++seed)
    missed += Unpack(IFile("none", files, Noise(32, seed)), 4096).files != expected;
  EXPECT_LE(missed, 4);
}

TEST(InputIFile, TextIsNotTakenForOne) {
  for (const std::string title :
       {"Журнал за 3 мая, узел № 17, и всё", "Příliš žluťoučký kůň úpěl ódy, 1234",
        "Requ\xEAte \xE9"
        "chou\xE9"
        "e du 3 mai, n\xBA 17 et 28",
        "\xB2\xE9\xD1\xAF\xC8\xD5\xD6\xBE\xBC\xC7\xC2\xBC hive.log 2024-03-15 node7"}) {
    const std::string text = title + LogText(3);
    for (const size_t step : kSteps) EXPECT_EQ(Unpack(text, step).files, (Files{{"in", text}}));
  }
}

TEST(InputIFile, ACutOrChangedIndexIsRefusedOrStaysInBounds) {
  const std::string packed = Recorded("gz-rolling.ifile");
  const size_t start = packed.rfind(kIFileIndexMagic);
  const std::string index = packed.substr(start, packed.size() - 36 - start);
  ASSERT_EQ(ParseIFileIndex(index).value().files.size(), 6);
  std::mt19937 random(5);
  for (size_t at = 0; at < index.size(); ++at) {
    ASSERT_FALSE(ParseIFileIndex(index.substr(0, at))) << at;
    std::string changed = packed;
    changed[start + at] = static_cast<char>(random());
    const Unpacked result = Unpack(changed);
    ASSERT_TRUE(result.text().size() == Unpack(packed).text().size() || !result.errors.empty());
  }
}

TEST(InputIFile, GivesWhatYarnLogsGives) {
  const std::string container = "container_1798195067847_0009_01_000001";
  Files files;
  std::string yarn_logs;
  for (const auto& entry : std::filesystem::directory_iterator(Sample("session"))) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("syslog")) continue;
    files.emplace_back(fmt::format("{}/{}", container, name), ReadFile(entry.path()));
    yarn_logs += fmt::format(
        "Container: {0} on node1_8041\nLogType:{1}\nLogContents:\n{2}\n"
        "End of LogType:{1}\n",
        container, name, files.back().second);
  }
  const auto vertices = [](const std::string& bytes) {
    const TempDir dir;
    const CliResult result = RunCli({"ingest", "--db", dir.path("db"), dir.Write("node1", bytes)});
    EXPECT_EQ(result.status, 0) << result.err;
    return Rows(dir.path("db"),
                "SELECT dag_id, vertex, tasks, verdict FROM vertices ORDER BY 1, 2");
  };
  const std::string expected = vertices(yarn_logs);
  EXPECT_THAT(expected, HasSubstr("consistent"));
  for (const char* codec : {"none", "gz"}) EXPECT_EQ(vertices(IFile(codec, files)), expected);
}

}  // namespace
}  // namespace tezlens::test::hadoop_test

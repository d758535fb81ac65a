#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "parsers/event/query_id.h"
#include "parsers/log/prefix.h"
#include "parsers/scan/blocks.h"
#include "parsers/scan/repair.h"
#include "parsers/scan/scanner.h"
#include "parsers/text.h"
#include "tests/support/files.h"

namespace tezlens::log_test {
namespace {

bool Gives(const Event& record, std::string_view name, std::string_view value) {
  if (name == "id") {
    const TezId id = TezId::Parse(value).value();
    return id.SameDag(record.id) && id.attempt == record.id.attempt &&
           id.vertex == record.id.vertex && id.task == record.id.task;
  }
  const Field field = FieldNamed(name).value();
  return IsText(field) ? record.fields.Text(field) == value
                       : record.fields.Number(field) == std::stoll(std::string(value));
}

TEST(Messages, EachSampleHoldsItsLiteralAndGivesItsFields) {
  for (const Message& message : Messages()) {
    EXPECT_FALSE(message.samples.empty()) << message.literal;
    for (const Message::Sample& sample : message.samples) {
      SCOPED_TRACE(sample.text);
      const bool bare = message.literal.starts_with('\n') || message.literal.starts_with('{') ||
                        Contains(sample.text, "INFO ") ||
                        (message.parse != nullptr && message.origin == Origin::kClient);
      const std::string text = fmt::format(
          "{}{}\n", bare ? "\n" : "2024-01-02 03:04:05,678 [INFO] [main] |a.B|: ", sample.text);
      EXPECT_TRUE(Contains(text, message.literal));
      const ScannedBlock scanned = MessageMatcher().Match(text);
      EXPECT_TRUE(scanned.rejected.empty());
      const std::vector<Event>& records = scanned.batch.events();
      if (message.parse == nullptr) {
        ASSERT_EQ(records.size(), 1U);
        EXPECT_EQ(records.front().kind, message.kind);
      }
      for (const auto& field : sample.fields) {
        EXPECT_TRUE(std::ranges::any_of(records, [&](const Event& r) {
          return Gives(r, field.first, field.second);
        })) << field.first;
      }
    }
  }
}

TEST(Prefix, EachLayoutGivesItsTimeAndThread) {
  constexpr int64_t kSecond = 1'540'025'608'000;
  struct Case {
    std::string_view prefix;
    int64_t time;
    std::string_view thread;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"2018-10-20 08:53:28,178 INFO [InputInitializer [Map 1] #0] a.B: ", kSecond + 178,
            "InputInitializer [Map 1] #0"},
           {"2018-10-20 08:53:28,178 [INFO] [Dispatcher thread {Central}] |a.B|: ", kSecond + 178,
            "Dispatcher thread {Central}"},
           {"2018-10-20 08:53:28,178 INFO  [main]: ql.Driver (Driver.java:run(1)) - ",
            kSecond + 178, "main"},
           {"2018-10-20 08:53:28,178 INFO  ql.Driver (Driver.java:run(1)) - ", kSecond + 178, ""},
           {"2018-10-20T08:53:28,178  INFO [ab-12 Pool: Thread-8] ql.Driver: ", kSecond + 178,
            "ab-12 Pool: Thread-8"},
           {"2018-10-20T08:53:28,178 INFO  [main([])]: ql.Driver (:()) - ", kSecond + 178,
            "main([])"},
           {"2018-10-20 08:53:28,178 INFO  org.a.Driver: [Pool: Thread-9]: ", kSecond + 178,
            "Pool: Thread-9"},
           {"18/10/20 08:53:28 [main]: INFO ql.Driver: ", kSecond, "main"},
           {"<14>1 2018-10-20T08:53:28.178Z h hs2 1 m [mdc@18060 class=\"a.B\" thread=\"Pool: "
            "Thread-2\"] ",
            kSecond + 178, "Pool: Thread-2"},
           {"4711 [InputInitializer [m] #0] INFO a.B - ", kNoTime, "InputInitializer [m] #0"},
           {"[INFO] [InputInitializer|io.B|: ", kNoTime, "InputInitializer"},
           {"INFO  : ", kNoTime, ""}}) {
    SCOPED_TRACE(c.prefix);
    EXPECT_TRUE(StartsRecord(c.prefix));
    EXPECT_TRUE(EndsPrefix(c.prefix));
    EXPECT_EQ(ParsePrefix(c.prefix).time, c.time);
    EXPECT_EQ(ParsePrefix(c.prefix).thread, c.thread);
  }
}

TEST(Scanner, ReportsLinesThatDoNotParse) {
  Scanner scanner;
  for (const char* line :
       {"Desired numSplits: 814 lengthPerGroup: 22", "Number of split groups: 8,646",
        "Number of split groups: many", "Number of split groups: 99999999999"}) {
    const ScannedBlock scanned = scanner.Scan(fmt::format("title\n{}\n", line), true);
    EXPECT_TRUE(scanned.batch.events().empty()) << line;
    ASSERT_EQ(scanned.rejected.size(), 1U) << line;
    EXPECT_EQ(scanned.rejected.front().line, 1);
  }
}

TEST(Scanner, MessagesInsideAQueryAreItsText) {
  Scanner scanner;
  const ScannedBlock scanned = scanner.Scan(
      "2024-01-02T03:04:05,678  INFO [main] ql.Driver: Compiling command(queryId=q): select "
      "'\nNumber of split groups: 5\n'\n",
      true);
  ASSERT_EQ(scanned.batch.events().size(), 1U);
  EXPECT_EQ(scanned.batch.events().front().fields.Text(Field::kSql),
            "select '\nNumber of split groups: 5\n'");
}

TEST(Scanner, ACountThatWasWrappedIsReadWhole) {
  Scanner scanner;
  const ScannedBlock scanned = scanner.Scan(
      "2024-01-02 03:04:05,678 INFO [main] a.B: Number of split groups: 8\n90\n", true);
  ASSERT_EQ(scanned.batch.events().size(), 1U);
  EXPECT_EQ(scanned.batch.events().front().fields.Number(Field::kGroups), 890);
}

TEST(Repair, TheLinesBetweenYarnsFilesAreNoSignOfPasting) {
  const std::string frame =
      "End of LogType:stderr\n*******\n\nContainer: container_1700000000000_0007_01_000001 on n\n"
      "LogAggregationType: AGGREGATED\n=======\nLogType:syslog\nLogLength:9\nLogContents:\n";
  const auto block = [&](const std::string& indent) {
    std::string text = frame + frame;
    while (text.size() < kBlockBytes)
      text += fmt::format("{}2024-01-02 03:04:05,678 [INFO] [main] |a.B|: {:200}\n", indent, "x");
    return text;
  };
  EXPECT_FALSE(LooksPasted(block("")));
  EXPECT_TRUE(LooksPasted(block("    ")));
}

TEST(Repair, AScriptThatYarnPrintsBetweenIntactLogsIsNoSignOfPasting) {
  const auto block = [&](const std::string& script_line, size_t width) {
    std::string text;
    while (text.size() < 8000) text += script_line;
    text += "End of LogType:launch_container.sh\nLogType:syslog\nLogContents:\n";
    while (text.size() < kBlockBytes)
      text += fmt::format("2024-01-02 03:04:05,678 [INFO] [main] |a.B|: {:{}}\n", "x", width);
    return text;
  };
  EXPECT_FALSE(LooksPasted(block("export A=\"b\"\n", 400)));
  EXPECT_TRUE(LooksPasted(block("export A=\"b\"\n", 35))) << "it may have been wrapped";
  EXPECT_TRUE(LooksPasted(block("> 2024-01-02 03:04:05,678 [INFO] [main] |a.B|: x\n", 400)));
}

TEST(Repair, AnEdgeOfADotFileKeepsItsOwnEndsWhereLinesAreJoined) {
  const ScannedBlock scanned = Scanner().Scan(Block{
      .text = R"("q.Map_1_orders" -> "q.Map_1" [ label = "Input [inputClass=MRInputLegacy]" ];)"
              "\n"
              R"("q.Map_1" -> "q.Reducer_2" [ label = "[input=A,\n dataMovement=BROADCAST,\n" ];)"
              "\n"});
  ASSERT_EQ(scanned.batch.events().size(), 1U);
  EXPECT_EQ(scanned.batch.events().front().fields.Text(Field::kSource), "Map_1");
  EXPECT_EQ(scanned.batch.events().front().fields.Text(Field::kVertex), "Reducer_2");
}

TEST(Ids, AreReadFromPathsAndDagNames) {
  const TezId id = TezId::InPath(
      "s3/application_17_0042/container_e09_17_0042_02_000001/syslog_dag_17_0042_11.gz");
  EXPECT_EQ(id.DagId(), "dag_17_0042_11");
  EXPECT_EQ(id.attempt, 2);
  FieldWriter named;
  named.Set(Field::kName, "etl_user_20240102030405_2a4fb8f5-05db-4930-b47d-de8f91987230:3");
  EXPECT_EQ(AccountOf(QueryIdIn(named.fields())), "etl_user");
  FieldWriter called;
  called.Set(Field::kQueryId, "q1_User:ann");
  EXPECT_EQ(QueryIdIn(called.fields()), "q1");
  EXPECT_EQ(CallerUserIn(called.fields()), "ann");
}

/// Gives its bytes in pieces of random size, as a pipe does.
class Trickle : public Stream {
 public:
  Trickle(std::string_view text, unsigned seed) : text_(text), random_(seed) {}
  size_t Read(char* buffer, size_t size) override {
    const size_t count = text_.copy(buffer, std::min<size_t>(size, 1 + random_() % 100'000));
    text_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view text_;
  std::mt19937 random_;
};

TEST(Blocks, KeepWhatTheyStartWithWhenEnlarged) {
  BlockBuffer buffer;
  for (const size_t size : {size_t{1}, size_t{4096}, size_t{5000}, kBlockBytes, kBlockBytes + 1}) {
    const std::string text = std::string(size - 1, 'x') + "y";
    buffer.StartWith(text);
    std::fill(buffer.data() + size, buffer.data() + 2 * kBlockBytes, 'z');
    buffer.Enlarge(size);
    EXPECT_TRUE(std::string_view(buffer.data(), size) == text) << size;
    buffer.Shrink();
  }
}

TEST(Scanner, NamesLineEndsOfCrAloneWhereItCannotRepairThem) {
  const std::string log = test::ReadFile(test::Sample("events.log"));
  std::string text;
  while (text.size() <= kMaxRepairBytes) text += log;
  EXPECT_FALSE(Scanner().Scan(text, true).flaw);
  std::ranges::replace(text, '\n', '\r');
  EXPECT_TRUE(Scanner().Scan(text, true).flaw.value().cause.ends_with("end with a CR alone"));
}

std::vector<std::string> CutIntoBlocks(Stream& stream) {
  BlockReader reader(stream);
  BlockBuffer buffer;
  std::vector<std::string> blocks;
  for (Block block; !block.last; buffer.Shrink()) {
    block = reader.Next(buffer);
    blocks.emplace_back(block.text);
  }
  return blocks;
}

TEST(Blocks, OfAFileAreThoseOfAPipe) {
  const std::string record = "2024-01-01 00:00:00,000 INFO [main] ";
  const test::TempDir dir;
  std::mt19937 random(6);
  for (int round = 0; round < 4; ++round) {
    std::string text;
    while (text.size() < 40 * kBlockBytes) {
      const size_t size = random() % (random() % 40 == 0 ? 3 * kBlockBytes : 20'000);
      text += (random() % 4 == 0 ? "\tat " : record) + std::string(size, 'x') + '\n';
    }
    Trickle pipe(text, round);
    const auto of_file = CutIntoBlocks(*OpenFile(dir.Write("am.log", text)));
    EXPECT_TRUE(of_file == CutIntoBlocks(pipe)) << round;
  }
}

TEST(Blocks, StartAtRecordsWhateverTheReadsReturn) {
  std::string text;
  while (text.size() < 5 * kBlockBytes) text += test::ReadFile(test::Sample("failures/hive.log"));
  const auto cut = [&](unsigned seed) {
    Trickle stream(text, seed);
    return CutIntoBlocks(stream);
  };
  const std::vector<std::string> blocks = cut(1);
  EXPECT_GE(blocks.size(), 5U);
  EXPECT_TRUE(blocks == cut(2));
  std::string joined;
  for (const std::string& block : blocks) {
    EXPECT_TRUE(StartsRecord(block));
    joined += block;
  }
  EXPECT_TRUE(joined == text);
}

}  // namespace
}  // namespace tezlens::log_test

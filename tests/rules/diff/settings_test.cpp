#include "rules/diff/settings.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace tezlens::test::changed_settings_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Configuration::Part PartOf(TextPairs settings, int64_t line) {
  static const auto kSource = std::make_shared<const std::string>("log");
  std::ranges::sort(settings);
  return {line, std::make_shared<const TextPairs>(std::move(settings)), {kSource, line}};
}

Configuration Whole(TextPairs settings) {
  settings.emplace_back("hive.execution.engine", "tez");
  return {{PartOf(std::move(settings), 2)}, true};
}

std::vector<std::string> Changes(const Dag& before, const Dag& after) {
  constexpr std::string_view kScopes[] = {"session", "query", "ignored"};
  std::vector<std::string> lines;
  for (const SettingChange& change : CompareSettings(before, after).changes) {
    lines.push_back(fmt::format("{} {} {} {}", kScopes[change.scope], change.key,
                                change.before.value_or("-"), change.after.value_or("-")));
  }
  return lines;
}

/// Null stands for a key that is not set.
struct Values {
  const char* key;
  const char* before;
  const char* after;

  bool Listed() const {
    const auto dag = [&](const char* value) {
      return Dag{.query_settings = Whole(value != nullptr ? TextPairs{{key, value}} : TextPairs())};
    };
    return !Changes(dag(before), dag(after)).empty();
  }
};

TEST(ChangedSettings, LeaveOutWhatDiffersInEveryRun) {
  for (const Values& values : std::vector<Values>{
           {"any.key", "etl_20260101120000_11111111-2222-3333-4444-555555555555,userid=etl",
            "etl_20260102120500_aaaaaaaa-2222-3333-4444-555555555555,userid=etl"},
           {"any.key", nullptr, "application_1700000000000_0042"},
           {"any.key", "-Xmx1g -Dat=2026-01-01T10:00:00", "-Xmx1g -Dat=2026-01-02T10:00:07"},
           {"any.key", "/tmp/a", "hdfs://nn:8020/tmp/b"},
           {"any.key", "${fs.defaultFS}", "hdfs://nn:8020"},
           {"any.key", "n1.test:4001", "192.0.2.1:4002"},
           {"run_date", "2026-01-01", "2026-01-02"},
           {"run_date", "20260101", "20260102"},
           {"/tmp/hive/scratch/map.xml", "plan", nullptr},
           {"scheduler.run.id", "17", "18"},
           {"service.rpc.port", "4001", "4002"},
           {"hive.txn.valid.txns", "5:9::", "43:9::"},
           {"hive.rpc.query.plan", "false", "true"},
           {"mapred.reduce.tasks", nullptr, "-1"}}) {
    EXPECT_FALSE(values.Listed()) << values.key << " " << values.after;
  }
}

TEST(ChangedSettings, KeepWhatSomeoneChose) {
  for (const Values& values : std::vector<Values>{
           {"hive.tez.java.opts", "-Xmx1g -Dlog=/x/container_1700000000000_0001_01_000002",
            "-Xmx2g -Dlog=/x/container_1700000000000_0002_01_000002"},
           {"tez.grouping.max-size", "1000000000000", "2000000000000"},
           {"tez.grouping.min-size", "20000000", "20971520"},
           {"tez.queue.name", "etl", "adhoc"},
           {"tez.runtime.io.sort.mb", nullptr, "64"},
           {"hive.llap.cache.use.file.id", "true", "false"},
           {"any.codec", "org.a.Snappy", "org.a.Gzip"},
           {"any.ratio", "1:2", "1:3"},
           {"any.support", "none", "full"}}) {
    EXPECT_TRUE(values.Listed()) << values.key;
  }
}

TEST(ChangedSettings, TheAmsAreTheSessionsAndTheRestAreTheQuerys) {
  const Dag before{
      .session_settings = Whole({{"tez.am.x", "1"}, {"hive.a", "1"}, {"tez.runtime.b", "32"}}),
      .query_settings = Whole({{"tez.am.x", "1"}, {"hive.a", "5"}})};
  const Dag after{
      .session_settings = Whole({{"tez.am.x", "2"}, {"hive.a", "2"}, {"tez.runtime.b", "32"}}),
      .query_settings =
          Whole({{"tez.am.x", "2"}, {"tez.am.y", "on"}, {"hive.a", "5"}, {"tez.runtime.b", "64"}})};

  EXPECT_THAT(
      Changes(before, after),
      ElementsAre("session tez.am.x 1 2", "query tez.runtime.b 32 64", "ignored tez.am.y - on"));
  EXPECT_THAT(Changes({.session_settings = before.session_settings}, after),
              ElementsAre("session hive.a 1 2", "session tez.am.x 1 2"));
}

TEST(ChangedSettings, WhatOnlyOneRunLogsIsNoChange) {
  const Configuration::Part scheduler = PartOf({{"tez.am.reuse", "true"}}, 1);
  const Dag am_log{.session_settings = {{scheduler}}};
  const Dag history{.session_settings = Whole({{"hive.a", "1"}})};
  Dag both = history;
  both.session_settings.parts.insert(both.session_settings.parts.begin(), scheduler);

  EXPECT_THAT(Changes(am_log, history), IsEmpty());
  EXPECT_THAT(Changes(both, history), IsEmpty());
  EXPECT_THAT(Changes(Dag(), both), IsEmpty());
  EXPECT_THAT(Changes(am_log, {.session_settings = Whole({{"tez.am.reuse", "false"}})}),
              ElementsAre("session tez.am.reuse true false"));
}

}  // namespace
}  // namespace tezlens::test::changed_settings_test

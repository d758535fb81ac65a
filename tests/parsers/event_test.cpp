#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "parsers/event/counters.h"
#include "parsers/event/settings.h"
#include "parsers/log/message.h"

namespace tezlens::event_test {
namespace {

TEST(EventKinds, EachHasOneEntryAndEveryMessageHasAKind) {
  std::set<int> numbers;
  for (const KindTraits& entry : kKinds)
    EXPECT_TRUE(numbers.insert(static_cast<int>(entry.kind)).second);
  for (const Message& message : Messages())
    EXPECT_NE(ScopeOf(message.kind), EventScope::kNone) << message.literal;
}

TEST(FieldIndex, FindsWhatASearchOfTheFieldsFinds) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    FieldWriter writer;
    for (int count = random() % 24; count > 0; --count) {
      const Field field = kFieldNames[random() % std::size(kFieldNames)].second;
      const size_t size = random() % 30 == 0 ? 70'000 : random() % 200;
      IsText(field) ? writer.SetVerbatim(field, std::string(size, static_cast<char>(random())))
                    : void(writer.Set(field, static_cast<int64_t>(random() >> random() % 64)));
    }
    const FieldIndex index(writer.fields());
    for (const auto& [name, field] : kFieldNames)
      ASSERT_EQ(index.Find(writer.fields(), field).size(), writer.fields().Find(field).size());
  }
}

TEST(Counters, AnyListComesBackTheSameFromTheLogAndFromAHistory) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    PairList::Pairs names;
    std::vector<int64_t> values;
    std::string printed = "counters=Counters: 9";
    for (int group = 0, groups = 1 + random() % 4; group < groups; ++group) {
      printed += fmt::format(", Group {}", group);
      for (int count = random() % 5 + (group == 0 ? 1 : 0); count > 0; --count) {
        names.emplace_back(fmt::format("Group {}", group), fmt::format("NAME_{}", random() % 50));
        values.push_back(static_cast<int64_t>(random()) >> random() % 64);
        printed += fmt::format(", {}={}", names.back().second, values.back());
      }
    }
    for (const bool from_log : {true, false}) {
      CounterPacker& packer = from_log ? CounterPacker::OfPrinted(printed) : CounterPacker::Fresh();
      for (size_t i = 0; !from_log && i < names.size(); ++i) {
        if (i == 0 || names[i].first != names[i - 1].first) packer.OpenGroup(names[i].first);
        packer.Add(names[i].second, values[i]);
      }
      FieldWriter fields;
      PairLists lists;
      packer.WriteAll(fields, lists);
      ASSERT_EQ(lists.by_id().at(fields.fields().Number(Field::kCounterNames).value())->pairs,
                names)
          << printed;
      ASSERT_EQ(fields.fields().Text(Field::kCounterValues),
                fmt::format("[{}]", fmt::join(values, ",")));
    }
  }
}

TEST(Counters, AValueThatIsNoLongEndsTheList) {
  for (const std::string bad : {"", "x", "007", "-0", "1.5", "12k", "9223372036854775808"}) {
    CounterPacker& packer = CounterPacker::OfPrinted("Counters: 3, G, A=1, B=" + bad + ", C=3");
    FieldWriter fields;
    PairLists lists;
    packer.WriteAll(fields, lists);
    EXPECT_EQ(fields.fields().Text(Field::kCounterValues), "[1]") << bad;
  }
}

TEST(Settings, TwoConfigurationsThatDifferInOneKeyShareAllOtherLists) {
  std::vector<std::string> keys(1200);
  std::vector<SettingText> settings;
  settings.reserve(keys.size());
  for (std::string& key : keys)
    settings.emplace_back(key = fmt::format("a.b{}", settings.size()), "1");
  PairLists lists;
  FieldWriter fields;
  PackSettings(settings, fields, lists);
  const size_t before = lists.by_id().size();
  EXPECT_GT(before, 10U);
  settings[700].second = "2";
  PackSettings(settings, fields, lists);
  EXPECT_EQ(lists.by_id().size(), before + 1);
}

TEST(Settings, HoldNoCredentialAndNoQuery) {
  const SettingText settings[] = {
      {"fs.s3a.secret.key", "Zq9a"},
      {"javax.jdo.option.ConnectionURL", "jdbc:mysql://h/db?password=Zq9b"},
      {"hive.query.string", "set+password%3DZq9c"},
      {"/tmp/hive/etl/-mr-10004/map.xml", "WnE5ZA=="},
      {"hive.io.filter.expr.serialized", "WnE5ZQ=="},
      {"sarg.pushdown", "WnE5Zg=="},
      {"tez.runtime.io.sort.mb", "100"}};
  PairLists lists;
  FieldWriter fields;
  PackSettings(settings, fields, lists);
  EXPECT_EQ(lists.by_id().begin()->second->pairs,
            (PairList::Pairs{{"fs.s3a.secret.key", "***"},
                             {"javax.jdo.option.ConnectionURL", "jdbc:mysql://h/db?password=***"},
                             {"tez.runtime.io.sort.mb", "100"}}));
}

}  // namespace
}  // namespace tezlens::event_test

#include "src/observation/batch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "src/observation/observation.h"

namespace tezlens::batch_test {
namespace {

/// The distinct observations of each scope.
std::map<std::string, std::string> Contents(const Batch& batch) {
  std::map<std::string, std::string> contents;
  for (const auto& [scope, blob] : batch.scopes)
    contents[scope] = WriteObservations(ReadObservations(blob));
  return contents;
}

TEST(Batch, PartsThatAreAppendedGiveTheWhole) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    Batch whole;
    Batch joined;
    Batch part;
    for (int step = 0; step < 12; ++step) {
      // Only anonymous runs are taken back, and their key is a hash of their records.
      const bool anonymous = random() % 2 == 0;
      const std::string scope = (anonymous ? "anon_" : "dag_") + std::to_string(random() % 2);
      const bool retracts = anonymous && random() % 2 == 0;
      std::string records;
      PutEvent(records, {.kind = EventKind::kDagInfo, .time = anonymous ? 0 : step}, 0, false);
      for (Batch* batch : {&whole, &part}) {
        retracts ? batch->Retract(scope) : batch->Add(scope, "am.log", -1, records);
        batch->sources.push_back({.records = step});
      }
      if (random() % 3 == 0) joined.Append(part);
    }
    joined.Append(part);
    ASSERT_TRUE(part.empty());
    ASSERT_EQ(Contents(joined), Contents(whole));
    ASSERT_EQ(joined.retracted, whole.retracted);
    ASSERT_EQ(joined.bytes, whole.bytes);
    ASSERT_TRUE(std::ranges::equal(joined.sources, whole.sources, {}, &SourceRow::records,
                                   &SourceRow::records));
  }
}

}  // namespace
}  // namespace tezlens::batch_test

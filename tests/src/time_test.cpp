#include "src/format/time.h"

#include <gtest/gtest.h>

#include <random>

namespace tezlens::test::time_test {
namespace {

TEST(IsoTime, IsReadInEachFormThatUsersAndServersWrite) {
  for (const char* text :
       {"1970-01-02", "1970-1-2 0:00", "1970-01-02T00:00Z", "1970-01-02T00:00:00Z",
        "1970-01-02T00:00:00.000Z", "1970-01-02T00:00:00UTC", "1970-01-02T02:00:00+02:00",
        "1970-01-02T02:00+02", "1970-01-02T05:30:00+0530", "1970-01-01T19:00:00.000123-05:00",
        "1970-01-01T19:00:00.000123456-05:00"})
    EXPECT_EQ(ParseIsoTime(text), 86'400'000) << text;
  EXPECT_EQ(ParseIsoTime("1970-01-01T00:00:01.5"), 1500);
}

TEST(IsoTime, WhatIsNoTimeIsRefused) {
  for (const char* text :
       {"", "2026-02-30", "2026-13-01", "2026-01-05T1+:00:00.000Z", "2026-01-05Z",
        "2026-01-05T24:00", "2026-01-05T10:60", "2026-01-05T10:00:00 CET"})
    EXPECT_EQ(ParseIsoTime(text), std::nullopt) << text;
}

TEST(IsoTime, WhatIsPrintedIsReadBack) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 1000; ++i) {
    const auto time = static_cast<int64_t>(random() % 253'402'300'800'000);
    EXPECT_EQ(ParseIsoTime(UtcTime(time)), time);
  }
}

}  // namespace
}  // namespace tezlens::test::time_test

// How an export's rows stand, by what Tez's history lines say.

#include "parsers/export/row_order.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "parsers/flaw.h"

namespace tezlens::test::row_order_test {
namespace {

ExportRow HistoryRow(int second, int application, std::string_view event) {
  return {.text = fmt::format("2026-01-05 10:00:{:02},000 [INFO] [Dispatcher thread {{Central}}] "
                              "|history.HistoryEventHandler|: "
                              "[HISTORY][DAG:dag_1700000000000_{:04}_1][Event:{}]: a=1",
                              second, application, event)};
}

TEST(RowOrder, HistoryEventsOfOneTimeShowWhichWayTiesStand) {
  for (const auto& [first, second] :
       {std::pair("DAG_INITIALIZED", "DAG_STARTED"), {"VERTEX_FINISHED", "DAG_FINISHED"}}) {
    for (const bool opposed : {true, false}) {
      RowOrder order;
      order.Add(HistoryRow(9, 1, "TASK_STARTED"));
      order.Add(HistoryRow(5, 1, opposed ? first : second));
      order.Add(HistoryRow(5, 1, opposed ? second : first));
      const Arrangement found = order.Decide();
      EXPECT_TRUE(found.newest_first);
      EXPECT_EQ(found.ties_opposed, opposed) << first;
    }
  }
}

TEST(RowOrder, SessionsMayTakeTurnsBetweenTheirDags) {
  const auto decide = [](std::vector<std::string_view> events, bool newest_first) {
    if (newest_first) std::ranges::reverse(events);
    RowOrder order;
    int row = 0;
    for (const int application : {1, 2, 1, 2}) {
      for (const std::string_view event : events)
        order.Add(HistoryRow(newest_first ? 50 - row++ : row++, application, event));
    }
    return order.Decide().newest_first;
  };
  for (const bool newest_first : {true, false}) {
    EXPECT_EQ(decide({"DAG_SUBMITTED", "TASK_STARTED", "DAG_FINISHED"}, newest_first),
              newest_first);
    EXPECT_THROW(decide({"TASK_STARTED", "TASK_FINISHED"}, newest_first), Flaw);
  }
}

}  // namespace
}  // namespace tezlens::test::row_order_test

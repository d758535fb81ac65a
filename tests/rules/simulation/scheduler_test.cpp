#include "rules/simulation/scheduler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "rules/simulation/offers.h"

namespace tezlens::test::scheduler_test {
namespace {

using simulation::Cluster;
using simulation::Schedule;
using simulation::Simulate;
using simulation::VertexPlan;

VertexPlan Tasks(size_t count, double ms, simulation::Dependencies after = {}) {
  return {.after = std::move(after), .tasks = std::vector<simulation::TaskPlan>(count, {ms})};
}

TEST(Scheduler, TasksTakeTurnsAndOnlyNewJvmsCostALaunch) {
  Cluster cluster{.containers = 4, .later_launch = {100, 1000, 2000}};
  const Schedule reused = Simulate({Tasks(10, 5000)}, cluster);
  cluster.reuse = false;
  const Schedule fresh = Simulate({Tasks(10, 5000)}, cluster);

  EXPECT_EQ(reused.end_ms, 3100 + 3 * 5000);
  EXPECT_EQ(reused.launches.size(), 4U);
  EXPECT_EQ(fresh.end_ms, 3 * 8100);
  EXPECT_EQ(fresh.launches.size(), 10U);
  EXPECT_EQ(fresh.container_ms, 10 * 8000);
}

TEST(Scheduler, MoreJvmsAtOnceStartMoreSlowlyUpToALimit) {
  const auto end_ms = [](size_t tasks, double contention) {
    return Simulate({Tasks(tasks, 1000)}, {.containers = 100,
                                           .later_launch = {0, 1000, 2000, /*at_once=*/2},
                                           .launch_contention = contention})
        .end_ms;
  };
  EXPECT_EQ(end_ms(2, 1), 4000);
  EXPECT_EQ(end_ms(4, 0), 4000);
  EXPECT_EQ(end_ms(4, 1), 7000);
  EXPECT_EQ(end_ms(100, 1), 10'000);
}

TEST(Offers, AnIdleContainerGoesToTheMostUrgentAttemptThatWaits) {
  // The third waited for locality, while a less urgent one had the container.
  const std::vector<simulation::AttemptTimes> attempts = {
      {0, 0, 10, 100}, {1, 50, 120, 300}, {0, 0, 320, 400}, {1, 9000, 9500, 9900}};
  EXPECT_EQ(OfferTimes(attempts, 1, /*idle_ms=*/5000), (std::vector<int64_t>{0, 120, 100, 9500}));
}

TEST(Scheduler, ABroadcastIsLoadedOnceInEachContainer) {
  VertexPlan join = Tasks(6, 1000);
  join.load_ms = 10'000;
  EXPECT_EQ(Simulate({join}, {.containers = 2}).end_ms, 13'000);
  EXPECT_EQ(Simulate({join}, {.containers = 2, .reuse = false}).end_ms, 33'000);
}

TEST(Scheduler, SlowStartTradesContainersForLaunchTime) {
  const auto run = [](double fraction) {
    VertexPlan scan = Tasks(2, 1000);
    scan.tasks[1].work_ms = 20'000;
    return Simulate({scan, Tasks(1, 1000, {{0}, {0}, {}, 0, fraction, fraction})},
                    {.containers = 4, .reuse = false, .later_launch = {0, 3000}});
  };
  EXPECT_EQ(run(0.5).end_ms, 24'000);
  EXPECT_EQ(run(1).end_ms, 27'000);
  EXPECT_EQ(run(0.5).container_ms, 4000 + 23'000 + 20'000);
  EXPECT_EQ(run(1).container_ms, 4000 + 23'000 + 4000);
}

TEST(Scheduler, AnIdleContainerIsReleasedAndMustBeLaunchedAgain) {
  const auto run = [](double idle_ms) {
    return Simulate({Tasks(2, 1000), Tasks(1, 10'000, {{0}, {0}, {}, 0, 1, 1}),
                     Tasks(2, 1000, {{1}, {1}, {}, 0, 1, 1})},
                    {.containers = 2, .idle_ms = idle_ms, .later_launch = {0, 500}});
  };
  EXPECT_EQ(run(60'000).end_ms, 12'500);
  EXPECT_EQ(run(5000).end_ms, 13'000);
}

TEST(Scheduler, TasksThatWaitForALateSourceArePreempted) {
  const Schedule schedule = Simulate({Tasks(1, 1000, {.delay_ms = 500}), Tasks(2, 1000, {{0}})},
                                     {.containers = 2, .preemption_ms = 3000});
  EXPECT_EQ(schedule.vertices[0].end_ms, 4500);
  EXPECT_EQ(schedule.end_ms, 5500);
}

TEST(Scheduler, AnyDagEndsAndNoSoonerThanItsWorkAllows) {
  std::mt19937 random(18);
  const auto below = [&](size_t limit) { return random() % limit; };
  for (int round = 0; round < 500; ++round) {
    std::vector<VertexPlan> plans;
    double work_ms = 0;
    for (size_t v = 0, count = 1 + below(7); v < count; ++v) {
      VertexPlan plan = Tasks(below(12), 1 + below(5000), {.delay_ms = 1.0 * below(3000)});
      for (size_t source = 0; source < v; ++source) {
        const size_t edge = below(6);
        if (edge <= 1) plan.after.sources.push_back(source);
        if (edge == 1) plan.after.shuffled.push_back(source);
        if (edge == 2) plan.after.awaited.push_back(source);
      }
      plan.after.min_fraction = below(5) / 4.0;
      plan.after.max_fraction = std::max(plan.after.min_fraction, below(5) / 4.0);
      for (const auto& task : plan.tasks) work_ms += task.work_ms;
      plans.push_back(plan);
    }
    const Cluster cluster{.containers = static_cast<int64_t>(1 + below(8)),
                          .reuse = below(2) == 0,
                          .held_until = std::vector<double>(below(4), 2000),
                          .later_launch = {1.0 * below(5000), 1.0 * below(2000)}};
    const Schedule schedule = Simulate(plans, cluster);

    ASSERT_GE(schedule.container_ms, work_ms) << round;
    ASSERT_LE(schedule.container_ms, schedule.end_ms * cluster.containers) << round;
    for (size_t v = 0; v < plans.size(); ++v) {
      if (plans[v].tasks.empty()) continue;
      double ready = 0;
      for (const size_t source : plans[v].after.sources)
        ready = std::max(ready, schedule.vertices[source].end_ms);
      ASSERT_GE(schedule.vertices[v].end_ms, ready + plans[v].tasks[0].work_ms) << round;
    }
  }
}

}  // namespace
}  // namespace tezlens::test::scheduler_test

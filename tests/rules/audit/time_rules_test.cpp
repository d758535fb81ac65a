// Each cause of slowness is named first, with the time that it cost, and its look-alikes are not.

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "rules/advice/waves.h"
#include "rules/audit/findings_of.h"
#include "rules/path/critical_path.h"
#include "tests/rules/audit/run_builder.h"

namespace tezlens::test::time_rules_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Cluster = RunBuilder::Cluster;
using Tasks = std::vector<TaskSpec>;

const Cluster kWarm;
const Cluster kCold{.launch = 3, .warm_up = 4};

std::vector<std::string> Rules(const Dag& dag) {
  std::vector<std::string> rules;
  for (const Finding& finding : FindingsOf(dag).findings) rules.push_back(finding.rule);
  return rules;
}

/// The first finding, which must be of `rule`.
Finding Top(const Dag& dag, std::string_view rule) {
  const std::vector<Finding> findings = FindingsOf(dag).findings;
  Finding top = findings.empty() ? Finding() : findings.front();
  EXPECT_EQ(top.rule, rule) << top.message;
  EXPECT_FALSE(top.advice.empty() || top.evidence.empty());
  return top;
}

/// Tasks of one kind, of which the fourth is `odd`.
Tasks With(const TaskSpec& odd, const TaskSpec& usual = {2}, size_t count = 6) {
  Tasks tasks(count, usual);
  tasks.at(std::min<size_t>(3, count - 1)) = odd;
  return tasks;
}

Dag OneScan(const Tasks& tasks, const Cluster& cluster = kWarm) {
  return RunBuilder(cluster).Add("Map 1", tasks).Build();
}

Dag Reduced(const Tasks& reducers, const Cluster& cluster = kWarm) {
  return RunBuilder(cluster)
      .Add("Map 1", Tasks(cluster.containers, {1}))
      .Add("Reducer 2", reducers, {"Map 1"})
      .Build();
}

TEST(TimeRules, EvenWorkIsHealthyOnAnyCluster) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const Cluster cluster{.containers = static_cast<int>(2 + random() % 12),
                          .hosts = static_cast<int>(1 + random() % 5),
                          .launch = 1.0 * (random() % 4),
                          .warm_up = 1.0 * (random() % 5)};
    const auto tasks = [&] {
      const double seconds = 1 + random() % 60;
      Tasks made(cluster.containers * (1 + random() % 3));
      for (TaskSpec& task : made) task.seconds = seconds * (0.8 + random() % 40 / 100.0);
      return made;
    };
    RunBuilder run(cluster);
    run.Add("Map 1", tasks());
    EXPECT_THAT(Rules(run.Add("Reducer 2", tasks(), {"Map 1"}).Build()), IsEmpty()) << round;
  }
}

TEST(TimeRules, NoFixSavesMoreThanTheDagTook) {
  std::mt19937 random(1);
  std::set<std::string> fired;
  const auto tasks = [&] {
    Tasks made(1 + random() % 12);
    for (TaskSpec& task : made) {
      task.seconds = random() % 4 == 0 ? random() % 300 : 5;
      task.bytes = kMiB << random() % 12;
      for (const char* name : {"GC_TIME_MILLIS", "SHUFFLE_PHASE_TIME", "MERGE_PHASE_TIME",
                               "OUTPUT_RECORDS", "OUTPUT_BYTES", "SPILLED_RECORDS", "SHUFFLE_BYTES",
                               "ADDITIONAL_SPILL_COUNT", "INPUT_RECORDS_PROCESSED"}) {
        if (random() % 2 == 0) task.counters[name] = int64_t{1} << random() % 50;
      }
      if (random() % 6 == 0) task.failures = {random() % 2 == 0 ? "NO_PROGRESS" : "NODE_FAILED"};
    }
    return made;
  };
  for (int round = 0; round < 150; ++round) {
    RunBuilder run({.containers = static_cast<int>(3 + random() % 20),
                    .first_wait = 1.0 * (random() % 30),
                    .launch = 1.0 * (random() % 4),
                    .reuse = random() % 2 == 0});
    run.Add("Map 2", tasks()).Add("Map 1", tasks(), {"Map 2"});
    const Dag dag = run.Add("Reducer 3", tasks(), {"Map 1"}).Build();
    Auditor([&](const Finding& finding) {
      fired.insert(finding.rule);
      EXPECT_GE(finding.wasted_ms.value_or(0), 0) << finding.rule;
      EXPECT_LE(finding.wasted_ms, dag.duration_ms) << finding.rule;
    }).Add(dag);
  }
  EXPECT_GE(fired.size(), 8);
}

TEST(TimeRules, UnderParallelJudgesByShareOfTheDag) {
  for (const Cluster& cluster : {kWarm, kCold}) {
    const Finding finding = Top(Reduced({{60}}, cluster), "under-parallel");
    EXPECT_EQ(finding.wasted_ms, 60'000 - 10'000 - 2000);
    EXPECT_THAT(finding.message, HasSubstr("5 of 6 containers sat idle"));
  }
  EXPECT_THAT(Top(Reduced({{60}, {60}}), "under-parallel").advice,
              testing::AllOf(HasSubstr("SET mapred.reduce.tasks=6;"), HasSubstr("back to -1")));
  EXPECT_THAT(Rules(Reduced({{7}})), IsEmpty());
  EXPECT_THAT(Rules(RunBuilder(kWarm)
                        .Add("Map 1", Tasks(6, {600}))
                        .Add("Reducer 2", {{60}}, {"Map 1"})
                        .Build()),
              IsEmpty());
}

TEST(TimeRules, FewTasksAreNoFaultWhileOtherVerticesFillTheCluster) {
  EXPECT_THAT(Rules(RunBuilder(kWarm).Add("Map 1", {{61}}).Add("Map 2", Tasks(5, {60})).Build()),
              IsEmpty());
}

TEST(TimeRules, AReducerThatOnlyWaitedIsNotTheCause) {
  RunBuilder run(kWarm);
  run.Add("Map 1", With({60, kGiB})).Add("Reducer 2", Tasks(6, {1}), {"Map 1"});
  for (const bool edges_logged : {true, false}) {
    if (!edges_logged) run.last().upstream.clear();
    const Dag dag = run.Build();
    EXPECT_THAT(Rules(dag), Not(Contains("under-parallel")));
    for (const Finding& finding : FindingsOf(dag).findings) EXPECT_EQ(finding.vertex, "Map 1");
    const Vertex& reducer = dag.vertices.back();
    EXPECT_THAT(WavesAsRun(reducer, InputsReadyAt(dag, reducer)).value_or(Waves()).stragglers,
                IsEmpty());
  }
}

TEST(TimeRules, SkewIsMoreData) {
  for (const Cluster& cluster : {kWarm, kCold}) {
    const Finding finding = Top(Reduced(With({62, 3 * kGiB}), cluster), "skew");
    EXPECT_EQ(finding.wasted_ms, 60'000 - 60'000 / 6);
    EXPECT_THAT(finding.message, HasSubstr("3.0 GiB of input against 100.0 MiB"));
  }
  // A hot key's rows compress to no more bytes than the others'.
  const Dag by_rows = Reduced(With({62, 100 * kMiB, {{"REDUCE_INPUT_RECORDS", 900'000}}},
                                   {2, 100 * kMiB, {{"REDUCE_INPUT_RECORDS", 30'000}}}));
  EXPECT_THAT(Top(by_rows, "skew").message, HasSubstr("900,000 rows against 30,000"));
  EXPECT_THAT(Rules(Reduced({{2}, {62, 3 * kGiB}})), ElementsAre("skew"));
  EXPECT_THAT(Rules(Reduced(With({7, kGiB}))), IsEmpty());
}

TEST(TimeRules, SlowHostIsTheSameDataOnOneHost) {
  for (Cluster cluster : {kWarm, kCold}) {
    cluster.slowdown = {{1, 4}};
    const Dag dag = OneScan(Tasks(6, {10}), cluster);
    const Finding finding = Top(dag, "slow-host");
    EXPECT_THAT(finding.message, HasSubstr("Host host1 is slow"));
    EXPECT_EQ(finding.wasted_ms, 30'000);
    EXPECT_EQ(Rules(dag).size(), 1);
  }
  const Dag one_task = OneScan(Tasks(3, {10}), {.containers = 3, .slowdown = {{1, 4}}});
  EXPECT_THAT(Top(one_task, "slow-host").message, HasSubstr("may be slow"));
  // The host's other task was as fast as any.
  EXPECT_THAT(Top(OneScan(With({60})), "skew").message, HasSubstr("does not explain"));
}

TEST(TimeRules, AHostThatIsALittleSlowShowsAcrossDags) {
  const auto audit = [](int runs) {
    std::vector<Dag> dags;
    for (int i = 1; i <= runs; ++i)
      dags.push_back(RunBuilder({.slowdown = {{2, 1.6}}}).Add("Map 1", Tasks(24, {10})).Build(i));
    return Audit("slow-host", dags).findings;
  };
  EXPECT_THAT(audit(2), IsEmpty());
  const std::vector<Finding> findings = audit(3);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].kind, "fleet");
  EXPECT_THAT(findings[0].message, HasSubstr("host2 was slow in 3 of 3 DAGs"));
}

TEST(TimeRules, AnUnsplittableFileExplainsSkewAndTooFewTasks) {
  for (const Tasks& tasks : {Tasks{{60, 500 * kMiB}}, With({60, 900 * kMiB}, {2, 20 * kMiB})}) {
    for (const Cluster& cluster : {kWarm, kCold}) {
      RunBuilder run(cluster);
      Vertex& scan = run.Add("Map 1", tasks).last();
      SetInput(scan, std::ssize(tasks), *scan.total_length, std::ssize(tasks));
      scan.preferred_split_size = At(50 * kMiB);
      EXPECT_THAT(Rules(run.Build()), ElementsAre("oversized-split"));
      EXPECT_THAT(FindingsOf(run.Build()).quiet,
                  Not(Contains(tasks.size() == 1 ? "under-parallel" : "skew")));
    }
  }
  // Many splits in one group are the grouper's doing.
  RunBuilder run(kWarm);
  Vertex& scan = run.Add("Map 1", {{60, 500 * kMiB}}).last();
  scan.groupings[0].length_per_group = At(500 * kMiB);
  EXPECT_THAT(Rules(run.Build()), ElementsAre("under-parallel"));
}

TEST(TimeRules, SmallFilesExplainSlowTasksAndSlowListing) {
  const auto scan_of = [](int64_t files, double seconds) {
    RunBuilder run(kWarm);
    SetInput(run.Add("Map 1", {{seconds, kMiB}}).last(), files, kMiB, 1);
    run.last().groupings[0].length_per_group = At(kMiB);
    return run.Build();
  };
  EXPECT_THAT(Rules(scan_of(400, 30)), ElementsAre("small-files"));
  EXPECT_EQ(Top(scan_of(400, 30), "small-files").wasted_ms, 29'900);
  EXPECT_THAT(Rules(scan_of(400, 3)), IsEmpty());
  // Opening so few cannot take so long.
  EXPECT_THAT(Rules(scan_of(120, 600)), ElementsAre("under-parallel"));
}

TEST(TimeRules, LargeBroadcastExplainsItsGc) {
  const auto join = [](int64_t rows) {
    const TaskSpec task{30,
                        100 * kMiB,
                        {{"INPUT_RECORDS_PROCESSED", rows + 1'000'000},
                         {"RECORDS_IN_Map_1", 1'000'000},
                         {"OUTPUT_RECORDS", 1'000'000},
                         {"SHUFFLE_BYTES", 30 * rows},
                         {"GC_TIME_MILLIS", rows / 300}}};
    return RunBuilder(kWarm)
        .Add("Map 2", {{1, kMiB, {{"OUTPUT_RECORDS", rows}, {"OUTPUT_BYTES", 30 * rows}}}})
        .Add("Map 1", Tasks(6, task), {"Map 2"})
        .Build();
  };
  EXPECT_THAT(Rules(join(3'000'000)), ElementsAre("large-broadcast"));
  EXPECT_NEAR(Top(join(3'000'000), "large-broadcast").wasted_ms.value_or(0), 22'500, 1);
  EXPECT_THAT(Rules(join(400'000)), IsEmpty());
}

TEST(TimeRules, NoReuseCountsOnlyTheLaunchesThatReuseWouldSpare) {
  const Finding finding = Top(OneScan(Tasks(24, {1}), {.launch = 2, .reuse = false}), "no-reuse");
  EXPECT_EQ(finding.wasted_ms, 3 * (2000 + 1000));
  // The AM ignores a SET of it.
  EXPECT_TRUE(finding.remedy.set.empty());
  EXPECT_THAT(Rules(OneScan(Tasks(24, {1}), {.launch = 9})), IsEmpty());
}

TEST(TimeRules, SpillAdvisesABufferOnlyIfTheHeapHoldsIt) {
  const auto sort = [](int64_t spills, int64_t writes, int64_t heap) {
    return OneScan(Tasks(6, {60,
                             100 * kMiB,
                             {{"OUTPUT_RECORDS", 1000},
                              {"OUTPUT_BYTES", 150 * kMiB},
                              {"SPILLED_RECORDS", writes * 1000},
                              {"ADDITIONAL_SPILL_COUNT", spills},
                              {"COMMITTED_HEAP_BYTES", heap}}}));
  };
  EXPECT_THAT(Top(sort(9, 4, 2 * kGiB), "spill").advice,
              HasSubstr("\nSET tez.runtime.io.sort.mb=256;"));
  EXPECT_THAT(Top(sort(9, 4, 400 * kMiB), "spill").advice, Not(HasSubstr("SET ")));
  EXPECT_THAT(Rules(sort(0, 1, 2 * kGiB)), IsEmpty());
}

TEST(TimeRules, ShuffleAndMergeTimesIncludeTheWaitForTheInput) {
  const auto reduce = [](int64_t last_event, int64_t shuffled, int64_t merged) {
    return Reduced(Tasks(6, {40,
                             100 * kMiB,
                             {{"LAST_EVENT_RECEIVED", last_event},
                              {"SHUFFLE_PHASE_TIME", shuffled},
                              {"MERGE_PHASE_TIME", merged},
                              {"ADDITIONAL_SPILLS_BYTES_WRITTEN", kMiB}}}));
  };
  EXPECT_THAT(Rules(reduce(30'000, 31'000, 32'000)), IsEmpty());
  EXPECT_EQ(Top(reduce(100, 30'100, 31'000), "slow-shuffle").wasted_ms, 30'000);
  EXPECT_THAT(Top(reduce(100, 30'100, 31'000), "slow-shuffle").advice,
              HasSubstr("sending less will not help"));
  const TaskSpec large{40, kGiB, {{"SHUFFLE_PHASE_TIME", 30'000}, {"SHUFFLE_BYTES", kGiB}}};
  EXPECT_THAT(Top(Reduced(Tasks(6, large)), "slow-shuffle").advice, HasSubstr("Send less"));
  EXPECT_EQ(Top(reduce(100, 1000, 21'000), "spill").kind, "merge");
}

TEST(TimeRules, Gc) {
  const auto collecting = [](int64_t ms) {
    return TaskSpec{50, 100 * kMiB, {{"GC_TIME_MILLIS", ms}}};
  };
  const Finding finding = Top(OneScan(Tasks(6, collecting(25'000))), "gc");
  EXPECT_EQ(finding.wasted_ms, 25'000);
  EXPECT_EQ(finding.wasted_mb_seconds, 6 * 25 * 4096);
  EXPECT_THAT(Rules(OneScan(Tasks(6, collecting(9'000)))), IsEmpty());
  EXPECT_THAT(Rules(OneScan(With(collecting(45'000)))), ElementsAre("gc"));
}

TEST(TimeRules, OversizedContainerWastesMemoryOnlyIfTasksWaited) {
  const auto scan = [](size_t tasks, int64_t heap) {
    return OneScan(Tasks(tasks, {20, 100 * kMiB, {{"COMMITTED_HEAP_BYTES", heap}}}));
  };
  const Finding finding = Top(scan(12, kGiB), "oversized-container");
  EXPECT_EQ(finding.wasted_mb_seconds, 12 * 20 * 2048);
  EXPECT_EQ(finding.wasted_ms, std::nullopt);
  EXPECT_THAT(Rules(scan(12, kGiB + 1)), IsEmpty());
  EXPECT_THAT(Rules(scan(6, kGiB)), IsEmpty());
}

TEST(TimeRules, WastefulScanTellsAFilterFromAnAggregation) {
  const auto scan = [](const std::string& narrowing) {
    return OneScan(Tasks(
        6, {40, kGiB, {{"RECORDS_IN_Map_1", 1'000'000}, {"OUTPUT_RECORDS", 9}, {narrowing, 9}}}));
  };
  EXPECT_EQ(Top(scan("RECORDS_OUT_OPERATOR_FIL_3"), "wasteful-scan").wasted_ms, 20'000);
  EXPECT_THAT(FindingsOf(scan("RECORDS_OUT_OPERATOR_GBY_3")).quiet, Contains("wasteful-scan"));
  EXPECT_THAT(FindingsOf(scan("OTHER")).unjudged,
              Contains(testing::Pair("wasteful-scan", "counters of operators")));
}

TEST(TimeRules, RetriesCountOnTheCriticalPathAlone) {
  const Finding finding =
      Top(OneScan(With({.seconds = 10, .failures = {"APPLICATION_ERROR", "APPLICATION_ERROR"}},
                       {10}, 4)),
          "retries");
  EXPECT_EQ(finding.wasted_ms, 20'000);
  EXPECT_THAT(finding.advice, HasSubstr("-containerId container_0003"));
  EXPECT_EQ(
      Top(OneScan(With({.seconds = 10, .failures = {"EXTERNAL_PREEMPTION"}}, {10}, 4)), "retries")
          .kind,
      "preempted");
  EXPECT_THAT(Rules(OneScan(With({.seconds = 10, .failures = {"APPLICATION_ERROR"}}, {25}, 5))),
              IsEmpty());
}

TEST(TimeRules, RetriesWhoseAttemptsAreNotLoggedAreNotRuledOut) {
  Dag dag = OneScan(Tasks(6, {10}));
  EXPECT_THAT(FindingsOf(dag).quiet, Contains("retries"));
  dag.vertices[0].task_list[0].retried = true;
  EXPECT_THAT(FindingsOf(dag).unjudged, Contains(testing::Key("retries")));
}

/// A scan whose tasks each have a first attempt on the host that `host_of` names, if it names one.
Dag Failing(int application, const std::function<std::string(int64_t task)>& host_of) {
  Dag dag = RunBuilder(kWarm).Add("Map 1", Tasks(12, {1})).Build(application);
  for (Task& task : dag.vertices[0].task_list) {
    if (!host_of(task.index).empty())
      task.attempts.insert(task.attempts.begin(), {.state = "FAILED", .host = host_of(task.index)});
  }
  return dag;
}

TEST(TimeRules, FailingHostNeedsTasksThatSucceedElsewhere) {
  EXPECT_THAT(
      Top(Failing(1, [](int64_t task) { return task < 3 ? "bad" : ""; }), "failing-host").message,
      HasSubstr("host bad: 3 of its 3 tasks"));
  EXPECT_THAT(
      Rules(Failing(1, [](int64_t task) { return "host" + std::to_string((task + 1) % 3); })),
      IsEmpty());
  std::vector<Dag> dags;
  for (int i = 1; i <= 5; ++i) {
    EXPECT_THAT(Audit("failing-host", dags).findings, IsEmpty());
    dags.push_back(Failing(i, [](int64_t task) { return task == 0 ? "bad" : ""; }));
  }
  EXPECT_THAT(Audit("failing-host", dags).findings.at(0).message, HasSubstr("in 5 DAGs"));
}

TEST(TimeRules, PoorLocalityMustCostTime) {
  const auto scan = [](double remote_seconds) {
    Tasks tasks(3, {10, 100 * kMiB, {{"DATA_LOCAL_TASKS", 1}}});
    tasks.resize(6, {remote_seconds, 100 * kMiB, {{"RACK_LOCAL_TASKS", 1}}});
    return OneScan(tasks);
  };
  EXPECT_EQ(Top(scan(20), "poor-locality").wasted_ms, 10'000);
  EXPECT_THAT(Rules(scan(11)), IsEmpty());
}

TEST(TimeRules, HungTask) {
  EXPECT_EQ(Top(OneScan(With({90, 100 * kMiB, {{"CPU_MILLISECONDS", 2100}}})), "hung-task").kind,
            "idle");
  const Dag timed_out =
      OneScan(With({.seconds = 30, .failures = {"TASK_HEARTBEAT_ERROR"}}, {30}, 4));
  EXPECT_THAT(Rules(timed_out), ElementsAre("hung-task"));

  Dag killed = OneScan(With({90}));
  Task& task = killed.vertices[0].task_list[3];
  killed.state = {"KILLED"};
  task.state = task.attempts[0].state = "KILLED";
  TraceDag(killed);
  EXPECT_EQ(Audit("hung-task", {killed}).findings.at(0).wasted_ms, 88'000);
}

TEST(TimeRules, QueueWaitExcusesLaterWavesAndTheDagsOwnTasks) {
  EXPECT_EQ(Top(OneScan(Tasks(6, {5}), {.first_wait = 20, .launch = 1}), "queue-wait").wasted_ms,
            20'000);
  EXPECT_THAT(Rules(OneScan(Tasks(6, {300}), {.first_wait = 20, .launch = 1})), IsEmpty());
  EXPECT_THAT(
      Rules(RunBuilder(kWarm).Add("Map 1", Tasks(30, {50})).Add("Map 2", Tasks(6, {1})).Build()),
      IsEmpty());

  RunBuilder run({.containers = 2});
  run.Add("Map 1", Tasks(8, {10})).last().available_slots = At(8);
  EXPECT_EQ(Top(run.Build(), "queue-wait").wasted_ms, 30'000);
}

Configuration SettingsOf(TextPairs settings, bool whole = true) {
  return {{{1, std::make_shared<const TextPairs>(std::move(settings)), At(0, 7).at}}, whole};
}

TEST(TimeRules, AWaitBesideIdleContainersIsNotTheQueues) {
  // The session had these containers all along.
  Dag dag = OneScan(Tasks(6, {5}), {.first_wait = 20});
  EXPECT_THAT(Rules(dag), ElementsAre("idle-containers"));
  EXPECT_EQ(Top(dag, "idle-containers").wasted_ms, 20'000);
  EXPECT_EQ(Top(dag, "idle-containers").kind, "unknown");

  dag.tez_version = "0.10.4";
  EXPECT_EQ(Top(dag, "idle-containers").kind, "idle-timeout");
  dag.session_settings =
      SettingsOf({{"tez.am.yarn.scheduler.class", "a.YarnTaskSchedulerService"}});
  EXPECT_EQ(Top(dag, "idle-containers").kind, "unknown");
  dag.session_settings =
      SettingsOf({{"tez.am.container.reuse.locality.delay-allocation-millis", "10000"}});
  EXPECT_EQ(Top(dag, "idle-containers").kind, "locality-delay");

  // A task that is not logged may have run in them.
  dag.vertices[0].tasks = At(7);
  EXPECT_THAT(Rules(dag), Not(Contains("idle-containers")));
}

TEST(TimeRules, SpillGoesByTheBufferThatIsLogged) {
  Dag dag = OneScan(Tasks(6, {60,
                              100 * kMiB,
                              {{"OUTPUT_RECORDS", 1000},
                               {"OUTPUT_BYTES", 150 * kMiB},
                               {"SPILLED_RECORDS", 4000},
                               {"ADDITIONAL_SPILL_COUNT", 9},
                               {"COMMITTED_HEAP_BYTES", 2 * kGiB}}}));
  dag.session_settings = SettingsOf({{"tez.runtime.io.sort.mb", "512"}});
  EXPECT_THAT(Top(dag, "spill").advice, HasSubstr("began with tez.runtime.io.sort.mb=512"));
  EXPECT_THAT(Top(dag, "spill").remedy.set, IsEmpty());
  dag.query_settings = SettingsOf({});
  EXPECT_THAT(Top(dag, "spill").advice, HasSubstr("is 512 already"));
  EXPECT_THAT(Top(dag, "spill").remedy.set, IsEmpty());
  dag.query_settings = SettingsOf({{"tez.runtime.io.sort.mb", "16"}});
  EXPECT_THAT(Top(dag, "spill").advice,
              testing::AllOf(HasSubstr("had 16 MB"), HasSubstr("sort.mb=256;")));
}

TEST(TimeRules, ACitedTaskTimeIsTheOneOnItsLine) {
  constexpr int64_t kFirstLine = 1'000'000;
  std::set<std::string> rules;
  for (Dag dag : {Reduced(Tasks(6, {10}), {.slowdown = {{1, 4}}}), Reduced(With({62, 3 * kGiB})),
                  Reduced(With({90, 100 * kMiB, {{"CPU_MILLISECONDS", 2100}}})),
                  Reduced(Tasks(6, {50, kMiB, {{"GC_TIME_MILLIS", 25'000}}})), Reduced({{60}})}) {
    // Each reducer waited 1 ms for its input, and its line's number gives away its time.
    for (Task& task : dag.vertices.back().task_list) {
      Attempt& attempt = task.attempts.back();
      attempt.started_at = task.started_at = task.started_at.value_or(0) - 1;
      attempt.at = At(0, kFirstLine + attempt.duration_ms().value_or(0)).at;
    }
    for (const Finding& finding : FindingsOf(dag).findings) {
      for (const Evidence& evidence : finding.evidence) {
        if (evidence.unit != Evidence::kMilliseconds || !evidence.at.source) continue;
        EXPECT_EQ(evidence.at.line, kFirstLine + evidence.value) << evidence.name;
        rules.insert(finding.rule);
      }
    }
  }
  EXPECT_THAT(rules, testing::IsSupersetOf({"slow-host", "skew", "hung-task", "gc"}));
}

TEST(TimeRules, SlowStartNamesTheLongestStep) {
  Dag dag = OneScan(Tasks(6, {4}));
  EXPECT_THAT(FindingsOf(dag).unjudged, Contains(testing::Key("slow-start")));
  dag.query_phases = {{"compile", {}, 1000}, {"session", {}, 6000}};
  EXPECT_THAT(FindingsOf(dag).quiet, Contains("slow-start"));
  dag.query_phases.push_back({"locks", {}, 40'000});
  EXPECT_EQ(Top(dag, "slow-start").kind, "locks");
  dag.stands_for_query = false;
  EXPECT_THAT(Rules(dag), IsEmpty());
}

TEST(TimeRules, PrewarmingIsPartOfTheSessionsStartAndCountsOnce) {
  Dag dag = OneScan(Tasks(6, {4}));
  dag.query_phases = {{"session", 0, 9000}, {"submit", 9000, 100}};
  EXPECT_THAT(Rules(dag), IsEmpty());
  dag.query_phases.push_back({"submit", 19'100, 100});
  EXPECT_EQ(Top(dag, "slow-start").wasted_ms, 19'200);

  Dag prewarm = dag;
  prewarm.vertices[0].name = "prewarm";
  prewarm.stands_for_query = false;
  const Finding twice = Top(prewarm, "slow-start");
  EXPECT_EQ(twice.fingerprint, Top(dag, "slow-start").fingerprint);
  EXPECT_EQ(twice.kind, kExplained);
  EXPECT_EQ(twice.wasted_ms, std::nullopt);
}

TEST(TimeRules, AWaitForTheAmIsTheQueuesAndAPooledSessionsStartIsNobodys) {
  Dag dag = OneScan(Tasks(6, {4}));
  dag.submitted_at = kEpoch;
  dag.am_launched_at = At(kEpoch - 8000);
  dag.application_submitted_at = At(kEpoch - 12'000);
  EXPECT_EQ(Top(dag, "slow-start").wasted_ms, 12'000);
  dag.application_submitted_at = At(kEpoch - 85'000);
  EXPECT_THAT(Rules(dag), ElementsAre("queue-wait"));
  dag.submitted_at = kEpoch + 600'000;
  EXPECT_THAT(Rules(dag), IsEmpty());
}

}  // namespace
}  // namespace tezlens::test::time_rules_test

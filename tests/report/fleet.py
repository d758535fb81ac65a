"""Made-up logs of any number of queries, each in a session of its own."""

import heapq
import random
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

CLUSTER = 1700000000000


@dataclass
class Names:
    """The outside text in the logs."""

    sql: str = "select count(*) from orders"
    table: str = "orders"
    alias: str = "o"
    host: str = "namenode"
    user: str = "etl"
    queue: str = "batch"
    vertex: str = "Map 1"
    error: str = "disk trouble"


def dag_id(number):
    return f"dag_{CLUSTER}_{number:04}_1"


def stamp(ms):
    return f"{datetime.fromtimestamp(ms // 1000, timezone.utc):%Y-%m-%d %H:%M:%S},{ms % 1000:03}"


class Run:
    """A scan that makes two tasks a slot. The first straggles; every seventh run fails."""

    def __init__(self, number, names, slowest_ms=200_000):
        self.slowest_ms = slowest_ms
        self.names = names
        self.number = number
        self.random = random.Random(number)
        self.app = f"{CLUSTER}_{number:04}"
        self.start = CLUSTER + number * 3_000_000
        self.waves = 2
        self.slots = 5 + number % 4
        self.query_id = f"{names.user}_20231114000000_{number:08x}-0000-4000-8000-000000000000"
        self.state = "FAILED" if number % 7 == 0 else "SUCCEEDED"

    def hive_log(self):
        names = self.names
        head = f"{stamp(self.start).replace(' ', 'T')}  INFO [session-{self.number} main]"
        path = f"hdfs://{names.host}:8020/warehouse/{names.table}"
        yield f"{head} ql.Driver: Compiling command(queryId={self.query_id}): {names.sql}"
        yield f"{head} optimizer.GenMapRedUtils: Adding {path} of table{names.alias}"
        yield f"{head} ql.Driver: Executing command(queryId={self.query_id}): {names.sql}"

    def line(self, at, logger, text, thread="Dispatcher thread {Central}"):
        return f"{stamp(at)} [INFO] [{thread}] |{logger}|: {text}"

    def event(self, at, kind, fields):
        text = f"[HISTORY][DAG:{dag_id(self.number)}][Event:{kind}]: {fields}"
        return self.line(at, "HistoryEventHandler.criticalEvents", text)

    def am_log(self):
        at, names, dag = self.start, self.names, dag_id(self.number)
        tasks = self.waves * self.slots
        vertex = f"vertexName={names.vertex}, vertexId=vertex_{self.app}_1_00"
        yield self.line(at, "app.DAGAppMaster",
                        f"Created DAGAppMaster for application appattempt_{self.app}_000001")
        yield self.line(at, "rm.YarnTaskSchedulerService",
                        f"App total resource memory: {self.slots * 1024} cpu: 1 taskAllocations: 0")
        yield self.line(at, "app.DAGAppMaster",
                        f"Running DAG: {names.sql[:20]}...(Stage-1), callerContext={{ context=HIVE,"
                        f" callerType=HIVE_QUERY_ID, callerId={self.query_id} }}")
        yield self.event(at, "DAG_SUBMITTED",
                         f"dagID={dag}, submitTime={at}, queueName={names.queue}")
        yield self.event(at, "DAG_STARTED", f"dagID={dag}, startTime={at}")
        yield self.line(at, "impl.VertexImpl",
                        f"Root Inputs exist for Vertex: {names.vertex} :"
                        f" {{{names.alias}={{InputName={names.alias}}}}}")
        yield from self.grouping(tasks)
        yield self.event(at, "VERTEX_INITIALIZED",
                         f"{vertex}, initRequestedTime={at}, initedTime={at}, numTasks={tasks}")
        end = yield from self.tasks(tasks)
        error = f"java.io.IOException: {names.error}" if self.state == "FAILED" else ""
        outcome = (f"finishTime={end}, timeTaken={end - at}, status={self.state},"
                   f" diagnostics={error}, counters=Counters: 0")
        yield self.event(end, "VERTEX_FINISHED",
                         f"{vertex}, initRequestedTime={at}, initedTime={at},"
                         f" startRequestedTime={at}, startedTime={at}, {outcome}")
        yield self.event(end, "DAG_FINISHED", f"dagId={dag}, startTime={at}, {outcome}")

    def grouping(self, tasks):
        splits, length = 4 * tasks, 200_000_000
        thread = f"InputInitializer {{{self.names.vertex}}} #0"
        for logger, text in [
            ("tez.HiveSplitGenerator",
             f"Number of input splits: {splits}. {self.slots} available slots,"
             f" {self.waves}.0 waves."
             " Input format is: org.apache.hadoop.hive.ql.io.HiveInputFormat"),
            ("tez.SplitGrouper", f"Estimated number of tasks: {tasks} for bucket 1"),
            ("grouper.TezSplitGrouper", "Grouping splits in Tez"),
            ("grouper.TezSplitGrouper",
             f"Desired numSplits: {tasks} lengthPerGroup: {length} numLocations: 1"
             f" numSplitsPerLocation: {splits} numSplitsInGroup: 4 totalLength: {tasks * length}"
             f" numOriginalSplits: {splits} . Grouping by length: true count: false"),
            ("grouper.TezSplitGrouper",
             f"Number of splits desired: {tasks} created: {tasks} splitsProcessed: {splits}"),
            ("tez.HiveSplitGenerator", f"Number of split groups: {tasks}"),
        ]:
            yield self.line(self.start, logger, text, thread)

    def tasks(self, count):
        free = [self.start + 1000] * self.slots
        for index in range(count):
            start = heapq.heappop(free)
            end = start + (self.slowest_ms if index == 0 else self.random.randint(18_000, 22_000))
            heapq.heappush(free, end)
            yield self.event(end, "TASK_FINISHED",
                             f"vertexName={self.names.vertex},"
                             f" taskId=task_{self.app}_1_00_{index:06}, startTime={start},"
                             f" finishTime={end}, timeTaken={end - start}, status=SUCCEEDED")
        return max(free)


class WideRun(Run):
    """Its tasks have attempts, on ten hosts. Task 1 fails once, and task 2 is killed once."""

    def __init__(self, number, names, slots, waves):
        super().__init__(number, names)
        self.slots, self.waves = slots, waves

    def attempt(self, index, number, slot, start, end, state):
        fields = (f"vertexName={self.names.vertex},"
                  f" taskAttemptId=attempt_{self.app}_1_00_{index:06}_{number}")
        yield self.event(start, "TASK_ATTEMPT_STARTED",
                         f"{fields}, startTime={start},"
                         f" containerId=container_{self.app}_01_{slot + 2:06},"
                         f" nodeId=node{slot % 10}:8041")
        error = f"java.io.IOException: {self.names.error}" if state == "FAILED" else ""
        yield self.event(end, "TASK_ATTEMPT_FINISHED",
                         f"{fields}, creationTime={self.start}, allocationTime={start - 500},"
                         f" startTime={start}, finishTime={end}, status={state},"
                         f" diagnostics={error}, counters=Counters: 1, G, ROWS={index}")

    def tasks(self, count):
        free = [(self.start + 1000, slot) for slot in range(self.slots)]
        for index in range(count):
            states = {1: ["FAILED"], 2: ["KILLED"]}.get(index, []) + ["SUCCEEDED"]
            first, slot = heapq.heappop(free)
            end = first
            for number, state in enumerate(states):
                start, end = end + 500, end + self.random.randint(8_000, 22_000)
                yield from self.attempt(index, number, slot, start, end, state)
            heapq.heappush(free, (end, slot))
            yield self.event(end, "TASK_FINISHED",
                             f"vertexName={self.names.vertex},"
                             f" taskId=task_{self.app}_1_00_{index:06}, startTime={first + 500},"
                             f" finishTime={end}, status=SUCCEEDED, successfulAttemptID="
                             f"attempt_{self.app}_1_00_{index:06}_{len(states) - 1}")
        return max(free)[0]


def write_runs(folder, runs):
    """Writes hive.log and am.log, and returns the folder."""
    folder = Path(folder)
    folder.mkdir()
    with open(folder / "hive.log", "w") as hive, open(folder / "am.log", "w") as am:
        for run in runs:
            hive.writelines(line + "\n" for line in run.hive_log())
            am.writelines(line + "\n" for line in run.am_log())
    return folder


def write_fleet(folder, count, names=Names()):
    return write_runs(folder, (Run(number, names) for number in range(1, count + 1)))

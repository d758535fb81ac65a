"""The badly set queries that `whatif`'s time and `tune` are scored on, each with its grid."""
from collections.abc import Mapping
from dataclasses import dataclass

from . import configuration
from .scenario import Table

Settings = Mapping[str, object]

REDUCERS = "mapred.reduce.tasks"
MIN_SIZE = "tez.grouping.min-size"
MAX_SIZE = "tez.grouping.max-size"
SPLIT_COUNT = "tez.grouping.split-count"
WAVES = "tez.grouping.split-waves"
REUSE = "tez.am.container.reuse.enabled"
MAP_JOINS = "hive.auto.convert.join"
MIB = 1 << 20

TABLES = {
    "sales": Table(rows=240_000, files=4),
    "visits": Table(rows=120_000, files=24, gzip=True),
    "returns": Table(rows=60_000, files=6),
    "customers": Table(rows=10_007),
}


def containers(megabytes: int) -> Settings:
    return {"hive.tez.container.size": megabytes,
            "hive.tez.java.opts": f"-Xmx{megabytes * 4 // 5}m"}


# Set before every query. Six containers fit, two on each worker.
USUAL: Settings = {
    **containers(768),
    "tez.am.resource.memory.mb": 512,
    "tez.container.max.java.heap.fraction": 0.5,
    "hive.query.timeout.seconds": 90,
    MIN_SIZE: configuration.TEZ[MIN_SIZE],
    MAX_SIZE: configuration.TEZ[MAX_SIZE],
    SPLIT_COUNT: 0,
    WAVES: 1.7,
    "mapreduce.input.fileinputformat.split.minsize": 1,
    REDUCERS: -1,
    REUSE: True,
    MAP_JOINS: True,
    "hive.exec.reducers.max": 1009,
    "tez.runtime.io.sort.mb": 32,
}


@dataclass(frozen=True)
class Query:
    name: str
    stack: str
    sql: str  # It runs one DAG.
    bad: Settings
    grid: list[Settings]  # Each is set on top of `bad`.
    cold: bool = False  # Each run is the first of its session. Otherwise six containers are up.
    held_out: bool = False  # It was written after the model was last changed.


def each(key: str, *values: object) -> list[Settings]:
    return [{key: value} for value in values]


QUERIES = [
    Query("one reducer", "hive3",
          "select max(work(n, 75)), count(*) from (select id, count(*) n from sales group by id) t",
          {}, each(REDUCERS, 3, 6, 8, 18)),
    Query("large groups", "hive3",
          "select day, sum(work(amount, 80)) from sales group by day",
          {MIN_SIZE: 16 * MIB}, each(MIN_SIZE, 4 * MIB, 2 * MIB, MIB, MIB // 4)),
    Query("no reuse", "hive3",
          "select item % 5, sum(work(amount, 20)) from visits group by item % 5",
          {**containers(2048), REUSE: False, SPLIT_COUNT: 12},
          [{SPLIT_COUNT: 2}, {REUSE: True}, {REUSE: True, SPLIT_COUNT: 0}], cold=True),
    Query("shuffle join", "hive4",
          "select sum(work(s.amount + r.amount, 500)) from sales s join returns r on s.id = r.id",
          {MAP_JOINS: False, REDUCERS: 2}, each(REDUCERS, 4, 6, 7, 12)),
    Query("forced split count", "hive4",
          "select c.day, sum(work(s.amount, 140)) from sales s join customers c "
          "on s.customer = c.id group by c.day",
          {SPLIT_COUNT: 2}, each(SPLIT_COUNT, 4, 6, 12, 0)),
    Query("large containers", "hive4",
          "select max(note), sum(work(amount, 250)) from sales",
          containers(2048), [containers(1024), containers(768)], cold=True),

    Query("window", "hive3",
          "select sum(work(r, 120)) from (select row_number() over "
          "(partition by customer order by id) r from visits) t",
          {"hive.exec.reducers.max": 1}, each(REDUCERS, 2, 5, 6, 12), held_out=True),
    Query("few waves", "hive3",
          "select count(distinct day), min(work(id, 150)) from visits",
          {WAVES: 0.2}, each(WAVES, 0.5, 1, 1.7, 3), held_out=True),
    Query("many reducers", "hive3",
          "select count(*), sum(n) from "
          "(select customer, max(amount) n from returns group by customer) t",
          {REDUCERS: 300}, each(REDUCERS, 1, 6, 40, 120), held_out=True),
    Query("warm key", "hive3",
          "select min(work(v.amount + c.amount, 180)) from visits v join customers c "
          "on if(v.id % 8 = 0, 5, v.customer) = c.id",
          {MAP_JOINS: False, REDUCERS: 2}, each(REDUCERS, 4, 6, 12, 24), held_out=True),
    Query("two shuffles", "hive4",
          "select sum(work(m, 1500)) from (select id % 4000 k, max(work(n, 80)) m from "
          "(select id, sum(amount) n from visits group by id) a group by id % 4000) b "
          "where work(m, 1500) < 0 or k < 40",
          {}, each(REDUCERS, 2, 4, 6, 12), held_out=True),
    # Tez 0.10 gives no idle container to a group that has no host, and waits for one to time out.
    Query("union", "hive4",
          "select count(v), max(v) from (select work(amount, 110) v from sales "
          "union all select work(item, 60) from returns) t",
          {MIN_SIZE: 24 * MIB}, each(MIN_SIZE, 5 * MIB, 2 * MIB, MIB // 2),
          cold=True, held_out=True),
    Query("scan and reducer", "hive4",
          "select avg(work(n, 900)) from (select customer, sum(work(amount, 90)) n from visits "
          "group by customer) t",
          {SPLIT_COUNT: 1},
          [{REDUCERS: 6}, {SPLIT_COUNT: 3, REDUCERS: 3}, {SPLIT_COUNT: 12, REDUCERS: 6}],
          cold=True, held_out=True),
]

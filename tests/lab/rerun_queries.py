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
MAP_JOIN_SIZE = "hive.auto.convert.join.noconditionaltask.size"
REDUCER_BYTES = "hive.exec.reducers.bytes.per.reducer"
SORT_MB = "tez.runtime.io.sort.mb"
MIB = 1 << 20

TABLES = {
    "sales": Table(rows=240_000, files=4),
    "visits": Table(rows=120_000, files=24, gzip=True),
    "returns": Table(rows=60_000, files=6),
    "customers": Table(rows=10_007),
    "events": Table(rows=400_000, files=9),
    "clicks": Table(rows=150_000, files=50, gzip=True),
    "items": Table(rows=3000),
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
    MAP_JOIN_SIZE: 10_000_000,
    REDUCER_BYTES: 256_000_000,
    SORT_MB: 32,
    "tez.runtime.io.sort.factor": 100,
    "tez.runtime.compress": False,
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
          {"hive.exec.reducers.max": 1}, each(REDUCERS, 2, 5, 6, 12)),
    Query("few waves", "hive3",
          "select count(distinct day), min(work(id, 150)) from visits",
          {WAVES: 0.2}, each(WAVES, 0.5, 1, 1.7, 3)),
    Query("many reducers", "hive3",
          "select count(*), sum(n) from "
          "(select customer, max(amount) n from returns group by customer) t",
          {REDUCERS: 300}, each(REDUCERS, 1, 6, 40, 120)),
    Query("warm key", "hive3",
          "select min(work(v.amount + c.amount, 180)) from visits v join customers c "
          "on if(v.id % 8 = 0, 5, v.customer) = c.id",
          {MAP_JOINS: False, REDUCERS: 2}, each(REDUCERS, 4, 6, 12, 24)),
    Query("two shuffles", "hive4",
          "select sum(work(m, 1500)) from (select id % 4000 k, max(work(n, 80)) m from "
          "(select id, sum(amount) n from visits group by id) a group by id % 4000) b "
          "where work(m, 1500) < 0 or k < 40",
          {}, each(REDUCERS, 2, 4, 6, 12)),
    # Tez 0.10 gives no idle container to a group that has no host, and waits for one to time out.
    Query("union", "hive4",
          "select count(v), max(v) from (select work(amount, 110) v from sales "
          "union all select work(item, 60) from returns) t",
          {MIN_SIZE: 24 * MIB}, each(MIN_SIZE, 5 * MIB, 2 * MIB, MIB // 2),
          cold=True),
    Query("scan and reducer", "hive4",
          "select avg(work(n, 900)) from (select customer, sum(work(amount, 90)) n from visits "
          "group by customer) t",
          {SPLIT_COUNT: 1},
          [{REDUCERS: 6}, {SPLIT_COUNT: 3, REDUCERS: 3}, {SPLIT_COUNT: 12, REDUCERS: 6}],
          cold=True),

    Query("distinct rows", "hive3",
          "select count(*), max(work(amount, 190)) from "
          "(select distinct id, amount from clicks) t",
          {}, each(REDUCERS, 2, 5, 6, 10)),
    Query("ranks by item", "hive3",
          "select max(work(r, 450)) from (select rank() over "
          "(partition by item order by amount) r from returns) t",
          {REDUCERS: 2}, each(REDUCERS, 3, 6, 12, 20)),
    Query("few gzip groups", "hive3",
          "select item, max(work(amount, 240)) from clicks group by item",
          {MIN_SIZE: 8 * MIB}, each(MIN_SIZE, MIB, MIB // 2, MIB // 4, MIB // 16)),
    Query("reducers for nothing", "hive3",
          "select count(*), max(t) from (select customer, sum(work(amount, 160)) t from visits "
          "group by customer) s",
          {REDUCERS: 250}, each(REDUCERS, 3, 12, 50, 110)),
    Query("hot key in a join", "hive3",
          "select sum(work(e.amount + i.amount, 75)) from events e join items i "
          "on if(e.id % 2 = 0, 11, e.id % 3000) = i.id",
          {MAP_JOINS: False, REDUCERS: 4},
          [{REDUCERS: 6}, {REDUCERS: 16}, {MAP_JOINS: True}]),
    Query("a JVM for each task", "hive3",
          "select day, min(work(id, 60)) from clicks group by day",
          {REUSE: False, SPLIT_COUNT: 16, **containers(1024)},
          [{REUSE: True}, {SPLIT_COUNT: 3}, {REUSE: True, SPLIT_COUNT: 3}],
          cold=True),
    Query("low threshold", "hive4",
          "select count(*), max(work(v.amount - c.amount, 260)) from visits v join customers c "
          "on v.customer = c.id",
          {MAP_JOIN_SIZE: 1000},
          [{REDUCERS: 3}, {REDUCERS: 6}, {REDUCERS: 12}, {MAP_JOIN_SIZE: 64 * MIB}]),
    Query("small sort buffer", "hive4",
          "select count(*) from (select distinct concat(sha2(note, 512), sha2(day, 384), id) "
          "from events) t",
          {SORT_MB: 1, "tez.runtime.io.sort.factor": 2, "tez.runtime.compress": True, WAVES: 1},
          each(SORT_MB, 16, 32, 128)),
    Query("large reducers", "hive4",
          "select sum(work(n, 65)) from (select id, max(amount) n from events group by id) t",
          {REDUCER_BYTES: 4_000_000_000},
          [*each(REDUCER_BYTES, 8_000_000, 2_000_000), *each(REDUCERS, 6, 9)]),

    Query("pairs", "hive3",
          "select sum(work(n, 280)) from "
          "(select item, customer, count(*) n from visits group by item, customer) t",
          {}, each(REDUCERS, 2, 4, 6, 15)),
    Query("one split asked for", "hive3",
          "select day, count(distinct work(item, 85)) from events group by day",
          {SPLIT_COUNT: 1}, each(SPLIT_COUNT, 3, 6, 24, 0)),
    Query("running totals", "hive3",
          "select min(work(t, 200)) from (select sum(amount) over "
          "(partition by amount order by id) t from clicks) s",
          {REDUCERS: 2}, each(REDUCERS, 4, 6, 9, 18)),
    Query("join for 200 reducers", "hive3",
          "select count(*), min(work(s.amount + v.amount, 220)) from sales s join visits v "
          "on s.id = v.id",
          {MAP_JOINS: False, REDUCERS: 200}, each(REDUCERS, 2, 6, 24, 90)),
    Query("sort in 2 MB", "hive3",
          "select count(*) from (select distinct concat(sha2(note, 512), sha2(concat(id), 256)) "
          "from sales) t",
          {SORT_MB: 2, "tez.runtime.io.sort.factor": 3, "tez.runtime.compress": True, WAVES: 1},
          each(SORT_MB, 6, 40, 100)),
    Query("cold scan", "hive3",
          "select item % 7, max(work(amount, 260)) from sales group by item % 7",
          {MIN_SIZE: 12 * MIB}, each(MIN_SIZE, 4 * MIB, 2 * MIB, MIB), cold=True),
    Query("three tables", "hive4",
          "select max(work(c.amount + r.amount + i.amount, 500)) from returns r "
          "join clicks c on r.id = c.id join items i on c.item = i.id",
          {MAP_JOIN_SIZE: 2 * MIB, REDUCERS: 1}, each(REDUCERS, 3, 5, 6, 12)),
    Query("skewed lookup", "hive4",
          "select count(*), sum(work(s.amount * c.item, 110)) from sales s join customers c "
          "on if(s.item < 40, 3, s.customer) = c.id",
          {MAP_JOIN_SIZE: 10_000, REDUCERS: 3},
          [{REDUCERS: 6}, {REDUCERS: 14}, {MAP_JOIN_SIZE: 32 * MIB}]),
    Query("gzip in few waves", "hive4",
          "select day, avg(work(amount, 200)) from clicks group by day",
          {WAVES: 0.45}, each(WAVES, 0.9, 1.7, 2.6, 4)),
    Query("two groupings", "hive4",
          "select max(work(m, 650)) from (select customer, max(work(n, 90)) m from "
          "(select id, customer, count(*) n from sales group by id, customer) a "
          "group by customer) b",
          {"hive.exec.reducers.max": 1}, each(REDUCERS, 2, 3, 6, 10)),
    Query("cold reducers", "hive4",
          "select min(work(t, 600)) from (select id, sum(item) t from returns group by id) s",
          {}, each(REDUCERS, 2, 4, 6), cold=True),
    Query("few large JVMs", "hive4",
          "select count(*), sum(work(customer, 480)) from clicks where amount >= 0",
          containers(1792), [containers(1024), containers(768)], cold=True),

    Query("totals by customer", "hive3",
          "select max(work(t, 2600)) from "
          "(select customer, sum(amount) t from events group by customer) s",
          {}, each(REDUCERS, 2, 3, 6, 11), held_out=True),
    Query("lags", "hive3",
          "select sum(work(d, 420)) from (select amount - lag(amount, 1, 0) over "
          "(partition by customer order by id) d from returns) t",
          {REDUCERS: 1}, each(REDUCERS, 3, 6, 8, 24), held_out=True),
    Query("240 reducers", "hive3",
          "select count(*), max(work(n, 60)) from "
          "(select id, min(item) n from sales group by id) t",
          {REDUCERS: 240}, each(REDUCERS, 4, 6, 30, 100), held_out=True),
    Query("coarse events", "hive3",
          "select item, min(work(amount, 95)) from events group by item",
          {MIN_SIZE: 10 * MIB}, each(MIN_SIZE, 5 * MIB, 3 * MIB, MIB, MIB // 4), held_out=True),
    Query("map joins off", "hive3",
          "select count(*), sum(work(v.amount + i.amount, 290)) from visits v join items i "
          "on v.item = i.id",
          {MAP_JOINS: False, REDUCERS: 2}, [*each(REDUCERS, 4, 6, 12), {MAP_JOINS: True}],
          held_out=True),
    Query("sort in 1 MB", "hive3",
          "select count(*) from "
          "(select distinct concat(sha2(note, 384), sha2(day, 512), customer) from events) t",
          {SORT_MB: 1, "tez.runtime.io.sort.factor": 2, "tez.runtime.compress": True, WAVES: 1},
          each(SORT_MB, 8, 64, 128), held_out=True),
    Query("fresh JVMs", "hive3",
          "select count(*), max(work(customer, 40)) from visits",
          {REUSE: False, SPLIT_COUNT: 14, **containers(1024)},
          [{REUSE: True}, {SPLIT_COUNT: 3}, {REUSE: True, SPLIT_COUNT: 3}],
          cold=True, held_out=True),
    Query("two splits", "hive4",
          "select day, max(work(item, 130)) from sales group by day",
          {SPLIT_COUNT: 2}, each(SPLIT_COUNT, 4, 6, 12, 0), held_out=True),
    Query("two large sides", "hive4",
          "select count(*), min(work(v.amount + c.item, 240)) from visits v join clicks c "
          "on v.id = c.id",
          {MAP_JOINS: False, REDUCERS: 1}, each(REDUCERS, 2, 5, 6, 12), held_out=True),
    Query("a quarter on one key", "hive4",
          "select sum(work(r.amount + c.amount, 480)) from returns r join customers c "
          "on if(r.id % 4 = 0, 7, r.customer) = c.id",
          {MAP_JOIN_SIZE: 5000, REDUCERS: 2},
          [*each(REDUCERS, 6, 12), {MAP_JOIN_SIZE: 32 * MIB}], held_out=True),
    Query("sums of maxima", "hive4",
          "select count(*), max(work(s, 350)) from (select id % 30000 k, sum(work(n, 100)) s from "
          "(select id, max(amount) n from clicks group by id) a group by id % 30000) b",
          {REDUCER_BYTES: 2_000_000_000}, each(REDUCERS, 2, 4, 6, 12), held_out=True),
    Query("grouped union", "hive4",
          "select max(work(n, 150)) from (select id, count(*) n from "
          "(select id from returns union all select id from clicks) u group by id) t",
          {}, each(REDUCERS, 3, 6, 9), held_out=True),
    Query("a JVM for each host", "hive4",
          "select count(*), min(work(amount, 480)) from visits",
          containers(2048), [containers(1024), containers(768)], cold=True, held_out=True),

    Query("counts by amount", "hive3",
          "select sum(work(n, 22000)) from "
          "(select amount, count(*) n from sales group by amount) t",
          {}, each(REDUCERS, 3, 6, 14), held_out=True),
    Query("clicks in one wave", "hive3",
          "select customer % 9, max(work(item, 210)) from clicks group by customer % 9",
          {WAVES: 0.25}, each(WAVES, 0.8, 1.7, 3.5), held_out=True),
    Query("join in 160 reducers", "hive3",
          "select count(*), max(work(e.item + r.item, 150)) from events e join returns r "
          "on e.id = r.id",
          {MAP_JOINS: False, REDUCERS: 160}, each(REDUCERS, 3, 6, 48), held_out=True),
    Query("threshold of 2 KB", "hive3",
          "select min(work(k.amount + c.amount, 190)) from clicks k join customers c "
          "on k.customer = c.id",
          {MAP_JOIN_SIZE: 2000},
          [*each(REDUCERS, 4, 6), {MAP_JOIN_SIZE: 48 * MIB}], held_out=True),
    Query("a JVM for each file", "hive3",
          "select day, sum(work(item, 150)) from returns group by day",
          {REUSE: False, **containers(2048)},
          [{REUSE: True}, {REUSE: True, SPLIT_COUNT: 2}, {REUSE: True, **containers(1024)}],
          cold=True, held_out=True),
    Query("dense ranks", "hive4",
          "select max(work(r, 170)) from (select dense_rank() over "
          "(partition by customer order by amount) r from clicks) t",
          {REDUCERS: 1}, each(REDUCERS, 3, 6, 10), held_out=True),
    Query("visits in half a wave", "hive4",
          "select item, min(work(amount, 330)) from visits group by item",
          {WAVES: 0.45}, each(WAVES, 1, 1.7, 4), held_out=True),
    Query("distinct pairs", "hive4",
          "select count(*), sum(work(item, 110)) from (select distinct id, item from sales) t",
          {"hive.exec.reducers.max": 1}, each(REDUCERS, 2, 6, 18), held_out=True),
    Query("a third on one item", "hive4",
          "select max(work(v.amount + i.amount, 270)) from visits v join items i "
          "on if(v.id % 3 = 0, 9, v.id % 3000) = i.id",
          {MAP_JOINS: False, REDUCERS: 3},
          [*each(REDUCERS, 6, 12), {MAP_JOINS: True}], held_out=True),
    Query("180 reducers", "hive4",
          "select count(*), max(m) from "
          "(select customer, min(work(amount, 90)) m from clicks group by customer) t",
          {REDUCERS: 180}, each(REDUCERS, 2, 6, 60), held_out=True),
]

"""Shows peak memory on extreme inputs, and the time of a second ingest against the first.

usage: ./dev bench-limits [--mib N] [line] [zeros] [files] [attempts] [tune] [again] [follow]
Needs about 1.5 GiB in $TMPDIR. Exits 1 if a figure is over its limit.
"""
import argparse
import gzip
import pathlib
import re
import subprocess
import sys
import tempfile
import time

from harness import RUNS, SAMPLES, am_log, command, query, renumbered

MIB = 1 << 20
PEAK_LIMIT_MIB = 256
# Most of an AM's log is lines like this one, which the samples leave out.
FILLER = (b"2024-01-01 10:00:00,000 [INFO] [Dispatcher thread {Central}] |rm.YarnTaskScheduler|: "
          b"Assigning container to task, host=worker1, locality=NodeLocal, reuse=true\n")


def measured(folder, *arguments):
    """A command's result, seconds and peak MiB."""
    began = time.perf_counter()
    result = subprocess.run(["/usr/bin/time", "-qf", "%M", "-o", folder / "peak",
                             *command(*arguments)], capture_output=True, text=True)
    return result, time.perf_counter() - began, int((folder / "peak").read_text()) / 1024


def ingest(folder, source, status, dags):
    """Seconds and peak MiB of an ingest, which must end with `status` and hold `dags`."""
    result, *figures = measured(folder, "ingest", "--db", folder / "runs.db", source)
    found = query(folder / "runs.db", "SELECT count(*) FROM dags")[0][0]
    if (result.returncode, found) != (status, dags):
        sys.exit(f"exit code {result.returncode} and {found} DAGs: {result.stderr}")
    return figures


def row(name, seconds, peak, note=""):
    print(f"| {name} | {seconds:.2f} s | {peak:.0f} MiB | {note} |", flush=True)
    return peak < PEAK_LIMIT_MIB


def line(folder, _):
    with open(folder / "log", "wb") as log:
        log.writelines([b"x" * MIB] * 1024 + [b"\n", am_log("join")])
    return row("A line of 1 GiB, then a log", *ingest(folder, folder / "log", 0, 1))


def zeros(folder, _):
    packed = gzip.compress(bytes(64 * MIB)) * 160
    (folder / "bare.gz").write_bytes(packed)
    bare = row("10 GiB of gzipped zeros", *ingest(folder, folder / "bare.gz", 4, 0), "refused")
    (folder / "log.gz").write_bytes(gzip.compress(am_log("join")) + packed)
    return row("The same after a log", *ingest(folder, folder / "log.gz", 0, 1)) and bare


def files(folder, _):
    text = (SAMPLES / "events.log").read_bytes()
    (folder / "logs").mkdir()
    for number in range(100_000):
        (folder / "logs" / f"{number}.log").write_bytes(renumbered(text, number))
    return row("100,000 files of one DAG each", *ingest(folder, folder / "logs", 0, 100_000))


def attempts(folder, _):
    """The first task of a sample, with its counters, stands for each of a vertex's tasks."""
    sample = next((SAMPLES / "hive4/bucket-map-join/yarn-logs").iterdir())
    lines = gzip.decompress(sample.read_bytes()).splitlines(keepends=True)
    task = re.search(rb"task(_\d+_\d+_\d+_\d+_)000000", b"".join(lines))[1]
    of_task = [line for line in lines if b"[Event:TASK" in line and task + b"000000" in line]
    dags = sum(b"[Event:DAG_FINISHED]" in line for line in lines)
    start = lines.index(of_task[0])
    text = b"".join(of_task)
    with open(folder / "log", "wb") as log:
        log.writelines(lines[:start])
        for number in range(1000, 201_000):
            copy = text.replace(task + b"000000", task + b"%06d" % number)
            log.write(re.sub(rb"(container\w+_)\d+", rb"\g<1>%06d" % (number // 4), copy))
        log.writelines(lines[start:])
    held = row("A vertex of 200,000 attempts", *ingest(folder, folder / "log", 0, dags))
    if query(folder / "runs.db", "SELECT count(*) FROM attempts")[0][0] < 200_000:
        sys.exit("attempts are missing")
    for name, arguments in (("explain", ["explain", folder / "log"]),
                            ("audit", ["audit", "--db", folder / "runs.db"]),
                            ("merge", ["merge", "--db", folder / "all.db", folder / "runs.db"])):
        result, *figures = measured(folder, *arguments)
        if result.returncode != 0:
            sys.exit(f"{name}: exit code {result.returncode}: {result.stderr}")
        held &= row(f"`{name}` of that", *figures)
    return held


def tune(folder, _):
    """A sample's scan grows to 10,000 tasks, each a copy of its first in a container of its own."""
    sample = next((SAMPLES / "hive4/one-reducer/yarn-logs").iterdir())
    text = gzip.decompress(sample.read_bytes())
    dag = re.search(rb"DAG:dag(_\d+_\d+_2)\]", text)[1]
    scan = dag + b"_00"
    logged = int(re.search(scan + rb" \[Map 1\] parallelism set to (\d+)", text)[1])
    lines = [re.sub(rb"(numTasks[=:] ?|set to |Tasks=)%d\b" % logged, rb"\g<1>10000", line)
             if scan in line else line for line in text.splitlines(keepends=True)]
    of_task = [line for line in lines if b"[Event:TASK" in line and scan + b"_000000" in line]
    start = lines.index(of_task[0])
    # The copies last as long as the scan, or the run would show room for only six containers.
    end = max(re.search(rb"finishTime=\d+", line)[0] for line in lines
              if b"[Event:TASK_ATTEMPT_FINISHED" in line and scan in line)
    task = re.sub(rb"finishTime=\d+", end, b"".join(of_task))
    copies = (re.sub(rb"(container\w+_)\d+", rb"\g<1>%06d" % number,
                     task.replace(scan + b"_000000", scan + b"_%06d" % number))
              for number in range(logged, 10_000))
    (folder / "log").write_bytes(b"".join([*lines[:start], *copies, *lines[start:]]))
    result, seconds, peak = measured(folder, "tune", folder / "log", "--id", f"dag{dag.decode()}")
    if "\nSET " not in result.stdout:
        sys.exit(f"tune advised nothing: {result.stdout}{result.stderr}")
    return row("`tune` on the log of 10,000 tasks", seconds, peak) and seconds < 2


def again(folder, mib):
    text = b"".join(map(am_log, RUNS))
    padding = FILLER * ((MIB - len(text)) // len(FILLER))
    (folder / "logs").mkdir()
    for number in range(mib):
        (folder / "logs" / f"{number}.log").write_bytes(renumbered(text, number) + padding)
    dags = mib * text.count(b"[Event:DAG_FINISHED]")
    first, second = (ingest(folder, folder / "logs", 0, dags) for _ in range(2))
    share = second[0] / first[0]
    return all([row(f"A folder of {mib:,} files of 1 MiB", *first),
                row("The same again, unchanged", *second, f"{share:.1%} of the first"),
                share < 0.1])


def follow(folder, _):
    held = True
    log = folder / "log"
    log.touch()
    for name, inputs in (("A followed file", ["--follow", log]), ("An open pipe", [])):
        database = folder / f"{len(inputs)}.db"
        subprocess.run(command("ingest", "--db", database, SAMPLES / "join"), capture_output=True)
        delays = []
        with open(log, "ab", 0) as file, subprocess.Popen(
                command("ingest", "--db", database, *inputs), stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL, bufsize=0) as process:
            for number in range(10):
                time.sleep(number / 10)
                (file if inputs else process.stdin).write(renumbered(am_log("join"), number))
                began = time.perf_counter()
                while len(query(database, "SELECT 1 FROM dags WHERE state NOT NULL")) < number + 2:
                    if process.poll() is not None:
                        sys.exit("the ingest has ended")
                    time.sleep(0.02)
                delays.append(time.perf_counter() - began)
            process.terminate()
        print(f"| {name} | {max(delays):.2f} s | | until a DAG's end is visible; slowest of 10 |")
        held &= max(delays) < 2
    return held


def main():
    cases = {case.__name__: case for case in (line, zeros, files, attempts, tune, again, follow)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--mib", type=int, default=1024, help="the size of the unchanged folder")
    parser.add_argument("cases", nargs="*", default=list(cases))
    arguments = parser.parse_args()
    print("| Input | Time | Peak memory | |\n|---|---|---|---|")
    held = True
    for name in arguments.cases:
        with tempfile.TemporaryDirectory() as folder:
            held &= cases[name](pathlib.Path(folder), arguments.mib)
    sys.exit(0 if held else 1)


if __name__ == "__main__":
    main()

"""Times an ingest from S3 beside downloads by s5cmd and rclone, and shows its peak memory on
objects that are just small enough to be fetched ahead.

usage: ./dev bench-remote [--runs N]
"""
import argparse
import gzip
import pathlib
import shutil
import subprocess
import tempfile

import real_servers
from harness import am_log, query, renumbered
from partitions import DelayedMinio, header, row, spread, timed
from real_servers import MINIO
from tables import VARIABLES, binary, write_tree

LOGS = 2000
FILLER = b"2026-01-01 00:00:00,000 [INFO] [main] |app.Other|: a line that tells nothing of a DAG\n"


def race(folder, server, runs):
    peers = real_servers.installed("s3") / "bin"
    out = folder / "out"
    rclone = [peers / "rclone", "copy", "--config", "/dev/null", "--s3-provider", "Minio",
              "--s3-env-auth", "--s3-endpoint", server.url, ":s3:lake/logs", out]
    commands = {
        "tezlens ingest": [binary(), "ingest", "--db", out / "runs.db", "s3://lake/logs",
                           "--endpoint", server.url],
        "s5cmd cp": [peers / "s5cmd", "--endpoint-url", server.url, "cp", "s3://lake/logs/*", out],
        "rclone copy, 64 at a time": [*rclone, "--transfers", "64", "--checkers", "64",
                                      "--fast-list", "--s3-no-head-object", "--use-server-modtime"]}
    seconds = {tool: [] for tool in commands}
    facts = {}
    for _ in range(runs):
        for tool, command in commands.items():
            out.mkdir()
            server.requests.clear()
            took, result = timed(lambda: subprocess.run(
                ["time", "-f", "%M", *command], env=VARIABLES, capture_output=True, text=True))
            assert result.returncode == 0, result.stderr
            if tool.startswith("tezlens"):
                assert query(out / "runs.db", "SELECT count(*) FROM dags") == [(LOGS,)]
            else:
                assert len(list(out.rglob("*.gz"))) == LOGS
            seconds[tool].append(took)
            facts[tool] = len(server.requests), f"{int(result.stderr.split()[-1]) / 1024:.0f} MiB"
            shutil.rmtree(out)
    for tool in commands:
        row(tool, spread(seconds[tool]), *facts[tool])


def memory(folder):
    text = am_log("join")
    log = text + FILLER * ((2_090_000 - len(text)) // len(FILLER))
    logs = {f"full/{number}": renumbered(text, number) + log[len(text):] for number in range(200)}
    logs["full/large"] = log * 100
    real_servers.upload(MINIO, logs)
    write_tree(folder, logs)
    header("Peak memory on 200 logs of 2 MiB and one of 200 MiB", "Threads", "Local", "From S3")
    for threads in [2, 16]:
        peaks = []
        for place in [folder / "full", "s3://lake/full"]:
            with tempfile.TemporaryDirectory() as out:
                told = subprocess.run(
                    ["time", "-f", "%e %M", binary(), "ingest", "--db", f"{out}/runs.db", place,
                     "--threads", str(threads), "--endpoint", MINIO],
                    env=VARIABLES, capture_output=True, text=True, check=True).stderr
            peaks.append(f"{int(told.split()[-1]) / 1024:.0f} MiB in {told.split()[-2]} s")
        row(threads, *peaks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    real_servers.isolate()
    text = am_log("join")
    logs = {f"logs/{number:04}.gz": gzip.compress(renumbered(text, number), 6)
            for number in range(LOGS)}
    with tempfile.TemporaryDirectory() as name, real_servers.minio(pathlib.Path(name)):
        real_servers.upload(MINIO, logs)
        header(f"{LOGS:,} AM logs on MinIO, {sum(map(len, logs.values())) / 2**20:.0f} MiB as gzip "
               f"and {len(text) * LOGS / 2**20:.0f} MiB as text, with 20 ms added to each request",
               "Command", "Time", "Requests", "Peak memory")
        race(pathlib.Path(name), DelayedMinio(), runs)
        memory(pathlib.Path(name))


if __name__ == "__main__":
    main()

"""Times partition recovery beside Spark, and discovery beside s5cmd and rclone.

usage: ./dev bench-partitions [--runs N] [recover] [discover] [scale]
"""
import argparse
import contextlib
import pathlib
import socket
import socketserver
import statistics
import subprocess
import tempfile
import threading
import time

import real_servers
from mock_metastore import MockMetastore, table
from mock_s3 import Files, MockS3
from real_servers import METASTORE, MINIO
from tables import VARIABLES, binary, calendar, partitions, write_tree

NAMES = calendar(28, 12, 30)
LATENCY = 0.020


def timed(action):
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def spread(seconds):
    return f"{statistics.median(seconds):.2f} s ({min(seconds):.2f}-{max(seconds):.2f})"


def ratio(theirs, ours):
    return f"{statistics.median(theirs) / statistics.median(ours):.1f}x"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(title, *cells):
    print(f"\n{title}\n")
    row(*cells)
    row(*["---"] * len(cells))


def bench_recover(folder, runs):
    write_tree(folder / "t", {f"{name}/data": b"1\n" for name in NAMES})
    new = NAMES[-1008:]

    def tezlens(name, *arguments):
        result = partitions("recover", "--metastore", METASTORE, "--table", name, *arguments)
        assert result.returncode == 0, result.stderr
        return result

    def create(name):
        spark.sql(f"CREATE EXTERNAL TABLE {name} (id int) PARTITIONED BY (year int, month int, "
                  f"day int) STORED AS TEXTFILE LOCATION 'file:{folder}/t'")

    def forget_new(name):
        for each in new:
            (folder / "t" / each).rename(folder / each.replace("/", ","))
        assert "1,008 dropped" in tezlens(name, "--drop", "--apply").stderr
        for each in new:
            (folder / each.replace("/", ",")).rename(folder / "t" / each)

    tools = {"spark": lambda name: spark.sql(f"ALTER TABLE {name} RECOVER PARTITIONS"),
             "tezlens": lambda name: tezlens(name, "--apply")}
    cases = {"none known": create, "all known": lambda _: None, "1,008 new": forget_new}
    seconds = {(case, tool): [] for case in cases for tool in tools}
    with real_servers.metastore(folder), real_servers.spark(folder) as spark:
        # Untimed, so that both JVMs have compiled their code.
        create("warm_up")
        tools["spark"]("warm_up")
        for run in range(runs):
            for case, prepare in cases.items():
                for tool in sorted(tools, reverse=run % 2 == 0):
                    name = f"{tool}{run}"
                    prepare(name)
                    seconds[case, tool].append(timed(lambda: tools[tool](name))[0])
                    shown = spark.sql(f"SHOW PARTITIONS {name}").collect()
                    assert sorted(each[0] for each in shown) == NAMES
    header("Recovery of 10,080 local partitions into one metastore",
           "Case", "Spark, already started", "tezlens", "Ratio")
    for case in cases:
        theirs, ours = seconds[case, "spark"], seconds[case, "tezlens"]
        row(case, spread(theirs), spread(ours), ratio(theirs, ours))


class Delay(socketserver.BaseRequestHandler):
    """Relays a connection to MinIO, holding each request back."""

    def handle(self):
        def relay(source, target, is_request):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with contextlib.suppress(OSError):
                while data := source.recv(1 << 20):
                    if is_request and data.startswith((b"GET ", b"HEAD ")):
                        self.server.requests.append(data)
                        time.sleep(LATENCY)
                    target.sendall(data)
                target.shutdown(socket.SHUT_WR)

        with socket.create_connection(("127.0.0.1", int(MINIO.rsplit(":", 1)[1]))) as minio:
            replies = threading.Thread(target=relay, args=[minio, self.request, False], daemon=True)
            replies.start()
            relay(self.request, minio, True)
            replies.join()


class DelayedMinio(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Delay)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


def race(title, server, runs):
    peers = real_servers.installed("s3") / "bin"
    rclone = [peers / "rclone", "lsf", "-R", "--config", "/dev/null", "--s3-provider", "Minio",
              "--s3-env-auth", "--s3-list-version", "2", "--s3-endpoint", server.url, ":s3:lake/t/"]
    walk = rclone + ["--dirs-only", "--max-depth", "3", "--disable", "ListR"]
    ours = [binary(), "partitions", "discover", "s3://lake/t", "--endpoint", server.url]
    commands = {
        "tezlens": ours,
        "tezlens --walk, 64 at a time": ours + ["--walk", "--threads", "64"],
        "rclone walk": walk,
        "rclone walk, 16 at a time": walk + ["--checkers", "16"],
        "rclone walk, 64 at a time": walk + ["--checkers", "64"],
        "rclone --fast-list": rclone + ["--files-only", "--fast-list"],
        "s5cmd ls": [peers / "s5cmd", "--endpoint-url", server.url, "ls", "s3://lake/t/*"]}
    seconds = {tool: [] for tool in commands}
    calls = {}
    for _ in range(runs):
        for tool, command in commands.items():
            server.requests.clear()
            took, result = timed(lambda: subprocess.run(
                command, env=VARIABLES, capture_output=True, text=True))
            assert result.returncode == 0, result.stderr
            paths = [line.split()[-1] for line in result.stdout.splitlines()]
            found = {"/".join(path.split("/")[:3]) for path in paths}
            assert found >= set(NAMES), tool
            seconds[tool].append(took)
            calls[tool] = len(server.requests)
            # MinIO reads ahead after a page, which would slow the next tool.
            time.sleep(1)
    header(f"Discovery of 10,080 partitions, 20 ms a request: {title}",
           "Tool", "Calls", "Time", "Ratio")
    for tool in commands:
        row(tool, calls[tool], spread(seconds[tool]), ratio(seconds[tool], seconds["tezlens"]))


def bench_discover(folder, runs):
    keys = Files([f"t/{name}/" for name in NAMES], 1)
    with MockS3(keys, latency=LATENCY) as mock:
        race("the mock", mock, runs + 2)
    with real_servers.minio(folder), DelayedMinio() as delayed:
        real_servers.upload(MINIO, {keys[i]: b"1\n" for i in range(len(keys))})
        race("MinIO", delayed, runs + 2)


def bench_scale(folder, _):
    header("Calls, with the columns inferred", "Table", "Files each", "Summary")
    for counts, files in [((10, 12, 30, 24), 1), ((28, 12, 30), 1), ((28, 12, 30), 200)]:
        with MockS3(Files([f"t/{name}/" for name in calendar(*counts)], files)) as mock:
            result = partitions("discover", "s3://lake/t", "--endpoint", mock.url)
        row("x".join(map(str, counts)), files, result.stderr.splitlines()[-1])

    names = calendar(116, 12, 30, 24)
    (folder / "known").write_text("".join(f"{name}\n" for name in names))
    (folder / "listing").write_text("".join(
        f"2024-03-01 10:00:00       1234 t/{name}/part-00000\n" for name in names))
    header(f"{len(names):,} partitions", "Command", "Time", "Peak memory")
    described = table("s3://lake/t", ["year", "month", "day", "hour"])
    keys = Files([f"t/{name}/" for name in names], 1)
    with MockS3(keys) as mock, MockMetastore(described) as hms:
        hms.names = names
        live = ["s3://lake/t", "--endpoint", mock.url]
        saved = ["s3://lake/t", "--listing", folder / "listing"]
        recover = ["recover", "--table", "db.t"]
        for title, arguments in {
                "discover, S3": ["discover", *live],
                "discover --sizes, S3": ["discover", *live, "--sizes"],
                "discover, saved listing": ["discover", *saved],
                "recover, S3, all known": [*recover, *live, "--known", folder / "known"],
                "recover, saved listing, none known": [*recover, *saved, "--known", "/dev/null"],
                "recover, S3, all known to a metastore": [*recover, *live, "--metastore", hms.url],
        }.items():
            notes = subprocess.run(["time", "-f", "%e %M", binary(), "partitions", *arguments],
                                   env=VARIABLES, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                                   text=True, check=True).stderr
            assert f"{len(names):,} partitions found" in notes, notes
            took, kib = notes.split()[-2:]
            row(title, f"{took} s", f"{int(kib) / 1024:.0f} MiB")


def main():
    parts = {"recover": bench_recover, "discover": bench_discover, "scale": bench_scale}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", choices=[[], *parts])
    parser.add_argument("--runs", type=int, default=3, help="discovery is run twice more")
    options = parser.parse_args()
    real_servers.isolate(real_servers.installed("spark") / "bin/python")
    for part in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](pathlib.Path(folder), options.runs)


if __name__ == "__main__":
    main()

"""Tables for the partition tests and benchmark, and a way to run tezlens on them."""
import itertools
import os
import pathlib
import subprocess

from s3_signing import KEY_ID, SECRET

ROOT = pathlib.Path(__file__).resolve().parents[2]
ORACLE = ROOT.parent / "shared/oracle/partitions"
# No AWS, Hadoop or Kerberos setting of the user's is seen.
VARIABLES = {"HOME": "/nonexistent", "AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET,
             "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
             "BOTO_CONFIG": "/nonexistent", "HADOOP_CONF_DIR": "/nonexistent",
             "KRB5_CONFIG": "/dev/null", "KRB5CCNAME": "FILE:/nonexistent"}


def binary():
    return os.environ.get("TEZLENS", ROOT / "build/tezlens")


def partitions(*arguments, **variables):
    return subprocess.run([binary(), "partitions", *map(str, arguments)], capture_output=True,
                          text=True, env={**VARIABLES, **variables}, timeout=300)


def calendar(*counts):
    """The names of a table by year, month, day and hour, with so many of each."""
    levels = [[f"{column}={first + i}" for i in range(count)] for (column, first), count
              in zip([("year", 1990), ("month", 1), ("day", 1), ("hour", 0)], counts)]
    return sorted("/".join(parts) for parts in itertools.product(*levels))


def oracle_objects():
    """The awkward table that Spark's answer was recorded for, as keys and contents."""
    rows = [line.split(None, 3) for line in (ORACLE / "listing.txt").read_text().splitlines()]
    return {key: b"1\n" * (int(size) // 2) for _, _, size, key in rows}


def write_tree(folder, objects):
    for key, content in objects.items():
        path = folder / key
        (path if key.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not key.endswith("/"):
            path.write_bytes(content)

"""Keeps the part of a recording that the ordinary tests read, in samples/."""
import gzip
import os
import shutil
from pathlib import Path

from .check import truth_of
from .errors import LabError
from .install import HERE

SAMPLES = HERE.parents[1] / "samples"


def keep(recording: Path) -> Path:
    truth = truth_of(recording)
    sample: Path = SAMPLES / truth["stack"] / truth["scenario"]
    # The kernel's release is all that the namespaces do not hide.
    logs = {f"{log.relative_to(recording)}.gz":
            log.read_bytes().replace(os.uname().release.encode(), b"unknown")
            for pattern in ("hiveserver2.log", "beeline-*.txt", "yarn-logs/*.txt")
            for log in recording.glob(pattern)}
    if not logs:
        raise LabError(f"{recording} has no uncompressed logs; name what `run` saved")
    shutil.rmtree(sample, ignore_errors=True)
    (sample / "yarn-logs").mkdir(parents=True)
    shutil.copy(recording / "truth.json", sample)
    for name, text in logs.items():
        (sample / name).write_bytes(gzip.compress(text, mtime=0))
    return sample

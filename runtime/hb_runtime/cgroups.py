"""The limits of a process's Linux control groups. A group is bound by its ancestors' limits too."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

MEMBERSHIP_FILE = Path("/proc/self/cgroup")
MOUNT_POINT = Path("/sys/fs/cgroup")


def read_memory_limit() -> float:
    """The limit in bytes, or infinity."""
    files = _find_files("memory", "memory.limit_in_bytes", "memory.max")
    return min((number for file in files for number in _read_numbers(file)), default=math.inf)


def read_cpu_quota() -> float:
    """The quota in cores, or infinity."""
    quota = math.inf
    for file in _find_files("cpu", "cpu.cfs_quota_us", "cpu.max"):
        # In v2 one file holds the quota and the period.
        match _read_numbers(file) + _read_numbers(file.with_name("cpu.cfs_period_us")):
            case [runtime, period]:
                quota = min(quota, runtime / period)
    return quota


def _find_files(controller: str, v1_name: str, v2_name: str) -> Iterator[Path]:
    """A controller's file in each group up to the root, where a container sees its own group."""
    with suppress(OSError):
        for line in MEMBERSHIP_FILE.read_text(errors="surrogateescape").splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            for ancestor in (group, *group.parents):
                if not controllers:
                    yield MOUNT_POINT / ancestor / v2_name
                elif controller in controllers.split(","):
                    yield MOUNT_POINT / controller / ancestor / v1_name


def _read_numbers(file: Path) -> list[int]:
    """The positive numbers in a file, which leaves out the `max` or -1 that means no limit."""
    try:
        return [int(word) for word in file.read_bytes().split() if word.isdigit() and int(word)]
    except OSError:
        return []

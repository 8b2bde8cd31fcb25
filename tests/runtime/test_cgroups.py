"""CPU quotas and memory limits, on mock control groups."""

import sys

import pytest

from hb_runtime import InputError, cgroups, memory, pool

V1 = "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n1:name=systemd:/\n0::/\n"
V2 = "0::/system.slice/app.service\n"
GIGABYTE = str(10**9)
V1_UNLIMITED = "9223372036854771712"


@pytest.fixture
def create_groups(tmp_path, monkeypatch):
    def create(membership, files):
        for name, text in (files | {"membership": membership}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(cgroups, "MOUNT_POINT", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP_FILE", tmp_path / "membership")
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.delenv("HB_THREADS", raising=False)
    for function in (memory.get_memory_limit, pool._count_cpus):
        function.cache_clear()
    yield create
    for function in (memory.get_memory_limit, pool._count_cpus):
        function.cache_clear()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no control groups")
@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/\n", {"memory.max": GIGABYTE}),
        (V2, {"system.slice/app.service/memory.max": GIGABYTE, "other/memory.max": "1"}),
        (V2, {"system.slice/app.service/memory.max": "max", "system.slice/memory.max": GIGABYTE}),
        (V1, {"memory/memory.limit_in_bytes": GIGABYTE}),
        (
            V1,
            {
                "memory/docker/abc/memory.limit_in_bytes": GIGABYTE,
                "memory/memory.limit_in_bytes": V1_UNLIMITED,
            },
        ),
    ],
    ids=["v2 container", "v2 nested", "v2 ancestor", "v1 container", "v1 nested"],
)
def test_a_memory_limit_is_respected(create_groups, membership, files):
    create_groups(membership, files)
    with pytest.raises(InputError, match=r"needs 1\.6 GB of memory, but this machine has 1\.0 GB"):
        memory.empty((200_000_000,))


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        (V2, {"system.slice/app.service/cpu.max": "250000 100000"}, 3),
        (V2, {"system.slice/app.service/cpu.max": "max 100000", "cpu.max": "5000 100000"}, 1),
        (V2, {"system.slice/cpu.max": "6400000 100000"}, 8),
        (V1, {"cpu/docker/cpu.cfs_quota_us": "100000", "cpu/docker/cpu.cfs_period_us": "50000"}, 2),
        (V1, {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_a_cpu_quota_bounds_the_threads(create_groups, monkeypatch, membership, files, expected):
    create_groups(membership, files)
    assert pool.thread_count() == expected
    monkeypatch.setenv("HB_THREADS", "5")
    assert pool.thread_count() == 5


def test_a_system_without_control_groups_has_no_limits(create_groups):
    assert cgroups.read_memory_limit() == cgroups.read_cpu_quota() == float("inf")
    assert pool.thread_count() == 8

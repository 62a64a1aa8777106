"""Fleets on a local cluster of two nodes. `cargo xtask fleet` runs it; it is too heavy for every test run."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

from deskhand import find_binary
from deskhand.fleet import Failed, Fleet

COUNT = 16


def until(holds, what):
    deadline = time.monotonic() + 600
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)


def processes(matches):
    """Those whose variables show that they belong to a seat."""
    found = psutil.process_iter(["environ"])
    return [it for it in found if matches((it.info["environ"] or {}).get("XDG_STATE_HOME", ""))]


@pytest.fixture(scope="module", autouse=True)
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DESKHAND_HOME", str(folder / "home"))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("HOME", str(folder))
        # The cluster stays on loopback. Ray's dashboard process asks for cloud metadata even with statistics off.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        # The tasks are in this file, which the workers cannot import.
        ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
        node = {"num_cpus": 1, "object_store_memory": 100 << 20, "node_ip_address": "127.0.0.1"}
        cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
        cluster.add_node(**node)
        ray.init(address=cluster.address, _node_ip_address="127.0.0.1")
        yield folder
        ray.shutdown()
        cluster.shutdown()


def desktops():
    return json.loads(subprocess.check_output([find_binary(), "desktop", "list", "--json"]))


def test_sixteen_run_at_once_without_crosstalk_and_leave_nothing(scratch):
    def write_note(seat, number):
        tools, note = seat.computer.tools, seat.folder / f"note-{number}.txt"
        note.touch()
        tools.open(app="mousepad", path=str(note))
        tools.clipboard(text=f"copied {number}")
        (scratch / f"ready-{number}").touch()
        until(lambda: len(list(scratch.glob("ready-*"))) == COUNT, "all desktops to be up together")
        tools.type(target="textarea", text=f"typed {number}, ", takeover=True)
        tools.key(keys="ctrl+v")
        tools.wait(text="copied", timeout=120)
        tools.key(keys="ctrl+s")
        until(note.read_text, "the note to be saved")
        own = processes(lambda folder: folder.startswith(str(seat.folder)))
        megabytes = sum(it.memory_full_info().pss for it in own) >> 20
        (scratch / f"done-{number}").touch()
        until(lambda: len(list(scratch.glob("done-*"))) == COUNT, "all to have measured their memory")
        return {
            "note": note.read_text().strip(),
            "windows": len(seat.computer.windows()),
            "node": ray.get_runtime_context().get_node_id(),
            "folder": str(seat.folder),
            "desktop": megabytes,
            "actor": psutil.Process().memory_full_info().pss >> 20,
        }

    began = time.monotonic()
    with Fleet(COUNT) as fleet:
        results = fleet.map(write_note, range(COUNT))
    seconds = time.monotonic() - began
    assert all(results), [it.why for it in results if not it]
    assert [(it["note"], it["windows"]) for it in results] == [(f"typed {n}, copied {n}", 1) for n in range(COUNT)]
    nodes = [it["node"] for it in results]
    assert len(set(nodes)) == 2
    folders = tuple(it["folder"] for it in results)
    until(lambda: not processes(lambda folder: folder.startswith(folders)), "the desktops' programs to end")
    assert desktops() == [] and not any(map(os.path.exists, folders))
    desktop, actor = (sum(it[part] for it in results) // COUNT for part in ("desktop", "actor"))
    print(f"\n{COUNT} desktops, {nodes.count(nodes[0])} on one of two nodes, in {seconds:.0f} s")
    print(f"each: {desktop} MB for the desktop, deskhand and Mousepad, and {actor} MB for its actor (PSS)")


@pytest.mark.parametrize("retries", [0, 1])
def test_failures_cost_no_other_result(tmp_path, retries):
    def task(seat, fate):
        mark = Path(tmp_path, fate)
        first = not mark.exists()
        with mark.open("a") as tries:
            tries.write("x")
        if fate == "desktop dies" and first:
            subprocess.run([find_binary(), "desktop", "stop", seat.desktop.name], check=True)
        if fate == "actor dies" and first or fate == "actor always dies":
            os.kill(os.getpid(), signal.SIGKILL)
        if fate == "raises":
            raise ValueError("the task's own fault")
        return fate, seat.computer.windows()

    fates = ["a", "desktop dies", "actor dies", "raises", "actor always dies", "b", "c", "d"]
    with Fleet(2, retries=retries) as fleet:
        results = dict(zip(fates, fleet.map(task, fates), strict=True))
    failed = {fate for fate, result in results.items() if isinstance(result, Failed)}
    assert failed == {"raises", "actor always dies"} | (set() if retries else {"desktop dies", "actor dies"})
    assert all(results[fate] == (fate, []) for fate in set(fates) - failed)
    assert "the task's own fault" in results["raises"].why and (tmp_path / "raises").read_text() == "x"
    until(lambda: desktops() == [], "the dead actors' desktops to end")

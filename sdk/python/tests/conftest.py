import json
import os
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]


def until(holds, describe=lambda: "a condition"):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain for {describe()}"
        time.sleep(0.005)


@pytest.fixture(autouse=True)
def new_user(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name not in ("PATH", "DESKHAND_BIN", "PYTEST_CURRENT_TEST"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("LANG", "C.UTF-8")


class Witness:
    """The GTK 3 witness, and its record of what it received."""

    def __init__(self, desktop, log):
        self.log = log
        with log.open("w") as record:
            script = REPOSITORY / "crates/testkit/fixtures/gtk3_app.py"
            desktop.launch("/usr/bin/python3", "-B", script, "gtk3", stdout=record)
        self.saw("Ready", True)

    def record(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def values(self, name, start=0):
        return [value for seen, value in self.record()[start:] if seen == name]

    def saw(self, name, wanted, start=0):
        def fits(seen):
            return wanted.items() <= seen.items() if isinstance(wanted, dict) else seen == wanted

        until(lambda: any(map(fits, self.values(name, start))), lambda: f"{name} = {wanted} in {self.record()[start:]}")


@pytest.fixture
def witness(private_desktop, computer, tmp_path):
    app = Witness(private_desktop, tmp_path / "record")
    computer.tools.wait(window="Witness", target='button "Add one"', timeout=60)
    return app

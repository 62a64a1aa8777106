"""The harness's side: one server, one browser, and episodes in it. Policies get none of this."""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from typing import Any

from deskhand import PrivateDesktop

TIME_LIMIT_S = 120
LOAD_LIMIT_S = 90
SCRIPT = f"<script>{Path(__file__).with_name('episode.js').read_text()}</script>".encode()
CHROMIUM_FLAGS = [
    *(Path(__file__).parents[2] / "crates/testkit/fixtures/chromium.flags").read_text().splitlines(),
    "--force-renderer-accessibility",
    "--lang=en-US",
    "--window-size=520,480",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
# Its offers to save a password, to translate or to fill in an earlier episode's words would cover the page.
PREFERENCES = {
    "credentials_enable_service": False,
    "translate": {"enabled": False},
    "autofill": {"profile_enabled": False},
}


@dataclass
class Episode:
    number: int
    started: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    next_page: Queue[str] = field(default_factory=Queue)
    reward: float | None = None


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, episodes: list[Episode], *request: Any, directory: str) -> None:
        self.episodes = episodes
        super().__init__(*request, directory=directory)

    def answer(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        file = Path(self.translate_path(self.path))
        if file == Path(self.directory):
            self.answer(SCRIPT)
        elif file.suffix == ".html" and file.is_file():
            self.answer(file.read_bytes() + SCRIPT)
        else:
            super().do_GET()

    def do_POST(self) -> None:
        facts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        episode = self.episodes[int(facts["id"])]
        if self.path == "/started":
            episode.started.set()
            return self.answer(episode.next_page.get().encode())
        if not episode.ended.is_set():
            episode.reward = facts["reward"]
            episode.ended.set()
        self.answer(b"")

    def log_message(self, format: str, *args: Any) -> None:
        pass


@dataclass
class Stage:
    desktop: str
    episodes: list[Episode]

    def start(self, task: str, seed: int) -> Episode:
        last, episode = self.episodes[-1], Episode(len(self.episodes))
        self.episodes.append(episode)
        last.next_page.put(f"/miniwob/{task}.html?id={episode.number}&seed={seed}&limit={TIME_LIMIT_S * 1000}")
        if not episode.started.wait(LOAD_LIMIT_S):
            raise TimeoutError(f"Chromium did not load {task} within {LOAD_LIMIT_S} s")
        return episode


@contextmanager
def staged(pages: Path) -> Iterator[Stage]:
    episodes = [Episode(0)]
    with ExitStack() as stack:
        profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        (profile / "Default").mkdir()
        (profile / "Default/Preferences").write_text(json.dumps(PREFERENCES))
        handler = partial(Handler, episodes, directory=str(pages))
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        desktop = stack.enter_context(PrivateDesktop("800x600"))
        desktop.launch(
            *["env", "ACCESSIBILITY_ENABLED=1", f"TMPDIR={profile}", "chromium", f"--user-data-dir={profile}"],
            *[*CHROMIUM_FLAGS, f"--app=http://127.0.0.1:{server.server_port}/?id=0"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        yield Stage(desktop.name, episodes)

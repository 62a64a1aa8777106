"""The life of the binary, errors, notebooks, types and the examples."""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import REPOSITORY, until

import deskhand
from deskhand.sync import connect, expect


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=REPOSITORY, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_bad_options_and_arguments_are_refused():
    with pytest.raises(deskhand.InvalidArgument, match="no option 'readOnly'"):
        connect(readOnly=True)
    with pytest.raises(deskhand.InvalidArgument, match="`allow` is empty"):
        connect(allow=[])
    with pytest.raises(deskhand.LaunchFailed, match="DESKHAND_BIN"):
        connect(binary="/no/such/deskhand").windows()
    with connect() as computer:
        with pytest.raises(deskhand.InvalidArgument, match="not plain data"):
            computer.click(float("nan"), 1)
        with pytest.raises(deskhand.InvalidArgument, match='no argument "buton"'):
            computer.click(1, 1, buton="left")
    with pytest.raises(deskhand.ControlStopped, match="closed"):
        computer.windows()


def test_a_cancelled_call_ends_in_the_binary_and_the_session_outlives_its_event_loop(capsys):
    with deskhand.connect() as computer:
        with pytest.raises(TimeoutError):
            asyncio.run(asyncio.wait_for(computer.run("for (;;);", timeout=300), 0.3))
        assert asyncio.run(computer.run("console.log('next'); return args", args=[1, "é"])) == [1, "é"]
    assert capsys.readouterr().out == "next\n"


def test_a_binary_that_dies_fails_the_call_and_is_not_replaced():
    async def kill_during_a_call(computer):
        await computer.run("1")
        call = asyncio.ensure_future(computer.run("for (;;);"))
        await asyncio.sleep(0)
        os.kill(computer._session.connection._server.process.pid, signal.SIGKILL)
        await call

    with deskhand.connect() as computer:
        with pytest.raises(deskhand.Internal, match="sent: maybe"):
            asyncio.run(kill_during_a_call(computer))
        with pytest.raises(deskhand.Internal, match="sent: no"):
            asyncio.run(computer.run("1"))


def test_the_binary_ends_with_python():
    code = "from deskhand.sync import computer; computer.run('1'); print(open('/proc/thread-self/children').read())"
    child = int(python("-c", code))
    until(lambda: not Path(f"/proc/{child}").exists())


def test_handles_errors_and_screenshots_suit_python(private_desktop, computer, witness):
    window = computer.window(app="witness-gtk3")
    with pytest.raises(AssertionError, match="expected radio to have 2 matches, but saw 3") as failed:
        expect(window.locator("radio")).toHaveCount(2, timeout=0)
    copy = pickle.loads(pickle.dumps(failed.value))
    assert isinstance(copy, deskhand.Timeout) and (type(copy), str(copy)) == (failed.type, str(failed.value))

    async def await_a_ref():
        async with deskhand.connect(desktop=private_desktop.name, read_only=True) as reader:
            [found] = await (await reader.window(title="Witness")).find(title="Add one")
            with pytest.raises(deskhand.NotAllowed):
                await found.press()
            return await reader.ref(found.ref)

    assert asyncio.run(await_a_ref()).title == "Add one"
    shot = window.screenshot()
    assert Path(shot["path"]).read_bytes() == shot.bytes
    computer.close()
    assert not Path(shot.path).exists()


def test_a_screenshot_shows_once_in_a_notebook(private_desktop):
    code = f"""if True:
        from IPython.core.interactiveshell import InteractiveShell
        shell, shown = InteractiveShell.instance(), []
        shell.display_formatter.active_types = shell.display_formatter.format_types
        shell.display_pub.publish = shell.displayhook.write_format_data = lambda data, *_, **__: shown.append(data)
        shell.run_cell("import deskhand; computer = deskhand.connect(desktop={private_desktop.name!r})")
        for cell in ["await computer.screenshot()", "shot = await computer.screenshot(silent=True)", "shot"]:
            shell.run_cell(cell, store_history=True).raise_error()
            print("images", sum(data.get("image/png", "").startswith("iVBOR") for data in shown))
    """
    assert [line.split()[-1] for line in python("-c", code).splitlines() if "images" in line] == ["1", "1", "2"]


def test_a_desktop_that_was_started_unasked_is_named_and_opens_files(caplog, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Buy tea.")
    with connect() as computer:
        editor = computer.apps.open(notes, app="mousepad")["window"] or computer.window(app="mousepad", wait=10_000)
        expect(editor).toContainText("Buy tea.", timeout=60_000)
    assert ["private" in message for message in caplog.messages] == [True]


def test_the_examples_do_what_they_say(tmp_path):
    assert "textarea" in python("examples/look.py", "mousepad", tmp_path / "window.png")
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")
    assert "1 passed" in python("-m", "pytest", "-q", "-p", "no:cacheprovider", "examples/test_editor.py")

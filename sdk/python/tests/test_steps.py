"""Runs sdk/steps/computer.txt in both forms."""

import asyncio
import inspect
import json
import operator
import re

import pytest
from conftest import REPOSITORY

import deskhand
import deskhand.sync


async def run_step(line, names, witness):
    step, *checks = line.split(" | ")
    name, call = re.fullmatch(r"(?:(\w+) = )?(.*)", step).groups()
    start = len(witness.record())

    async def result():
        value = eval(call.replace(".raise(", ".raise_(").replace(".not.", ".not_."), names)
        return await value if inspect.isawaitable(value) else value

    if checks and checks[0].startswith("fails "):
        with pytest.raises(getattr(deskhand, checks[0].removeprefix("fails "))):
            await result()
        return
    names["it"] = names[name or "it"] = await result()
    for check in checks:
        if check.startswith("saw "):
            _, key, value = check.split(" ", 2)
            witness.saw(key, json.loads(value), start)
        else:
            assert eval(check, names), f"{check} of {names['it']!r}"


@pytest.mark.parametrize("form", [deskhand, deskhand.sync], ids=["async", "sync"])
def test_every_helper_has_its_effect(form, private_desktop, witness):
    async def run_all():
        async with form.connect(desktop=private_desktop.name) as computer:
            assert inspect.isawaitable(listing := computer.windows()) == (form is deskhand)
            assert await listing if form is deskhand else listing
            names = {"computer": computer, "expect": form.expect, "has": operator.contains}
            names |= {"true": True, "false": False, "null": None}
            for line in re.findall(r"(?m)^[^#\n].*", (REPOSITORY / "sdk/steps/computer.txt").read_text()):
                try:
                    await run_step(line, names, witness)
                except BaseException as error:
                    error.add_note(line)
                    raise

    asyncio.run(run_all())

"""Reads an app from async Python: python examples/look.py APP PICTURE.png."""

import asyncio
import sys

from deskhand import connect


async def main(app: str = "mousepad", picture: str = "window.png") -> None:
    async with connect(desktop="private") as computer:
        window = (await computer.apps.open(app))["window"]
        if window is None:
            sys.exit(f"{app} opened no window")
        seen = await window.observe()
        seen.save(picture)
        print(seen.ax)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

"""Drag and drop, resizing and drawing."""

import math

from page import Page, solves
from PIL import ImageColor

from .pixels import blobs, color_at, middle, shape

DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


@solves("drag-box")
def box_into_box(page: Page) -> None:
    page.picture()
    (x, y), (left, top) = page.box('text "s"').at(), page.box('text "L"').at()
    page.drag((x, y), (left + 10, top + 10))
    page.submit()


@solves("drag-circle drag-single-shape")
def nudge(page: Page) -> None:
    across, down = DIRECTIONS[page.read(r"Drag the \w+ (up|down|left|right)")[0]]
    page.picture()
    x, y = page.box(page.find("image")[0]).at()
    page.drag((x, y), (x + 12 * across, y + 12 * down))
    page.submit()


def move_item(page: Page, start: int, end: int) -> None:
    items = page.find("item")
    page.call("drag", **{"from": items[start], "to": items[end]})


@solves("drag-items")
def reorder(page: Page) -> None:
    name, way = page.read(r"Drag (\S+) (?:to the )?(top|bottom|up|down|\d)")
    names = [item.name for item in page.find("item")]
    start = names.index(name)
    ends = {"top": 0, "bottom": len(names) - 1, "up": start - 1, "down": start + 1}
    move_item(page, start, ends[way] if way in ends else int(way) - 1)


@solves("drag-items-grid")
def reorder_grid(page: Page) -> None:
    name, way = page.read(r"Drag (\S+) (.*)\.")
    start = [item.name for item in page.find("item")].index(name)
    if way.endswith("by one"):
        across, down = DIRECTIONS[way.split()[0]]
        return move_item(page, start, start + across + 3 * down)
    move_item(page, start, 4 - 3 * ("top" in way) + 3 * ("bottom" in way) - ("left" in way) + ("right" in way))


@solves("drag-sort-numbers")
def sort(page: Page) -> None:
    for place in range(3):
        numbers = [int(item.name) for item in page.find("item")]
        if (least := numbers.index(min(numbers[place:]), place)) != place:
            move_item(page, least, place)
    page.submit()


@solves("drag-shapes drag-shapes-2")
def shapes_into_boxes(page: Page) -> None:
    [kind] = page.read(r"Drag all (\w+?)s?\b")
    picture = page.picture()
    frames = [middle(blob) for blob in blobs(picture, "black") if max(blob)[0] - min(blob)[0] > 40]
    for box in [page.box(image) for image in page.find("image")]:
        fits = kind == shape(picture, box) or (
            kind in ImageColor.colormap and ImageColor.getrgb(kind) == color_at(picture, box.at())
        )
        if fits or len(frames) > 1:
            page.drag(box.at(), frames[not fits])
    page.submit()


@solves("resize-textarea")
def resize(page: Page) -> None:
    side, size = page.read("the (height|width) is (larger|smaller)")
    page.picture()
    x, y = page.box("textarea").at(1, 1)
    change = 15 if size == "larger" else -15
    page.drag((x - 4, y - 4), (x - 4 + change * (side == "width"), y - 4 + change * (side == "height")))
    page.submit()


@solves("draw-line")
def line(page: Page) -> None:
    across, down = (24, 0) if page.read("Draw a (horizontal|vertical)") == ["horizontal"] else (0, 24)
    x, y = middle(blobs(page.picture(), "purple")[0])
    page.drag((x - across, y - down), (x + across, y + down))
    page.submit()


@solves("draw-circle")
def circle(page: Page) -> None:
    x, y = middle(blobs(page.picture(), "green")[0])
    turns = [math.tau * step / 36 for step in range(37)]
    page.drag(*[(x + 24 * math.cos(turn), y + 24 * math.sin(turn)) for turn in turns])
    page.submit()

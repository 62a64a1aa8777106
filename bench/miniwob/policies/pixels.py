"""What only a screenshot shows: colours and shapes."""

from collections.abc import Collection
from statistics import mean
from typing import cast

from page import Box, Line, Page, Point, quoted, solves
from PIL import Image, ImageColor

Color = tuple[int, int, int]
Blob = set[tuple[int, int]]
AREA = Box(0, 50, 160, 160)


def color_at(picture: Image.Image, point: Point) -> Color:
    return cast(Color, picture.getpixel((int(point[0]), int(point[1]))))


def blobs(picture: Image.Image, color: str, area: Box = AREA) -> list[Blob]:
    """The connected patches of a CSS colour."""
    wanted, found = ImageColor.getrgb(color), []
    points = ((x, y) for x in range(area.x, area.x + area.width) for y in range(area.y, area.y + area.height))
    left = {point for point in points if color_at(picture, point) == wanted}
    while left:
        edge = {min(left)}
        found.append(blob := set[tuple[int, int]]())
        while edge:
            blob |= edge
            left -= edge
            edge = {(x + across, y + down) for x, y in edge for across in (-1, 0, 1) for down in (-1, 0, 1)} & left
    return found


def middle(blob: Collection[Point]) -> Point:
    return mean(x for x, _ in blob), mean(y for _, y in blob)


def colors(page: Page, lines: list[Line]) -> list[Color]:
    picture = page.picture()
    return [color_at(picture, page.box(line).at()) for line in lines]


@solves("click-color")
def same_color(page: Page) -> None:
    [name] = page.read(r"Click on the (\w*) colored")
    boxes = page.find("group")
    shown = colors(page, boxes)
    wanted = ImageColor.getrgb(name) if name else shown[0]
    page.click(next(box for box, color in zip(boxes[::-1], shown[::-1], strict=True) if color == wanted))


@solves("click-shades")
def shades(page: Page) -> None:
    channel = ["red", "green", "blue"].index(page.read(r"shades of (\w+)")[0])
    swatches = page.find("group", target="document", offset=1)
    for swatch, color in zip(swatches, colors(page, swatches), strict=True):
        if color[channel] == max(color):
            page.click(swatch)
    page.submit()


@solves("use-colorwheel use-colorwheel-2")
def color_picker(page: Page) -> None:
    [name] = page.read(r"Select (?:the following color|(\w+)) with")
    color = ImageColor.getrgb(name) if name else color_at(page.picture(), (page.box("text #1").at(1)[0] + 9, 10))
    page.answer(bytes(color).hex().upper())


def shape(picture: Image.Image, box: Box) -> str:
    inside = color_at(picture, box.at(0.5, 0.7))
    if color_at(picture, box.at(0.2, 0.3)) != inside:
        return "triangle"
    return "rectangle" if color_at(picture, (box.x + 1, box.y + 1)) == inside else "circle"


@solves("identify-shape")
def identify(page: Page) -> None:
    if glyphs := page.now("text", r"\w"):
        kind = "number" if glyphs[0].name.isdigit() else "letter"
    else:
        picture = page.picture()
        drawn = [(x, y) for x in range(160) for y in range(52, 110) if color_at(picture, (x, y)) != (255, 255, 255)]
        (left, *_, right), (top, *_, bottom) = map(sorted, zip(*drawn, strict=True))
        kind = shape(picture, Box(left, top, right - left, bottom - top))
    page.click(f"button {quoted(kind)}")


@solves("visual-addition")
def count_blocks(page: Page) -> None:
    picture = page.picture()
    fill = next(c for y in range(50, 160) for x in range(160) if (c := color_at(picture, (x, y)))[2] > c[0] + 90)
    page.answer(len(blobs(picture, f"rgb{fill}")))


@solves("number-checkboxes")
def copy_pattern(page: Page) -> None:
    picture = page.picture()
    for place, box in enumerate(page.find("checkbox")):
        if sum(color_at(picture, (95 + place % 4 * 15.5, 68 + place // 4 * 15))) > 600:
            page.set(box, True)
    page.submit()

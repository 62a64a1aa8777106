"""Sliders, date pickers, menus and completions that pages build themselves."""

import re
from datetime import datetime

from page import Line, Page, quoted, solves


def slide(page: Page, place: int, wanted: int) -> None:
    shown = int(page.find("text", r"-?\d+")[place].name)
    if wanted != shown:
        handle = page.find(name=".*slider-handle.*")[place]
        page.key("Right" if wanted > shown else "Left", target=handle, repeat=abs(wanted - shown))


@solves("use-slider")
def slider(page: Page) -> None:
    slide(page, 0, int(*page.read(r"Select (\S+) with")))
    page.submit()


@solves("use-slider-2")
def sliders(page: Page) -> None:
    for place, wanted in enumerate(page.read(r"\[(\d+),(\d+),(\d+)\]")):
        slide(page, place, int(wanted))
    page.submit()


@solves("form-sequence")
def slider_and_box(page: Page) -> None:
    number, box = page.read(r"Select (\S+) with the slider, click the (\d)")
    slide(page, 0, int(number))
    page.set(f"checkbox #{box}", True)
    page.submit()


@solves("form-sequence-3")
def styled_dropdown(page: Page) -> None:
    choice, button = page.read('Choose (.*) from the dropdown, then click the button labeled "(.*)"')
    page.click(page.find("group")[0], menu=[choice])
    page.click(f"button {quoted(button)}")


def pick_date(page: Page, field: Line | str, date: str) -> None:
    wanted = datetime.strptime(date, "%m/%d/%Y")
    page.click(field)
    shown = datetime.strptime(" ".join(page.read(r"\n([A-Z][a-z]+) (20\d\d)")), "%B %Y")
    months = (wanted.year - shown.year) * 12 + wanted.month - shown.month
    for _ in range(abs(months)):
        page.click('"Next"' if months > 0 else '"Prev"')
    page.click(f'link "{wanted.day}"')


@solves("choose-date choose-date-easy choose-date-medium choose-date-nodelay")
def date_picker(page: Page) -> None:
    pick_date(page, "textfield", *page.read(r"Select (\S+) as the date"))
    page.submit()


@solves("click-menu")
def nested_menu(page: Page) -> None:
    *parents, last = page.read("Select (.*)")[0].split(">")
    for name in parents:
        page.click(f"menuitem {quoted(name)}", count=0)
    page.click(f"menuitem {quoted(last)}")


@solves("click-menu-2")
def menu_button(page: Page) -> None:
    icons = {"disk": "Save", "seek-start": "Prev", "seek-end": "Next", "zoomin": "Zoom In", "zoomout": "Zoom Out"}
    [name] = page.read('labeled "(.*)"|with the')
    if not name:
        icon = page.find(name=r"\.ui-icon.*")[0].name.partition("ui-icon-")[2]
        name = icons.get(icon, icon.title())
    page.click('button "Menu"', menu=["Playback", name] if name in ("Prev", "Stop", "Play", "Next") else [name])


@solves("click-pie click-pie-nodelay")
def pie_menu(page: Page) -> None:
    [name] = page.read('labeled "(.*)"')
    page.click('text "+"')
    page.click(page.named("text", name))


def complete(page: Page, field: Line | str, start: str, pattern: str) -> None:
    page.type(field, start)
    item = page.find("item", pattern, all=True)[0]
    # The list may wrap its lines anew when the pointer arrives.
    page.click(item, count=0)
    page.click(item)


@solves("use-autocomplete use-autocomplete-nodelay")
def autocomplete(page: Page) -> None:
    start, end = page.read(r'starts with "(.*?)"(?:and ends with "(.*)")?\.')
    complete(page, "textfield", start, f"(?i)(?={re.escape(start)}).*{re.escape(end)}")
    page.submit()

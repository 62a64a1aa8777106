"""Sliders, date pickers, menus and completions that pages build themselves."""

import re
from datetime import datetime

from page import Line, Page, Stuck, quoted, solves, until

PIE = (0, 50, 160, 210)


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
    page.click(page.find("group")[0])
    page.click(f"item {quoted(choice)}")
    page.click(f"button {quoted(button)}")


def pick_date(page: Page, field: Line | str, date: str) -> None:
    wanted = datetime.strptime(date, "%m/%d/%Y")
    page.click(field)

    def month() -> datetime:
        return datetime.strptime(" ".join(page.read(r"\n([A-Z][a-z]+) (20\d\d)")), "%B %Y")

    while (shown := month()) != wanted.replace(day=1):
        page.click('"Next"' if shown < wanted else '"Prev"')
        until(lambda: month() != shown, "another month")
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
    [name] = page.read('labeled "(.*)"|with the icon')
    if not name:
        raise Stuck("the instruction's icon is not in the browser's tree")
    page.click('button "Menu"', menu=["Playback", name] if name in ("Prev", "Stop", "Play", "Next") else [name])


@solves("click-pie click-pie-nodelay")
def pie_menu(page: Page) -> None:
    [name] = page.read('labeled "(.*)"')
    page.click('text "+"')
    # The slices grow for a second or two, and are drawn anew meanwhile.
    until(lambda: page.picture().crop(PIE) == page.picture().crop(PIE) and page.now("text", "-"), "the open menu")
    page.click(page.named("text", name))


def complete(page: Page, field: Line | str, start: str, pattern: str) -> None:
    page.type(field, start)
    item = page.find("item", pattern, all=True)[0]
    # By keys, since the list may wrap its lines anew under the pointer.
    page.key("Down", repeat=[line.ref for line in page.now("item", all=True)].index(item.ref) + 1)
    page.key("Return")


@solves("use-autocomplete use-autocomplete-nodelay")
def autocomplete(page: Page) -> None:
    start, end = page.read(r'starts with "(.*?)"(?:and ends with "(.*)")?\.')
    complete(page, "textfield", start, f"(?i)(?={re.escape(start)}).*{re.escape(end)}")
    page.submit()

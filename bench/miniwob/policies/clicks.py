"""Buttons, links, boxes, tabs and dialogs."""

import re

from page import Page, Stuck, quoted, solves, until


@solves("click-test")
def only_button(page: Page) -> None:
    page.click("button")


@solves("click-test-2 click-test-transfer click-button-sequence")
def buttons_in_turn(page: Page) -> None:
    for name in filter(None, page.read(r"Click button (\w+)(?:, then click button (\w+))?")):
        page.click(f"button {quoted(name)}")


@solves("click-button unicode-test")
def named_button(page: Page) -> None:
    page.click(page.named("button", *page.read('on the "(.*)" button')))


@solves("click-link")
def link(page: Page) -> None:
    page.click(page.named("text", *page.read('the link "(.*)"')))


@solves("click-dialog click-dialog-2")
def dialog(page: Page) -> None:
    [name] = page.read('"(.*)"')
    page.click(f"dialog > button {quoted('Close' if name == 'x' else name)}")


@solves("click-checkboxes click-checkboxes-large click-checkboxes-transfer click-option")
def boxes(page: Page) -> None:
    names = page.read("Select (.*) and click Submit")[0].split(", ")
    for box in page.find("checkbox|radio"):
        if box.name in names:
            page.set(box, True)
    page.submit()


@solves("click-widget")
def widget(page: Page) -> None:
    [kind] = page.read('Click on a "(.*)" widget')
    page.click(page.find("textfield" if kind == "text" else kind)[0])


@solves("focus-text focus-text-2")
def focus(page: Page) -> None:
    [place] = page.read(r"Focus into the (\d?)")
    page.click(f"textfield #{place or 1}")


@solves("click-tab")
def tab(page: Page) -> None:
    page.click("tab " + quoted(*page.read(r"Click on (.*)\.")))


@solves("click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard")
@solves("click-collapsible-2 click-collapsible-2-nodelay")
def link_behind_tabs(page: Page) -> None:
    [name] = page.read('the link "(.*)"')
    tabs = page.now("tab")
    for place in range(len(tabs) or 1):
        if tabs:
            page.set(tabs[place], True)
            page.find("scrollarea", re.escape(tabs[place].name))
        for word in page.now("text", re.escape(name), all=True):
            if "START" in page.click(word):
                return
    raise Stuck("no tab has the link")


@solves("click-collapsible click-collapsible-nodelay")
def collapsible(page: Page) -> None:
    page.click("tab #1")
    page.submit()


@solves("ascending-numbers")
def ascending(page: Page) -> None:
    # The first click covers the others.
    page.picture()
    for place in [page.box(f'text "{number}"').at() for number in range(1, 6)]:
        page.click_at(place)


@solves("grid-coordinate")
def grid(page: Page) -> None:
    x, y = map(int, page.read(r"\((-?\d),(-?\d)\)"))
    page.click(page.find("image")[(x + 2) * 5 + 2 - y])


@solves("odd-or-even")
def parity(page: Page) -> None:
    for row, number in enumerate(page.find("text", r"-?\d+"), 1):
        page.click(f'button "{"Odd" if int(number.name) % 2 else "Even"}" #{row}')
    page.submit()


@solves("generate-number")
def generate(page: Page) -> None:
    kind, bound = page.read(r"Generate an? (?:number )?(less|greater|odd|even)(?: than (\d+))?")
    limit = int(bound or 0)
    fitting = {"less": range(limit), "greater": range(limit + 1, 99), "odd": range(1, 99, 2), "even": range(0, 99, 2)}

    def fits() -> bool:
        page.click('button "Generate"')
        return int(page.find("text", r"\d+")[0].name) in fitting[kind]

    until(fits, "a fitting number")
    page.submit()


@solves("find-greatest")
def greatest(page: Page) -> None:
    numbers = []
    for place in range(3):
        cards = [line for line in page.tree()[1:] if line.role != "button"]
        page.click(cards[place])
        numbers.append(int(page.find("text", r"\d+")[0].name))
    if (best := numbers.index(max(numbers))) != 2:
        page.click(page.find("group")[best])
    page.submit()


@solves("navigate-tree")
def file_tree(page: Page) -> None:
    [name] = page.read('named "(.*)"')
    while not (found := page.now("text|item", re.escape(name))):
        page.click(page.find("group", ".*expandable.*")[0])
    page.click(found[-1])

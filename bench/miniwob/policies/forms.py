"""Fields to fill, from the instruction or from the page."""

import operator
import re
from datetime import datetime

from page import Page, quoted, solves


@solves("enter-text enter-text-dynamic")
def enter(page: Page) -> None:
    page.answer(*page.read('Enter "(.*)" into'))


@solves("enter-text-2")
def enter_in_case(page: Page) -> None:
    text, case = page.read(r'Type "(.*)" in all (\w+)')
    page.answer(text.upper() if case == "upper" else text.lower())


@solves("enter-password")
def password(page: Page) -> None:
    [secret] = page.read('password "(.*)" into')
    for field in page.find("textfield"):
        page.set(field, secret)
    page.submit()


@solves("login-user login-user-popup")
def login(page: Page) -> None:
    values = page.read('username "(.*)" and the password "(.*)" into')
    for field, value in zip(page.find("textfield"), values, strict=True):
        page.click(field)
        if page.now("button", "Cancel"):
            page.click('button "Cancel"')
        page.set(field, value)
    page.click("button")


@solves("enter-date")
def date(page: Page) -> None:
    page.answer(datetime.strptime(page.read(r"Enter (\S+) as")[0], "%m/%d/%Y").date())


@solves("enter-time")
def time(page: Page) -> None:
    page.answer(f"{datetime.strptime(page.read('Enter (.*) as the')[0], '%I:%M %p'):%H:%M}")


@solves("choose-list")
def dropdown(page: Page) -> None:
    page.set("combobox", *page.read("Select (.*) from the list"))
    page.submit()


@solves("click-scroll-list")
def several_of_a_list(page: Page) -> None:
    for name in page.read("Select (.*) from the scroll list")[0].split(", "):
        page.click(f"item {quoted(name)}", modifiers=["ctrl"])
    page.submit()


@solves("use-spinner")
def spinner(page: Page) -> None:
    [number] = map(int, page.read(r"Select (\S+) with"))
    if number:
        page.key("Up" if number > 0 else "Down", target="spinbutton", repeat=abs(number))
    page.submit()


@solves("simple-arithmetic")
def arithmetic(page: Page) -> None:
    left, sign, right = page.read(r"(-?\d+) ([-+x]) (-?\d+) =")
    page.answer({"+": operator.add, "-": operator.sub, "x": operator.mul}[sign](int(left), int(right)))


@solves("simple-algebra")
def algebra(page: Page) -> None:
    left, sign, right, total = page.read(r"(x|\d+) ([-+]) (x|\d+) = (-?\d+)")
    known = int(right if left == "x" else left)
    page.answer(int(total) - known if sign == "+" else int(total) + known if left == "x" else known - int(total))


@solves("guess-number")
def guess(page: Page) -> None:
    low, high = 0, 9
    while True:
        middle = (low + high) // 2
        page.set("spinbutton", middle)
        page.submit()
        if not (hint := page.read(f"(higher|lower) than {middle}|START")[0]):
            return
        low, high = (middle + 1, high) if hint == "higher" else (low, middle - 1)


def table(page: Page) -> dict[str, str]:
    return dict(row.name.split(" | ") for row in page.find("row"))


@solves("read-table")
def one_cell(page: Page) -> None:
    page.answer(table(page)[page.read("value of (.*) into")[0]])


@solves("read-table-2")
def two_cells(page: Page) -> None:
    values = table(page)
    for label, field in zip(page.find("text", ".*:"), page.find("textfield"), strict=True):
        page.set(field, values[label.name[:-1]])
    page.submit()


@solves("multi-layouts multi-orderings")
def movie_search(page: Page) -> None:
    genre, director, year = page.read(r"for (.*) movies directed by (.*) from year (\d+)")
    values = {"Genre": genre, "Director": director, "Year": year, "Date": year}
    labels = [found[0] for line in page.tree() if (found := re.search("|".join(values), line.name))]
    for label, field in zip(labels, page.find("textfield"), strict=True):
        page.set(field, values[label])
    page.click(page.find("button|text", "Submit|Search|Go!?")[-1])


@solves("form-sequence-2")
def radio_and_field(page: Page) -> None:
    radio, number, field = page.read(r'the (\d).. radio button and enter the number "(.*)" into the (\d)')
    page.set(f"radio #{radio}", True)
    page.set(f"textfield #{field}", number)
    page.submit()


@solves("sign-agreement")
def agreement(page: Page) -> None:
    name, button = page.read('Click the cancel|the name "(.*)" then press "(.*)"')
    if name:
        page.call("scroll", target="textarea", direction="down", pages=100)
        page.call("wait", target="textfield (not disabled)")
        page.set("textfield", name)
    page.click(f"button {quoted(button or 'Cancel')}")

"""Small apps, with several screens or long lists."""

import re

from page import Line, Page, solves

from .widgets import complete, pick_date


def after(lines: list[Line], start: Line, pattern: str) -> Line:
    return next(line for line in lines[lines.index(start) + 1 :] if re.fullmatch(pattern, line.name))


@solves("email-inbox email-inbox-delete email-inbox-forward email-inbox-important email-inbox-noscroll")
@solves("email-inbox-reply email-inbox-star-reply")
def email(page: Page) -> None:
    sender, reply, recipient, icon = page.read(
        r'by (.*) and (?:reply to them with the text "(.*)"|forward that email to (.*) \.|click the (trash|star))'
    )
    page.click(page.find("text", re.escape(sender), all=True)[0])
    if icon:
        page.call("wait", target='"#close-email"')
        page.click(f'".{icon}"')
        return
    page.click('"Reply"' if reply else '"Forward"')
    page.set("textarea" if reply else "textfield", reply or recipient)
    page.click('"#send-reply"' if reply else '"#send-forward"')


@solves("social-media")
def one_post(page: Page) -> None:
    user, action = page.read(r'user (@\w+) , click on the "(.*)"')
    lines = page.tree(all=True)
    post = next(line for line in lines if line.name == user)
    if action in ("Reply", "Retweet", "Like"):
        page.click(after(lines, post, rf"\.{action.lower()}"))
    else:
        page.click(after(lines, post, r"\.more"))
        page.click(page.find("item", f"{action}.*", all=True)[0])


@solves("social-media-all social-media-some")
def several_posts(page: Page) -> None:
    action, count, user = page.read(r'"(.*)" button on (all|\d+) posts? by (@\w+)')
    lines = page.tree(all=True)
    posts = [line for line in lines if line.name == user]
    for post in posts if count == "all" else posts[: int(count)]:
        page.click(after(lines, post, rf"\.{action.lower()}"))
    page.submit()


@solves("search-engine")
def search(page: Page) -> None:
    words, place = page.read(r'enter "(.*)" and press "Search", then find and click the (\d+)')
    page.set("textfield", words)
    page.click('button "Search"')
    sheet, row = divmod(int(place) - 1, 3)
    if sheet:
        page.click(f'link "{sheet + 1}"')
    page.click(page.find("link", all=True)[row])


@solves("phone-book")
def phone_book(page: Page) -> None:
    name, detail = page.read(r"Find (\S+) in the contact book and click on their (\w+)")
    while page.find("heading")[0].name != name:
        page.click('link ">"')
    page.click(f"link #{['phone', 'email', 'address'].index(detail) + 1}")


def book_best(page: Page, wish: str) -> None:
    offers = page.find("button", r"Book.*\$\d+", all=True)
    if "est" in wish and "cheap" not in wish:
        times = [re.findall(r"\d+", line.name) for line in page.find("text", r"\d+h \d+m", all=True)]
        measures = [60 * int(hours) + int(minutes) for hours, minutes in times]
    else:
        measures = [int(offer.name.partition("$")[2]) for offer in offers]
    page.click(offers[measures.index(min(measures) if wish in ("shortest", "cheapest") else max(measures))])


@solves("buy-ticket")
def ticket(page: Page) -> None:
    book_best(page, *page.read("(shortest|longest|cheapest|expensive)"))


@solves("book-flight book-flight-nodelay")
def flight(page: Page) -> None:
    wish, origin, destination, date = page.read(r"the (\w+) one-way flight from: (.*) to: (.*) on ([\d/]+)")
    for field, place in (('textfield "From"', origin), ('textfield "To"', destination)):
        complete(page, field, place, f".*{re.escape(place)}.*")
    pick_date(page, "textfield #3", date)
    page.click('button "Search"')
    book_best(page, wish)


@solves("order-food")
def food(page: Page) -> None:
    dishes, count, kind = page.read(r"one of each item: (.*)|Order (\d+) items that are (.*)")
    lines = page.tree(all=True)
    for name in dishes.split(", ") if dishes else [kind] * int(count):
        page.click(after(lines, next(line for line in lines if line.name == name), r"\+"))
    page.click('button "Order!"')


@solves("stock-market")
def stock(page: Page) -> None:
    [limit] = page.read(r"less than \$(\d+\.\d+)")
    while float(*page.read(r"price: \$(\d+\.\d+)")) > float(limit):
        pass
    page.click('button "Buy"')

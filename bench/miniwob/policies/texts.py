"""Reading, selecting, copying and scrolling text."""

import re

from page import Page, solves


@solves("copy-paste copy-paste-2")
def copy(page: Page) -> None:
    [place] = page.read(r"Copy the text (?:in|from) the (\d?)")
    page.call("select", target=f"textarea #{place or 1}")
    page.key("ctrl+c")
    page.key("ctrl+v", target="textfield")
    page.submit()


@solves("highlight-text highlight-text-2")
def highlight(page: Page) -> None:
    [place] = page.read(r"Highlight the text in the (\d?)")
    page.call("select", target=page.find("text|paragraph", all=True)[int(place or 1)])
    page.submit()


@solves("find-word")
def nth_word(page: Page) -> None:
    [place] = page.read(r"Find the (\d+|last)")
    words = re.findall(r"\w+", page.find("paragraph")[-1].name)
    page.answer(words[-1 if place == "last" else int(place) - 1])


@solves("scroll-text")
def last_word(page: Page) -> None:
    page.answer(re.findall(r"\w+", page.value("textarea"))[-1])


@solves("scroll-text-2")
def scroll_to_an_end(page: Page) -> None:
    [end] = page.read("to the (top|bottom)")
    page.call("scroll", target="textarea", direction="up" if end == "top" else "down", pages=100)
    page.submit()


@solves("text-transform")
def distorted(page: Page) -> None:
    page.answer("".join(letter.name for letter in page.find("text")[1:]))


@solves("text-editor")
def style(page: Page) -> None:
    word, style, color = page.read(r"(?:the text (\S+)|everything) the (?:style (\w+)|color (\w+))")
    if word:
        text = page.find("paragraph")[-1].name
        before, after = re.split(rf"(?<!\S){re.escape(word)}(?!\S)", text, maxsplit=1)
        page.call("select", target="textarea", text=word, prefix=before, suffix=after)
    else:
        page.key("ctrl+a", target="textarea")
    if style:
        page.click(page.find("button", rf"\.ql-{style[:4]}.*")[0])
    else:
        page.click(page.find(name=r"\.ql-picker-label.*")[0])
        swatches = ["black", "red", "orange", "yellow", "green", "blue", "purple"]
        page.click(page.find(name=r"\.ql-picker-item.*")[swatches.index(color)])
    page.submit()


@solves("terminal")
def terminal(page: Page) -> None:
    [extension] = page.read(r"no file extension|the extension (\.\S+)")
    page.type("textfield", "ls\n")
    files = page.read(r"\$ ls\n(.*)")[0].split()
    page.type("textfield", f"rm {next(file for file in files if ''.join(file.partition('.')[1:]) == extension)}\n")

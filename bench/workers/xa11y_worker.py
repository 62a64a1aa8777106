"""xa11y. It acts on elements that it has found before, and searches for the effect."""

import time
from functools import cache

import xa11y
from serve import Step, serve

ROLES = {"textfield": "text_field", "textarea": "text_area", "checkbox": "check_box", "radio": "radio_button"}
app = cache(xa11y.App.by_pid)
real_input = cache(xa11y.input_sim)


@cache
def element(pid: int, role: str, name: str) -> xa11y.Element:
    return app(pid).locator(f'{ROLES.get(role, role)}[name="{name}"]').first().element()


def act(step: Step) -> str | bytes | None:
    args, pid, bounds = step["args"], step["window"]["pid"], step["window"]["bounds"]

    def target() -> xa11y.Element:
        return element(pid, step["role"], step["name"])

    def point(x: int, y: int) -> tuple[int, int]:
        return bounds[0] + x, bounds[1] + y

    match step["tool"]:
        case "list":
            return "\n".join(str(window.name) for each in xa11y.App.list() for window in each.windows())
        case "observe":
            return app(pid).dump()
        case "screenshot":
            return xa11y.screenshot(region=None if "display" in args else tuple(bounds)).to_png()
        case "click" if "target" in args:
            target().press()
        case "click":
            real_input().click(point(args["x"], args["y"]))
        case "set":
            target().set_value(args["value"])
        case "type":
            target().type_text(args["text"])
        case "key":
            target().focus()
            real_input().press(args["keys"])
        case "select":
            start = len(args["prefix"])
            target().select_text(start, start + len(args["text"]))
        case "menu":
            element(pid, "menu_item", args["path"][-1]).press()
        case "scroll":
            real_input().scroll(point(args["x"], args["y"]), 0, 1 if args["direction"] == "down" else -1)
        case "drag":
            real_input().drag(*(point(*each) for each in args["path"]), duration=0)
        case "perform":
            app(pid).windows()[0].move_to(*args["bounds"][:2])
        case _:
            raise NotImplementedError
    return None


def do(step: Step) -> str | bytes | None:
    shown, sees, deadline = act(step), step["sees"], time.monotonic() + 3
    if shown is None and sees:
        field = "value" if step["tool"] in ("set", "type", "key") else "name"
        scope = f'{ROLES[step["role"]]}[name="{step["name"]}"]' if field == "value" else ""
        effect = app(step["window"]["pid"]).locator(f'{scope}[{field}*="{sees}"]').first()
        while not effect.exists():
            assert time.monotonic() < deadline, f"{sees} did not show"
    elif sees:
        assert sees in shown, f"{sees} did not show"
    return shown


serve(do)

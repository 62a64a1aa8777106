"""The self-test's window on Linux. It prints one line for each thing that arrives."""

import sys

try:
    import gi

    gi.require_version("Gtk", "3.0")
    gi.require_version("Gdk", "3.0")
except (ImportError, ValueError):
    print("GTK 3 for Python is missing; install python3-gi and gir1.2-gtk-3.0, or python3-gobject and gtk3")
    sys.exit(1)

from gi.repository import Gdk, GLib, Gtk


def report(line: str) -> None:
    sys.stdout.buffer.write(line.replace("\n", "\\n").encode() + b"\n")
    sys.stdout.buffer.flush()


def on_area(_area: Gtk.Widget, event: Gdk.Event) -> bool:
    if event.type == Gdk.EventType.BUTTON_PRESS:
        report("down " + {1: "left", 2: "middle", 3: "right"}.get(event.get_button()[1], "other"))
    elif event.type == Gdk.EventType.DOUBLE_BUTTON_PRESS:
        report("double")
    elif event.type == Gdk.EventType.MOTION_NOTIFY and event.get_state()[1] & Gdk.ModifierType.BUTTON1_MASK:
        report("drag")
    elif event.type == Gdk.EventType.SCROLL:
        report("wheel")
    return False


def on_key(_window: Gtk.Widget, event: Gdk.EventKey) -> bool:
    is_shortcut = bool(event.state & Gdk.ModifierType.CONTROL_MASK and event.keyval == Gdk.KEY_k)
    if is_shortcut:
        report("shortcut")
    return is_shortcut


def menu_bar() -> Gtk.Widget:
    bar, test, menu, ping = Gtk.MenuBar(), Gtk.MenuItem(label="Test"), Gtk.Menu(), Gtk.MenuItem(label="Ping")
    ping.connect("activate", lambda _: report("ping"))
    menu.append(ping)
    test.set_submenu(menu)
    bar.append(test)
    return bar


def controls() -> dict[str, Gtk.Widget]:
    press, agree, name = Gtk.Button(label="Press"), Gtk.CheckButton(label="Agree"), Gtk.Entry()
    notes, colour = Gtk.TextView(height_request=60), Gtk.ComboBoxText()
    volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
    for option in ("Red", "Green", "Blue"):
        colour.append_text(option)
    colour.set_active(0)
    area, style = Gtk.EventBox(width_request=260, height_request=80), Gtk.CssProvider()
    style.load_from_data(b"* { background: #3366cc }")
    area.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
    area.add_events(Gdk.EventMask.BUTTON_PRESS_MASK | Gdk.EventMask.POINTER_MOTION_MASK | Gdk.EventMask.SCROLL_MASK)
    area.connect("event", on_area)
    press.connect("clicked", lambda _: report("pressed"))
    agree.connect("toggled", lambda _: report(f"agree {str(agree.get_active()).lower()}"))
    name.connect("changed", lambda _: report(f"name {name.get_text()}"))
    notes.get_buffer().connect("changed", lambda buffer: report(f"notes {buffer.props.text}"))
    volume.connect("value-changed", lambda _: report(f"volume {volume.get_value():.0f}"))
    colour.connect("changed", lambda _: report(f"colour {colour.get_active_text()}"))
    return {"Press": press, "Agree": agree, "Name": name, "Notes": notes, "Volume": volume, "Colour": colour, "": area}


def main() -> None:
    window = Gtk.Window(title="deskhand self-test", focus_on_map=False)
    column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
    column.add(menu_bar())
    for name, control in controls().items():
        control.get_accessible().set_name(name)
        column.add(control)
    window.add(column)
    window.connect("key-press-event", on_key)
    window.connect("destroy", Gtk.main_quit)
    window.connect("map-event", lambda *_: GLib.idle_add(report, "ready") and False)
    window.show_all()
    GLib.io_add_watch(sys.stdin.fileno(), GLib.PRIORITY_DEFAULT, GLib.IOCondition.HUP, lambda *_: Gtk.main_quit())
    Gtk.main()


main()

"""Tests a desktop app on a desktop of its own: pytest examples/test_editor.py."""

from deskhand.sync import expect


def test_a_file_is_edited_and_saved(private_desktop, computer, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Buy tea.")
    private_desktop.launch("mousepad", notes)
    editor = computer.window(title="notes.txt", wait=10_000)
    page = editor.locator("textarea")
    expect(page).toHaveValue("Buy tea.")

    page.selectText("tea")
    page.type("coffee")
    editor.menu.select(["File", "Save"])

    # Until it is saved, the title starts with a star.
    computer.tools.wait(window=f"*{notes}", gone=True)
    assert notes.read_text() == "Buy coffee."

//! The test kit's own eyes: a witness that records nothing would let every "nothing was sent" pass.

use deskhand_testkit::{Toolkit, until_eq};

#[test]
fn the_cover_and_the_observer_see_real_input() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Xterm);
    desktop.run("xdotool", &["type", "hi"]);
    app.expect("Notes", "hi");

    let (cover, observer) = (desktop.cover(), desktop.observer());
    let before = observer.snapshot();
    desktop.run("xdotool", &["mousemove", "5", "7", "mousedown", "3"]);
    until_eq(|| cover.input(), ["button 3"]);
    desktop.run("xdotool", &["keydown", "q"]);
    until_eq(|| cover.input().into_iter().take(2).collect::<Vec<_>>(), ["button 3", "q"]);
    let during = observer.snapshot();
    assert_eq!((during.pointer, during.buttons_down, during.keys_down.len()), ((5, 7), vec![3], 1));
    desktop.run("xdotool", &["mouseup", "3", "keyup", "q"]);

    assert_eq!(cover.focus_losses(), 0);
    observer.focus(app.window.id);
    assert_eq!(cover.focus_losses(), 1);
    desktop.run("setxkbmap", &["de"]);
    let after = observer.snapshot();
    assert!(after.keymap != before.keymap && after.stacking != before.stacking && after.focus != before.focus);
}

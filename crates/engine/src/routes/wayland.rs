//! What toolkits accept on Wayland, where no input can be addressed to a window.

use deskhand_core::Role;
use deskhand_core::Toolkit::*;
use deskhand_core::outcome::Route::*;

use super::Gesture::*;
use super::{BROWSERS, Rule};

pub const RULES: &[Rule] = &[
    Rule::never(Semantic, &[Gtk3, LibreOffice], &[Focus], "GTK 3 asks for the person's focus along with an element's"),
    Rule::never(Semantic, &[Gtk4], &[Click], "GTK 4 only highlights an option that is selected this way")
        .when(|situation| situation.role == Some(Role::Option)),
    Rule::never(
        Semantic,
        &[Gtk3, Gtk4, Firefox],
        &[Edit],
        "without the focus, this toolkit drops a selection or hides it",
    )
    .when(|situation| {
        situation.action == "select" && situation.role.is_some_and(Role::holds_text) && !situation.window.focused
    }),
    Rule::never(Semantic, &[], &[Click], "the menu would stay open, and keep the keyboard")
        .when(|situation| matches!(situation.role, Some(Role::MenuItem | Role::Menu))),
    Rule::never(Semantic, BROWSERS, &[Press], "a page's menu may pick the entry under the pointer")
        .when(|situation| situation.role == Some(Role::MenuItem)),
    Rule::never(Semantic, &[], &[Press, Click, ContextClick], "on Wayland only real input opens a popup")
        .when(|situation| situation.opens_menu),
];

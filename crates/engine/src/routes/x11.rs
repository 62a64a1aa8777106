//! What toolkits accept on X11.

use deskhand_core::Role;
use deskhand_core::Toolkit::*;
use deskhand_core::outcome::Route::*;

use super::Gesture::*;
use super::Rule;

pub const RULES: &[Rule] = &[
    Rule::never(Background, &[Gtk4], &[], "GTK 4 ignores events sent to its windows"),
    Rule::never(Background, &[Terminal], &[], "this terminal ignores events sent to its window"),
    Rule::never(Background, &[Unknown, Java], &[], "this app is not known to accept events sent to its window"),
    Rule::never(Background, &[Qt], &[Click], "Qt takes the person's focus when a dropdown opens")
        .when(|situation| situation.role == Some(Role::Combobox)),
    Rule::never(Semantic, &[Qt], &[Click], "Qt takes the person's focus when a dropdown opens")
        .when(|situation| situation.role == Some(Role::Combobox) && !situation.desktop.private),
    Rule::never(Background, &[Qt], &[Wheel], "Qt ignores wheel events sent to its windows"),
    Rule::never(
        Background,
        &[LibreOffice],
        &[Hold, Drag],
        "LibreOffice follows the real pointer while a button is down",
    ),
    Rule::never(Background, &[LibreOffice], &[MultiClick], "Calc may take a double click sent to it for a single one"),
    Rule::never(Background, &[], &[], "a minimized window takes no events")
        .when(|situation| situation.window.minimized),
    Rule::never(Semantic, &[Gtk3, LibreOffice], &[Focus], "GTK 3 takes the person's focus along with an element's")
        .when(|situation| !situation.desktop.private),
    Rule::never(Semantic, &[Gtk4], &[Click], "GTK 4 only highlights an option that is selected this way")
        .when(|situation| situation.role == Some(Role::Option)),
    Rule::last(Semantic, &[Qt, Gtk4], &[Press], "the accessible press plays an animation first"),
];

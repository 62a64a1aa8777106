//! Tells which toolkit draws a window.

use std::fs;

use deskhand_core::{Toolkit, Window};

/// Files that a process has mapped. Browsers, LibreOffice and Qt's themes also load GTK, so the order matters.
const MAPPED: [(&str, Toolkit); 13] = [
    ("/libxul.so", Toolkit::Firefox),
    ("/libmergedlo.so", Toolkit::LibreOffice),
    ("/libvcllo.so", Toolkit::LibreOffice),
    ("/libQt6Gui.so", Toolkit::Qt),
    ("/libQt5Gui.so", Toolkit::Qt),
    ("_100_percent.pak", Toolkit::Chromium),
    ("/libawt_xawt.so", Toolkit::Java),
    ("/libtk8", Toolkit::Tk),
    ("/libtcl9tk", Toolkit::Tk),
    ("/libgtk-4.so", Toolkit::Gtk4),
    ("/libgtk-3.so", Toolkit::Gtk3),
    ("/UnityPlayer.so", Toolkit::GameEngine),
    ("/libUnrealEditor", Toolkit::GameEngine),
];

/// Without asking its app.
pub fn of_window(window: &Window) -> Toolkit {
    match window.class.to_lowercase().as_str() {
        "xterm" | "uxterm" | "urxvt" | "rxvt" => return Toolkit::Terminal,
        "blender" | "godot" => return Toolkit::GameEngine,
        _ => {}
    }
    let maps = fs::read(format!("/proc/{}/maps", window.pid)).unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let mapped = MAPPED.iter().find(|(file, _)| maps.contains(file));
    mapped.map_or(Toolkit::Unknown, |(_, toolkit)| of_process(*toolkit, window.pid))
}

/// Some programs take input in a way of their own, whichever toolkit they draw with.
pub fn of_process(drawn_with: Toolkit, pid: u32) -> Toolkit {
    match drawn_with {
        Toolkit::Chromium if is_electron(pid) => Toolkit::Electron,
        Toolkit::Qt if is_office(pid) => Toolkit::LibreOffice,
        toolkit => toolkit,
    }
}

pub fn is_office(pid: u32) -> bool {
    fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name.starts_with(b"soffice"))
}

fn is_electron(pid: u32) -> bool {
    let Ok(program) = fs::read_link(format!("/proc/{pid}/exe")) else { return false };
    ["app.asar", "app", "default_app.asar"].iter().any(|app| program.with_file_name("resources").join(app).exists())
}

/// By what an app says of itself.
pub fn named(name: &str, version: &str, pid: u32) -> Toolkit {
    match name.to_lowercase().as_str() {
        "gtk" if is_office(pid) => Toolkit::LibreOffice,
        "gtk" if version.starts_with('3') => Toolkit::Gtk3,
        "gtk" => Toolkit::Gtk4,
        "qt" => Toolkit::Qt,
        "chromium" => Toolkit::Chromium,
        "gecko" => Toolkit::Firefox,
        "vcl" => Toolkit::LibreOffice,
        "j2se-access-bridge" => Toolkit::Java,
        _ => Toolkit::Unknown,
    }
}

/// How to get a tree from an app that offers none.
pub fn advice(toolkit: Toolkit) -> &'static str {
    match toolkit {
        Toolkit::Chromium | Toolkit::Electron => {
            "close it and start it with `open`, or with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility"
        }
        Toolkit::Firefox => "close it and start it with `open`, or with GNOME_ACCESSIBILITY=1",
        Toolkit::Qt => "close it and start it with `open`, or with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
        Toolkit::Gtk3 | Toolkit::LibreOffice => "close it and start it with `open`, or without NO_AT_BRIDGE=1",
        Toolkit::Gtk4 => "close it and start it with `open`, or without GTK_A11Y=none",
        Toolkit::Java => "Java needs its ATK wrapper (libatk-wrapper-java)",
        Toolkit::Unknown => "its toolkit may offer none; a GTK 2 app needs libgail-common, libatk-adaptor and `open`",
        _ => "its toolkit offers none",
    }
}

pub fn offers_trees(toolkit: Toolkit) -> bool {
    !matches!(toolkit, Toolkit::Tk | Toolkit::Terminal | Toolkit::GameEngine)
}

//! Each command, once for every OS.

mod click;
mod clipboard;
pub mod control;
mod date;
mod drag;
mod find;
mod hold;
mod keyboard;
mod list;
mod menu;
mod observe;
mod open;
mod paste;
mod perform;
mod screenshot;
mod scroll;
mod select;
mod set;
mod wait;

use deskhand_core::command::Command;
use deskhand_core::keys::{Chord, Key, Named};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Platform, Result};

use crate::call::Call;

pub fn run<'a>(call: &'a Call<'a>, command: &'a Command) -> Result<Outcome> {
    match command {
        Command::List(arguments) => list::run(call, arguments),
        Command::Observe(arguments) => observe::run(call, arguments),
        Command::Screenshot(arguments) => screenshot::run(call, arguments),
        Command::Wait(arguments) => wait::run(call, arguments),
        Command::Open(arguments) => open::run(call, arguments),
        Command::Click(arguments) => click::run(call, arguments),
        Command::Type(arguments) => keyboard::type_text(call, arguments),
        Command::Key(arguments) => keyboard::key(call, arguments),
        Command::Set(arguments) => set::run(call, arguments),
        Command::Select(arguments) => select::run(call, arguments),
        Command::Scroll(arguments) => scroll::run(call, arguments),
        Command::Drag(arguments) => drag::run(call, arguments),
        Command::Perform(arguments) => perform::run(call, arguments),
        Command::Menu(arguments) => menu::run(call, arguments),
        Command::Clipboard(arguments) => clipboard::run(call, arguments),
        Command::Control(arguments) => control::run(call, arguments),
        Command::Find(arguments) => find::find(call, arguments),
        Command::Inspect(arguments) => find::inspect(call, arguments),
        Command::Pointer(arguments) => screenshot::pointer(call, arguments),
        Command::Hold(arguments) => hold::run(call, arguments),
        Command::Run(_) => Err(Code::Unsupported.because("`run` cannot be called from inside a run")),
    }
}

/// The keys of a `modifiers` argument.
fn held_keys(names: &Option<Vec<String>>) -> Result<Vec<Key>> {
    let chords = names.iter().flatten().map(|name| Chord::parse(name)).collect::<Result<Vec<_>>>()?;
    Ok(chords.into_iter().flat_map(|chord| chord.0).collect())
}

/// On a Mac, Control turns the left button into the right one.
fn is_control_click(call: &Call, keys: &[Key]) -> bool {
    call.backend.desktop.platform == Platform::MacOs && keys.contains(&Key::Named(Named::Control))
}

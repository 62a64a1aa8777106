//! KDE's compositor: a script for windows, and the interfaces that a desktop entry unlocks for input and screenshots.

mod devices;
mod screenshots;
mod script;

pub use devices::FakeInput;
pub use screenshots::Screenshots;
pub use script::Script;

pub const SERVICE: &str = "org.kde.KWin";

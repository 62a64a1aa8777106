//! Windows, input, capture and the clipboard on Wayland. Each comes from whichever protocol or service answers.
#![cfg(target_os = "linux")]

mod activity;
mod bus;
mod capture;
mod child;
mod clipboard;
mod device;
mod gnome;
mod guard;
pub mod helper;
mod input;
mod kwin;
mod layout;
mod link;
mod outputs;
mod portal;
mod session;
mod shell;
mod windows;
mod wlroots;

pub use child::{CHILD_MODE, child_main};
pub use session::{Address, Wayland};

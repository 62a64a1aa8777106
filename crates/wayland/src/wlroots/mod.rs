//! Compositors with the wlroots protocols, and sway's own socket.

pub mod devices;
pub mod pointer;
pub mod screencopy;
pub mod sway;
pub mod toplevels;

//! The Windows backend. All but `os` is free of Windows calls, and is tested on any host.

pub mod bitmap;
pub mod formats;
pub mod idle;
pub mod keys;
pub mod lines;
pub mod maths;
#[cfg(windows)]
mod os;
pub mod roles;
pub mod toolkit;
pub mod walk;

#[cfg(windows)]
pub use os::{
    connect,
    guard::serve_if_asked,
    job::detach,
    witness::{show as show_witness, witness},
};

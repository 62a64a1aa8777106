//! End-to-end tests: the real binary drives real apps, and the apps are the witnesses.
#![cfg(target_os = "linux")]

mod accessibility;
mod cli;
mod desktops;
mod dialects;
mod http;
mod kept;
mod launching;
mod manual;
mod matrix;
mod mcp;
mod mcp_clients;
mod office;
mod qt;
mod reference;
mod safety;
mod self_test;
mod setup;
mod support_table;
mod tasks;
mod traces;
mod wayland;
mod web;
mod wine;
mod witnesses;
mod x11;

use deskhand_testkit::{Desktop, Home};

const BINARY: &str = env!("CARGO_BIN_EXE_deskhand");

/// A user of its own, with a desktop.
fn desktop() -> Desktop {
    Desktop::start(BINARY)
}

/// A user of its own, without a desktop.
fn home() -> Home {
    Home::new(BINARY)
}

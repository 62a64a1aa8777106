//! The parts of the table.

mod acting;
mod apps;
mod desktops;
mod fronts;
mod jobs;
mod reading;
mod running;
mod scaling;
mod tasks;
mod wayland;

use deskhand_testkit::Desktop;

use crate::table::Row;

#[derive(Clone, Copy)]
pub struct Section {
    pub name: &'static str,
    pub title: &'static str,
    pub rows: fn() -> Vec<Row>,
}

pub const SECTIONS: [Section; 11] = [
    Section { name: "read", title: "First read by a new process", rows: reading::rows },
    Section { name: "click", title: "Click a button and see the effect, ms", rows: acting::clicks },
    Section { name: "act", title: "Other jobs in GTK 3, ms", rows: acting::others },
    Section { name: "apps", title: "Large apps, ms", rows: apps::rows },
    Section { name: "tasks", title: "Replies for whole tasks, bytes", rows: tasks::rows },
    Section { name: "fronts", title: "Each tool through MCP / CLI / run / Node / Python, ms", rows: fronts::rows },
    Section { name: "scale", title: "Growth: small → large, ms (ratio)", rows: scaling::rows },
    Section { name: "server", title: "The server", rows: running::server },
    Section { name: "soak", title: "10,000 clicks in GTK 3", rows: running::soak },
    Section { name: "desktops", title: "Private desktops", rows: desktops::rows },
    Section { name: "wayland", title: "Wayland (sway): the other → deskhand, ms (ratio)", rows: wayland::rows },
];

fn desktop() -> Desktop {
    Desktop::start(crate::binary())
}

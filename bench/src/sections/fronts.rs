//! Every tool through every front end.

use deskhand_testkit::Toolkit;

use super::{desktop, jobs};
use crate::drivers::Who;
use crate::stage::{Job, column};
use crate::table::{Cell, Row, Target};

const TOOLS: [(&str, Job); 17] = [
    ("click", jobs::click),
    ("list", jobs::list),
    ("observe", jobs::observe),
    ("screenshot", jobs::window_image),
    ("wait", jobs::wait),
    ("type", jobs::type_text),
    ("key", jobs::key),
    ("set", jobs::set),
    ("select", jobs::select),
    ("scroll", jobs::scroll),
    ("drag", jobs::drag),
    ("menu", jobs::menu),
    ("clipboard", jobs::clipboard),
    ("run", jobs::run),
    ("control", jobs::control),
    ("perform", jobs::place),
    ("open", jobs::open),
];

pub fn rows() -> Vec<Row> {
    let desktop = desktop();
    let fronts = [Who::DESKHAND, Who::Cli, Who::Run, Who::Node, Who::Python];
    let columns = fronts.map(|who| column(&desktop, Toolkit::Gtk3, who, &TOOLS));
    let tool = |(index, (name, _)): (usize, (&str, Job))| {
        let cells = columns.each_ref().map(|column| &column[index]);
        let text = cells.map(Cell::text).join(" / ");
        let figure = cells[0].figure().filter(|_| !cells.contains(&&Cell::Failed));
        Row::alone(format!("`{name}`"), Cell::Several(text, figure))
    };
    let overhead = |(name, front): (&str, usize)| {
        let extra = columns[front][0].figure().zip(columns[0][0].figure()).map(|(sdk, mcp)| sdk - mcp);
        Row::alone(format!("A click through {name}, over MCP's"), extra.map_or(Cell::Failed, Cell::Figure))
            .target(Target::AtMost(1.0))
    };
    TOOLS.into_iter().enumerate().map(tool).chain([("Node", 3), ("Python", 4)].map(overhead)).collect()
}

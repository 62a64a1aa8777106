//! Every tool through every front end.

use deskhand_testkit::Toolkit;

use super::{desktop, jobs};
use crate::drivers::Who;
use crate::measure::{cell, middle};
use crate::stage::{Job, Stage, column};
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

/// Compares clicks through plain MCP with those of `who`. They take turns, so that a drift in speed cancels out.
pub fn overhead(who: Who, compare: fn(f64, f64) -> f64) -> Option<f64> {
    let desktops = [desktop(), desktop()];
    let mut plain = Stage::new(&desktops[0], Toolkit::Gtk3, Who::DESKHAND);
    let mut other = Stage::new(&desktops[1], Toolkit::Gtk3, who);
    let pairs = (0..60).map(|_| Some(compare(plain.round(jobs::click)?, other.round(jobs::click)?)));
    pairs.collect::<Option<_>>().map(middle)
}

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
    let overhead = |who| {
        let extra = cell(|| overhead(who, |plain, sdk| sdk - plain));
        Row::alone(format!("What {who:?} adds to a click"), extra).target(Target::AtMost(1.0))
    };
    TOOLS.into_iter().enumerate().map(tool).chain([Who::Node, Who::Python].map(overhead)).collect()
}

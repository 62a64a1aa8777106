//! Large apps and a long real page.

use deskhand_testkit::{Desktop, Toolkit, XWindow, json};

use super::desktop;
use super::reading::compare;
use crate::drivers::{Step, Who};
use crate::measure::{cell, median, survive};
use crate::table::Target::Lead;
use crate::table::{Cell, Row};

/// From Debian's `python3-doc`: 700 KB.
const PAGE: &str = "/usr/share/doc/python3/html/library/stdtypes.html";

/// A name, the command, a part of the window's title, and a landmark that a read must show.
const APPS: [(&str, &str, &str, &str); 3] = [
    ("GIMP (GTK 2)", "GTK_MODULES=gail:atk-bridge gimp --no-splash", "Manipulation Program", "Filters"),
    ("Inkscape (GTK 3)", "inkscape /usr/share/inkscape/templates/default.svg", "default.svg - Inkscape", "File"),
    ("KWrite (KDE, Qt 5)", "kwrite /usr/share/common-licenses/GPL-3", "KWrite", "Settings"),
];

/// The first read beside the peers, and deskhand's other ways to look.
fn measure(desktop: &Desktop, window: &XWindow, landmark: &str) -> (Vec<Cell>, Cell) {
    let first = compare(desktop, window, landmark).map(|[ms, _]| ms);
    let mut driver = Who::DESKHAND.start(desktop);
    let steps = [
        Step::new("observe", json!({}), landmark),
        Step::new("observe", json!({"query": landmark}), "[ref="),
        Step::new("screenshot", json!({}), "frame="),
        Step::new("screenshot", json!({"marks": true}), "frame="),
    ];
    let times = steps.map(|step| cell(|| median(|| Some(driver.step(window, &step)?.ms))));
    let total = times.iter().map(Cell::figure).sum();
    (first.into(), Cell::Several(times.map(|time| time.text()).join(" / "), total))
}

pub fn rows() -> Vec<Row> {
    let programs = APPS.map(|(name, command, title, landmark)| {
        let measured = survive(|| {
            let desktop = desktop();
            let _app = desktop.launch("env", &command.split(' ').collect::<Vec<_>>(), title);
            measure(&desktop, &desktop.observer().window(title), landmark)
        });
        (name, measured)
    });
    let page = survive(|| {
        let desktop = desktop();
        let browser = desktop.fixture(Toolkit::Chromium).arg("--force-renderer-accessibility");
        measure(&desktop, &browser.arg(&format!("--page={PAGE}")).start().window, "Truth Value Testing")
    });
    let all = programs.into_iter().chain([("A 700 KB page in Chromium", page)]);
    let rows = all.flat_map(|(name, measured)| {
        let (first, others) = measured.unwrap_or((vec![Cell::Failed], Cell::Failed));
        [
            Row::new(format!("{name}: first read"), first).target(Lead(10.0)),
            Row::alone("Read again / search / screenshot / with marks", others),
        ]
    });
    rows.collect()
}

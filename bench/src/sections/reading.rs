//! The first read of a window by a process that has just started.

use deskhand_testkit::{Desktop, Toolkit, XWindow, json};

use super::desktop;
use crate::drivers::{Step, Who};
use crate::measure::{cell, median, survive};
use crate::stage::witness;
use crate::table::Target::Lead;
use crate::table::{Cell, Row};

enum App {
    /// The program, and a part of its title.
    Real(&'static str, &'static str),
    Witness(Toolkit, usize),
}

/// With a landmark that the read must show, and the leads in time and in bytes.
const APPS: [(&str, App, &str, f64, f64); 6] = [
    ("GTK 3 widget factory", App::Real("gtk3-widget-factory", "actory"), "checkbutton", 15.0, 1.0),
    ("GTK 4 widget factory", App::Real("gtk4-widget-factory", "actory"), "checkbutton", 20.0, 1.0),
    ("FeatherPad (Qt 5)", App::Real("featherpad", "Untitled"), "Undo", 15.0, 1.0),
    ("Qt Linguist (Qt 6)", App::Real("/usr/lib/qt6/bin/linguist", "Linguist"), "Phrases", 10.0, 1.0),
    ("A Qt 6 form", App::Witness(Toolkit::Qt6, 12), "Later", 10.0, 1.0),
    ("Chromium, a page with 150 rows", App::Witness(Toolkit::Chromium, 150), "Value 12", 40.0, 5.0),
];

/// The time of a first read, and the size of its tree. The app has been read before, so that nobody pays for waking it.
pub fn first_read(desktop: &Desktop, window: &XWindow, landmark: &str, who: Who) -> (Option<f64>, usize) {
    let mut bytes = 0;
    let ms = median(|| {
        let read = who.start(desktop).step(window, &Step::new("observe", json!({}), landmark))?;
        bytes = read.text.len();
        Some(read.ms)
    });
    (ms, bytes)
}

pub fn await_landmark(desktop: &Desktop, window: &XWindow, landmark: &str) {
    Who::DESKHAND.connect(desktop).ok("wait", json!({"window": window.title, "text": landmark}));
}

pub fn compare(desktop: &Desktop, window: &XWindow, landmark: &str) -> [[Cell; 2]; 4] {
    survive(|| await_landmark(desktop, window, landmark));
    Who::RIVALS.map(|who| {
        let mut bytes = None;
        let mut read = || {
            let (ms, size) = first_read(desktop, window, landmark, who);
            bytes = Some(Cell::Figure(size as f64));
            ms
        };
        let ms = if who.takes_part() { cell(&mut read) } else { Cell::NotRun };
        [ms.clone(), bytes.unwrap_or(ms)]
    })
}

pub fn rows() -> Vec<Row> {
    let (mut times, mut sizes) = (Vec::new(), Vec::new());
    for (name, app, landmark, faster, smaller) in APPS {
        let cells = survive(|| {
            let desktop = desktop();
            match app {
                App::Real(program, title) => {
                    let _app = desktop.launch(program, &[], title);
                    compare(&desktop, &desktop.observer().window(title), landmark)
                }
                App::Witness(toolkit, rows) => compare(&desktop, &witness(&desktop, toolkit, rows).window, landmark),
            }
        });
        let part = |index: usize| cells.iter().flatten().map(|pair| pair[index].clone()).collect::<Vec<_>>();
        times.push(Row::new(format!("{name}, ms"), part(0)).target(Lead(faster)));
        sizes.push(Row::new(format!("{name}, bytes"), part(1)).target(Lead(smaller)));
    }
    times.into_iter().chain(sizes).collect()
}

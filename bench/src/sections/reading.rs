//! The first read of a window by a process that has just started.

use deskhand_testkit::{Desktop, Toolkit, XWindow, json};

use super::desktop;
use crate::drivers::{Sample, Step, Who};
use crate::measure::{medians_in_turn, survive};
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

/// The app has been read before, so that nobody pays for waking it.
pub fn first_read(desktop: &Desktop, window: &XWindow, landmark: &str, who: Who) -> Option<Sample> {
    who.start(desktop).step(window, &Step::new("observe", json!({}), landmark))
}

pub fn await_landmark(desktop: &Desktop, window: &XWindow, landmark: &str) {
    Who::DESKHAND.connect(desktop).ok("wait", json!({"window": window.title, "text": landmark}));
}

pub fn compare(desktop: &Desktop, window: &XWindow, landmark: &str) -> [[Cell; 2]; 4] {
    survive(|| await_landmark(desktop, window, landmark));
    let mut bytes = [0; 4];
    let times = medians_in_turn([0, 1, 2, 3], |index| {
        let who = Some(Who::RIVALS[index]).filter(|who| who.takes_part())?;
        let read = first_read(desktop, window, landmark, who)?;
        bytes[index] = read.text.len();
        Some(read.ms)
    });
    std::array::from_fn(|index| match &times[index] {
        _ if !Who::RIVALS[index].takes_part() => [Cell::NotRun, Cell::NotRun],
        Cell::Figure(ms) => [Cell::Figure(*ms), Cell::Figure(bytes[index] as f64)],
        other => [other.clone(), other.clone()],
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

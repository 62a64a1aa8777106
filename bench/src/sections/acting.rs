//! Actions and screenshots, beside the peers.

use deskhand_testkit::{Desktop, Toolkit, json};

use super::{desktop, jobs};
use crate::drivers::{Server, Step, Who};
use crate::measure::{cell, median};
use crate::stage::{Job, Stage, column};
use crate::table::Target::{self, Lead};
use crate::table::{Cell, Row};

const PRIVATE: Who = Who::Mcp(&["--desktop", Desktop::NAME]);

pub fn clicks() -> Vec<Row> {
    let desktop = desktop();
    let click = |toolkit, who| column(&desktop, toolkit, who, &[("click", jobs::click)]).remove(0);
    let mut rows = Vec::new();
    for (name, toolkit, target) in [
        ("GTK 3", Toolkit::Gtk3, Lead(3.0)),
        ("Qt 5", Toolkit::Qt5, Lead(2.0)),
        ("Qt 6", Toolkit::Qt6, Lead(20.0)),
        ("Chromium", Toolkit::Chromium, Lead(2.0)),
        ("GTK 4, which animates the press for 250 ms", Toolkit::Gtk4, Target::None),
    ] {
        let mut cells = Who::RIVALS.map(|who| click(toolkit, who));
        rows.push(Row::new(name, cells.clone()).target(target));
        if toolkit == Toolkit::Gtk4 {
            cells[0] = click(toolkit, PRIVATE);
            rows.push(Row::new("GTK 4 on a private desktop", cells).target(Lead(2.0)));
        }
    }
    rows
}

const OTHERS: [(&str, Job, f64); 15] = [
    ("List the windows", jobs::list, 2.0),
    ("Read an unchanged window again", jobs::observe, 2.0),
    ("Read a window that has changed", jobs::observe_changed, 2.0),
    ("PNG of a 900x640 window", jobs::window_image, 3.0),
    ("PNG of the display", jobs::display_image, 4.0),
    ("Set a field and see it", jobs::set, 2.0),
    ("Type 530 characters and see them", jobs::type_text, 2.0),
    ("Press a key and see it", jobs::key, 2.0),
    ("Select a word", jobs::select, 2.0),
    ("Pick from the menu bar and see the effect", jobs::menu, 2.0),
    ("Click a pixel and see the effect", jobs::click_pixel, 2.0),
    ("Scroll and see the effect", jobs::scroll, 2.0),
    ("Drag and see the effect", jobs::drag, 2.0),
    ("Write and read the clipboard", jobs::clipboard, 2.0),
    ("Move a window", jobs::place, 2.0),
];

pub fn others() -> Vec<Row> {
    let desktop = desktop();
    let columns =
        Who::RIVALS.map(|who| column(&desktop, Toolkit::Gtk3, who, &OTHERS.map(|(name, job, _)| (name, job))));
    let row = |(index, (name, _, lead)): (usize, (&str, Job, f64))| {
        Row::new(name, columns.each_ref().map(|column| column[index].clone())).target(Lead(lead))
    };
    OTHERS.into_iter().enumerate().map(row).chain([form_row(&desktop)]).collect()
}

/// Twenty steps, each with a check of its effect.
fn form(round: usize) -> Vec<Step> {
    let five = |pass| {
        let (number, name) = (round * 4 + pass, r#"textfield "Name""#);
        let [first, second, notes] = ["Ada", "Grace", "Note"].map(|word| format!("{word} {number}."));
        let add = |count| Step::new("click", json!({"target": r#"button "Add one""#}), &format!("Count: {count}"));
        [
            Step::new("set", json!({"target": name, "value": first}), &first),
            add(number * 2 + 1),
            Step::new("set", json!({"target": r#"textarea "Notes""#, "value": notes}), &notes),
            Step::new("set", json!({"target": name, "value": second}), &second),
            add(number * 2 + 2),
        ]
    };
    (0..4).flat_map(five).collect()
}

fn form_row(desktop: &Desktop) -> Row {
    let fill = |who: Who| {
        let mut stage = Stage::new(desktop, Toolkit::Gtk3, who);
        let mut script = (who == Who::DESKHAND).then(|| Server(who.connect(desktop)));
        median(|| {
            let (steps, window) = (form(stage.round), &stage.app.window);
            let ms = match &mut script {
                Some(server) => server.run(window, &steps).ms,
                None => steps.iter().map(|step| Some(stage.driver.step(window, step)?.ms)).sum::<Option<f64>>()?,
            };
            stage.round += 1;
            stage.confirm("Count", stage.round * 8);
            stage.confirm("Name", steps[18].sees.as_str());
            stage.confirm("Notes", steps[17].sees.as_str());
            Some(ms)
        })
    };
    let cells =
        Who::RIVALS.map(|who| if who != Who::Cua && who.takes_part() { cell(|| fill(who)) } else { Cell::NotRun });
    Row::new("A 20-step form with checks, in one `run`", cells).target(Lead(2.0))
}

//! Cost follows what is visible.

use deskhand_testkit::{Desktop, Toolkit, json};

use super::reading::{await_landmark, first_read};
use super::{desktop, jobs};
use crate::drivers::{Step, Who};
use crate::measure::{cell, median};
use crate::stage::{Stage, witness};
use crate::table::{Cell, Row, Target, number};

/// `most` is the ratio that the job itself may need.
fn growth(job: &str, sizes: [usize; 2], most: f64, measure: impl Fn(&Desktop, usize) -> Option<f64>) -> Row {
    let [small, large] = sizes.map(|size| cell(|| measure(&desktop(), size)));
    let ratio = large.figure().zip(small.figure()).map(|(large, small)| large / small);
    let text = format!("{} → {} ({})", small.text(), large.text(), ratio.map(number).unwrap_or_default());
    Row::alone(job.replace("{}", &format!("{} → {}", sizes[0], sizes[1])), Cell::Several(text, ratio))
        .target(Target::AtMost(most))
}

fn read_table(desktop: &Desktop, toolkit: Toolkit, rows: usize) -> Option<f64> {
    let app = witness(desktop, toolkit, rows);
    await_landmark(desktop, &app.window, "Value 12");
    median(|| Some(first_read(desktop, &app.window, "Value 12", Who::DESKHAND)?.ms))
}

fn read_sheet(desktop: &Desktop, rows: usize) -> Option<f64> {
    let sheet = desktop.file("sheet.fods");
    let row = |row| format!(r#"<t:table-row><t:table-cell><x:p>Value {row}</x:p></t:table-cell></t:table-row>"#);
    let namespace = "urn:oasis:names:tc:opendocument:xmlns";
    let document = format!(
        r#"<?xml version="1.0"?><office:document xmlns:office="{namespace}:office:1.0" xmlns:t="{namespace}:table:1.0"
        xmlns:x="{namespace}:text:1.0" office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
        <office:body><office:spreadsheet><t:table>{}</t:table></office:spreadsheet></office:body></office:document>"#,
        (1..=rows).map(row).collect::<String>()
    );
    std::fs::write(&sheet, document).unwrap();
    // A reader that lists a sheet's cells drives Calc to many gigabytes.
    let calc = "--data=2000000000 env SAL_USE_VCLPLUGIN=gtk3 soffice --nologo --norestore --view sheet.fods";
    let _calc = desktop.launch("prlimit", &calc.split(' ').collect::<Vec<_>>(), "sheet.fods");
    let window = desktop.observer().window("sheet.fods");
    await_landmark(desktop, &window, "Value 12");
    median(|| Some(first_read(desktop, &window, "Value 12", Who::DESKHAND)?.ms))
}

fn list_windows(desktop: &Desktop, count: usize) -> Option<f64> {
    let open = |index| desktop.fixture(Toolkit::Xterm).title(&format!("Terminal {index}.")).start();
    let apps: Vec<_> = (1..=count).map(open).collect();
    let (mut driver, step) = (Who::DESKHAND.start(desktop), Step::new("list", json!({}), &apps[count - 1].title));
    median(|| Some(driver.step(&apps[0].window, &step)?.ms))
}

pub fn rows() -> Vec<Row> {
    let table = |name: &str, toolkit, sizes| {
        growth(&format!("First read of {{}} rows in {name}"), sizes, 2.0, |desktop, rows| {
            read_table(desktop, toolkit, rows)
        })
    };
    let gtk3 = |desktop: &Desktop, rows, job: &dyn Fn(&mut Stage) -> Option<f64>| {
        let mut stage = Stage::with_rows(desktop, Toolkit::Gtk3, rows, Who::DESKHAND);
        median(|| stage.round(job))
    };
    vec![
        table("GTK 3", Toolkit::Gtk3, [100, 100_000]),
        table("GTK 4", Toolkit::Gtk4, [100, 100_000]),
        table("Qt 6", Toolkit::Qt6, [100, 100_000]),
        table("Chromium", Toolkit::Chromium, [150, 1500]),
        growth("First read of {} rows in Calc", [50, 5000], 2.0, read_sheet),
        growth("A click beside {} rows in GTK 3", [100, 100_000], 2.0, |desktop, rows| {
            gtk3(desktop, rows, &jobs::click)
        }),
        growth("Type {} characters", [500, 5000], 10.0, |desktop, length| {
            gtk3(desktop, 12, &|stage| jobs::type_characters(stage, length))
        }),
        growth("List {} windows", [2, 20], 10.0, list_windows),
    ]
}

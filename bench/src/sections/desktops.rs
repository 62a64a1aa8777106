//! What a private desktop costs, alone and in a crowd.

use deskhand_testkit::{Desktop, Toolkit, family, is_running, json};

use super::desktop;
use crate::measure::{cell, median, timed};
use crate::table::Target::AtMost;
use crate::table::{Cell, Row};

const CROWD: usize = 16;

/// Proportional set size: a page that several processes share counts once in all.
fn megabytes(desktop: &Desktop) -> f64 {
    let kilobytes = |pid| {
        let text = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
        text.split_once("Pss:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    };
    family(desktop.supervisor).into_iter().filter_map(kilobytes).sum::<f64>() / 1024.0
}

/// Each types its own number into a terminal. Gives the desktops that heard anything else, and the processes left over.
fn crosstalk(desktops: Vec<Desktop>) -> usize {
    let work = |(number, desktop): (usize, &Desktop)| {
        let (app, text) = (desktop.witness(Toolkit::Xterm), format!("desktop {number} alone"));
        desktop.private_mcp(&[]).ok("type", json!({"window": app.title, "text": text}));
        app.expect("Notes", text.as_str());
        (app, text)
    };
    let apps: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = desktops.iter().enumerate().map(|each| scope.spawn(move || work(each))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let confused = apps.iter().filter(|(app, text)| app.value("Notes") != text.as_str()).count();
    let processes: Vec<_> = desktops.iter().flat_map(|desktop| family(desktop.supervisor)).collect();
    drop(desktops);
    confused + processes.into_iter().filter(|pid| is_running(*pid)).count()
}

pub fn rows() -> Vec<Row> {
    let start = cell(|| median(|| Some(timed(desktop).1)));
    let alone = cell(|| Some(megabytes(&desktop())));
    let (crowd, ms) = timed(|| [(); CROWD].map(|()| std::thread::spawn(desktop)).map(|thread| thread.join().unwrap()));
    let each = crowd.iter().map(megabytes).sum::<f64>() / CROWD as f64;
    vec![
        Row::alone("Start one, ms", start).target(AtMost(500.0)),
        Row::alone(format!("Start {CROWD} at once, ms"), Cell::Figure(ms)),
        Row::alone("Memory of one, empty, MB", alone),
        Row::alone(format!("Memory of each of {CROWD}, MB"), Cell::Figure(each)),
        Row::alone(
            format!("Stray keys and left-over processes after {CROWD} typed at once"),
            cell(|| Some(crosstalk(crowd.into()) as f64)),
        )
        .target(AtMost(0.0)),
    ]
}

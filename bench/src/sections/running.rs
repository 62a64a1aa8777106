//! What the server costs to start, to keep, and to use for a long time.

use std::time::{Duration, Instant};

use deskhand_testkit::{Desktop, Toolkit, json, memory_kb};

use super::{desktop, fronts, jobs};
use crate::drivers::{Step, Who};
use crate::measure::{cell, median, middle, survive, timed};
use crate::stage::Stage;
use crate::table::Target::AtMost;
use crate::table::{Cell, Row};

fn megabytes(pid: Option<u32>) -> Option<f64> {
    Some(memory_kb(pid?) as f64 / 1024.0)
}

/// Of all its threads.
fn cpu_ms(pid: u32) -> f64 {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let nanoseconds =
        |path: std::path::PathBuf| std::fs::read_to_string(path).ok()?.split(' ').next()?.parse::<f64>().ok();
    threads.filter_map(|thread| nanoseconds(thread.path().join("schedstat"))).sum::<f64>() / 1e6
}

/// Percent of a core, from one second after it has read a window.
fn idle(desktop: &Desktop, option: &str, who: Who) -> Option<f64> {
    let (app, mut driver) = (desktop.fixture(Toolkit::Gtk3).rows(12).arg(option).start(), who.start(desktop));
    driver.step(&app.window, &Step::new("observe", json!({}), "Add one"))?;
    std::thread::sleep(Duration::from_secs(1));
    let before = cpu_ms(driver.pid()?);
    let ((), ms) = timed(|| std::thread::sleep(Duration::from_millis(1500)));
    Some(((cpu_ms(driver.pid()?) - before) / ms * 100.0).max(0.0))
}

fn tracing_overhead(desktop: &Desktop) -> Option<f64> {
    let folder = desktop.file("trace");
    let options = Box::leak(Box::new(["--trace", folder.to_str()?.to_owned().leak()]));
    let percent = fronts::overhead(Who::Mcp(options), |plain, traced| (traced / plain - 1.0) * 100.0);
    assert!(folder.read_dir().is_ok_and(|mut files| files.next().is_some()), "nothing was traced");
    percent
}

pub fn server() -> Vec<Row> {
    let desktop = desktop();
    let both = |job: &str, measure: &dyn Fn(Who) -> Option<f64>| {
        Row::new(
            job,
            [Who::DESKHAND, Who::Cua].map(|who| if who.takes_part() { cell(|| measure(who)) } else { Cell::NotRun }),
        )
    };
    let tool_list =
        |who: Who| Some(who.connect(&desktop).request("tools/list", json!({})).get("result")?.to_string().len() as f64);
    let memory = |who| {
        let mut stage = Stage::new(&desktop, Toolkit::Gtk3, who);
        for job in [jobs::click, jobs::window_image, jobs::display_image] {
            stage.round(job)?;
        }
        megabytes(stage.driver.pid())
    };
    vec![
        both("From start to the answer to `initialize`, ms", &|who| median(|| Some(timed(|| who.connect(&desktop)).1)))
            .target(AtMost(20.0)),
        both("`tools/list`, bytes", &tool_list).target(AtMost(14_000.0)),
        both("Memory after a read, a click and two screenshots, MB", &memory).target(AtMost(30.0)),
        both("CPU when idle, % of a core", &|who| idle(&desktop, "--echo", who)).target(AtMost(0.1)),
        both("The same beside an app that animates", &|who| idle(&desktop, "--animate", who)).target(AtMost(0.1)),
        Row::alone("What `--trace` adds to a click, %", cell(|| tracing_overhead(&desktop))).target(AtMost(20.0)),
    ]
}

const STEPS: usize = 10_000;
const LONGEST: Duration = Duration::from_secs(150);
/// Memory and X resources are first counted after this many.
const WARM: usize = 500;

pub fn soak() -> Vec<Row> {
    let desktop = desktop();
    let (observer, mut stage) = (desktop.observer(), Stage::new(&desktop, Toolkit::Gtk3, Who::DESKHAND));
    let held = |stage: &Stage| (megabytes(stage.driver.pid()).unwrap(), f64::from(observer.resources()));
    let (began, mut early, mut times, mut wrong) = (Instant::now(), held(&stage), Vec::new(), 0);
    while times.len() < STEPS && began.elapsed() < LONGEST {
        let sees = format!("Count: {}\"", times.len() + wrong + 1);
        match survive(|| stage.step("click", json!({"target": r#"button "Add one""#}), &sees)).flatten() {
            Some(sample) => times.push(sample.ms),
            None if wrong < 10 => wrong += 1,
            None => break,
        }
        if times.len() == WARM {
            early = held(&stage);
        }
    }
    let (late, good) = (held(&stage), times.len());
    let wrong = cell(|| {
        stage.confirm("Count", good + wrong);
        Some(wrong as f64)
    });
    let change = |early: f64, late: f64| {
        let [from, to] = [early, late].map(crate::table::number);
        Cell::Several(format!("{from} → {to}"), Some(late - early))
    };
    vec![
        Row::alone("Stale replies and errors", wrong).target(AtMost(0.0)),
        Row::alone(format!("Clicks left undone after {LONGEST:?}"), Cell::Figure((STEPS - good) as f64))
            .target(AtMost(0.0)),
        Row::alone("Median time of a click, ms", cell(|| Some(middle(times)))),
        Row::alone("Memory at the end, MB", Cell::Figure(late.0)).target(AtMost(30.0)),
        Row::alone(format!("Growth of memory from click {WARM}, MB"), change(early.0, late.0)).target(AtMost(1.0)),
        Row::alone(format!("Growth of X resources from click {WARM}"), change(early.1, late.1)).target(AtMost(0.0)),
    ]
}

//! One driver in front of one witness app.

use deskhand_testkit::{Desktop, Toolkit, Value, Witness, json};

use crate::drivers::{Driver, Sample, Step, Who};
use crate::measure::{cell, confirm, median};
use crate::table::Cell;

/// Does one round, and gives the time of the step that it is about.
pub type Job = fn(&mut Stage) -> Option<f64>;

pub struct Stage<'a> {
    pub desktop: &'a Desktop,
    pub driver: Box<dyn Driver + 'a>,
    pub app: Witness,
    /// Counts up over all jobs, so that each round can ask for something new.
    pub round: usize,
}

impl<'a> Stage<'a> {
    /// Its table is short enough to be all on the screen, since the peers also walk what is hidden.
    pub fn new(desktop: &'a Desktop, toolkit: Toolkit, who: Who) -> Self {
        Self::with_rows(desktop, toolkit, 12, who)
    }

    /// Returns once the driver has read the window, as an agent would have before it acts.
    pub fn with_rows(desktop: &'a Desktop, toolkit: Toolkit, rows: usize, who: Who) -> Self {
        let driver = who.start(desktop);
        let mut stage = Self { desktop, driver, app: witness(desktop, toolkit, rows), round: 0 };
        confirm("a first read", || {
            stage.step("observe", json!({}), "").is_some_and(|read| read.text.contains("Add one"))
        });
        stage
    }

    /// Calls a tool until it has shown the words `sees`.
    pub fn step(&mut self, tool: &'static str, args: Value, sees: &str) -> Option<Sample> {
        self.driver.step(&self.app.window, &Step::new(tool, args, sees))
    }

    /// The app's own record must show this.
    #[track_caller]
    pub fn confirm(&self, name: &str, value: impl Into<Value>) {
        let value = value.into();
        confirm(&format!("{name} = {value}"), || self.app.value(name) == value);
    }

    pub fn round(&mut self, job: impl Fn(&mut Stage) -> Option<f64>) -> Option<f64> {
        self.round += 1;
        job(self)
    }

    pub fn median(&mut self, job: Job) -> Option<f64> {
        median(|| self.round(job))
    }
}

pub fn witness(desktop: &Desktop, toolkit: Toolkit, rows: usize) -> Witness {
    // The peers get no page from Chromium without its flag.
    let flag = if toolkit == Toolkit::Chromium { "--force-renderer-accessibility" } else { "--echo" };
    desktop.fixture(toolkit).rows(rows).arg(flag).start()
}

/// One cell for each job. After a failure the next job gets a new app and a new driver.
pub fn column(desktop: &Desktop, toolkit: Toolkit, who: Who, jobs: &[(&str, Job)]) -> Vec<Cell> {
    let mut kept = None;
    let mut measure = |(name, job): &(&str, Job)| {
        let figure = cell(|| {
            let mut stage = kept.take().unwrap_or_else(|| Stage::new(desktop, toolkit, who));
            let figure = stage.median(*job);
            kept = Some(stage);
            figure
        });
        if figure == Cell::Failed {
            eprintln!("  ! that was {who:?} on {toolkit:?}: {name}");
        }
        figure
    };
    jobs.iter().map(|job| if who.takes_part() { measure(job) } else { Cell::NotRun }).collect()
}

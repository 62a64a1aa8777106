//! Sampling, and the checks that a sample counts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::table::Cell;

/// `None` if it panicked.
pub fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// `job` gives `None` where the driver has no way to do it.
pub fn cell(job: impl FnOnce() -> Option<f64>) -> Cell {
    survive(job).map_or(Cell::Failed, |figure| figure.map_or(Cell::Cannot, Cell::Figure))
}

/// With the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64() * 1e3)
}

/// The median of as many rounds as fit in 0.5 s: at most 101, and at least 3 unless two take over 3 s.
pub fn median(mut round: impl FnMut() -> Option<f64>) -> Option<f64> {
    let (began, mut samples) = (Instant::now(), Vec::new());
    loop {
        samples.push(round()?);
        let seconds = began.elapsed().as_secs_f64();
        if matches!((samples.len(), seconds), (101, _) | (3.., 0.5..) | (2, 3.0..)) {
            return Some(middle(samples));
        }
    }
}

/// The median for each contestant. They take turns, so that a slow moment of the machine falls on all of them: each
/// gets 0.1 s or one round, nine times over, or less often once two turns have taken 12 s.
pub fn medians_in_turn<T: Copy, const N: usize>(all: [T; N], mut round: impl FnMut(T) -> Option<f64>) -> [Cell; N] {
    let (began, mut results) = (Instant::now(), all.map(|who| (who, Ok(Vec::new()))));
    for _ in (0..9).take_while(|turn| *turn < 2 || began.elapsed() < Duration::from_secs(12)) {
        for (who, result) in &mut results {
            let until = Instant::now() + Duration::from_millis(100);
            while let Ok(samples) = result
                && Instant::now() < until
            {
                match cell(|| round(*who)) {
                    Cell::Figure(figure) => samples.push(figure),
                    other => *result = Err(other),
                }
            }
        }
    }
    results.map(|(_, result)| result.map_or_else(|why| why, |samples| Cell::Figure(middle(samples))))
}

pub fn middle(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) / 2]
}

/// Waits, less patiently than a test, for a witness to confirm an action.
#[track_caller]
pub fn confirm(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(3), "nothing confirms {what:.200}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

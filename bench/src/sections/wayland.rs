//! Screenshots on sway beside grim, and other jobs beside the same on X11.

use std::process::Stdio;
use std::time::Duration;

use deskhand_testkit::{CANVAS_COLOUR, Compositor, Desktop, Image, Toolkit};

use super::{desktop, jobs};
use crate::drivers::Who;
use crate::measure::{cell, median, timed};
use crate::stage::{Job, column, witness};
use crate::table::{Cell, Row, Target, number};

const AS_ON_X11: [(&str, Job); 4] = [
    ("Read a window that has changed", jobs::observe_changed),
    ("Read an unchanged window again", jobs::observe),
    ("Click a button", jobs::click),
    ("Set a field", jobs::set),
];
const IMAGES: [(&str, Job); 2] = [
    ("PNG of the display", |stage| after_a_frame(|| jobs::display_image(stage))),
    ("PNG of a window", |stage| after_a_frame(|| jobs::window_image(stage))),
];

/// sway copies the screen once a frame, so screenshots without a pause between them only measure its 60 Hz.
fn after_a_frame<T>(shoot: impl FnOnce() -> T) -> T {
    std::thread::sleep(Duration::from_millis(20));
    shoot()
}

fn compared(job: String, other: &Cell, ours: &Cell, most: f64) -> Row {
    let ratio = ours.figure().zip(other.figure()).map(|(ours, other)| ours / other);
    let text = format!("{} → {} ({})", other.text(), ours.text(), ratio.map(number).unwrap_or_default());
    Row::alone(job, Cell::Several(text, ratio)).target(Target::AtMost(most))
}

/// At its fastest level that still compresses.
fn grim(sway: &Desktop, region: &[&str]) -> Option<f64> {
    let mut command = sway.command("grim");
    command.args(["-l", "1"]).args(region).arg("-").stderr(Stdio::inherit());
    median(|| {
        let (output, ms) = after_a_frame(|| timed(|| command.output().unwrap()));
        Image::decode(&output.stdout).find(CANVAS_COLOUR).expect("the image shows the canvas");
        Some(ms)
    })
}

pub fn rows() -> Vec<Row> {
    let on_x11 = column(&desktop(), Toolkit::Gtk3, Who::DESKHAND, &AS_ON_X11);
    let sway = Desktop::wayland(crate::binary(), Compositor::Sway, 1.0);
    let [steps, images] = [&AS_ON_X11[..], &IMAGES].map(|jobs| column(&sway, Toolkit::Gtk3, Who::DESKHAND, jobs));
    let app = witness(&sway, Toolkit::Gtk3, 12);
    let [x, y, width, height] = app.window.bounds;
    let by_grim = [&[][..], &["-g", &format!("{x},{y} {width}x{height}")]].map(|region| cell(|| grim(&sway, region)));
    let image =
        |index: usize| compared(format!("{}, beside grim", IMAGES[index].0), &by_grim[index], &images[index], 0.5);
    let step =
        |index: usize| compared(format!("{}, beside X11", AS_ON_X11[index].0), &on_x11[index], &steps[index], 1.25);
    (0..IMAGES.len()).map(image).chain((0..AS_ON_X11.len()).map(step)).collect()
}

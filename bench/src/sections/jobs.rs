//! One round of each job on a witness app. Each asks for something new, so that a stale reply cannot pass.

use deskhand_testkit::{CANVAS_COLOUR, CANVAS_SIZE, Image, Value, json};

use crate::measure::confirm;
use crate::stage::Stage;

const NAME: &str = r#"textfield "Name""#;
const NOTES: &str = r#"textarea "Notes""#;

fn either<T: Copy>(stage: &Stage, choices: [T; 2]) -> T {
    choices[stage.round % 2]
}

pub fn list(stage: &mut Stage) -> Option<f64> {
    Some(stage.step("list", json!({}), "Witness")?.ms)
}

pub fn observe(stage: &mut Stage) -> Option<f64> {
    Some(stage.step("observe", json!({}), "Value 12")?.ms)
}

pub fn observe_changed(stage: &mut Stage) -> Option<f64> {
    let value = format!("Grace {}.", stage.round);
    stage.step("set", json!({"target": NAME, "value": value}), &value)?;
    Some(stage.step("observe", json!({}), &value)?.ms)
}

/// Also gives the canvas's corner.
fn capture(stage: &mut Stage, args: Value) -> Option<(f64, [u32; 2])> {
    let sample = stage.step("screenshot", args, "")?;
    let [x, y, size @ ..] = Image::decode(&sample.png).find(CANVAS_COLOUR).expect("the image shows the canvas");
    assert_eq!(size, CANVAS_SIZE);
    Some((sample.ms, [x, y]))
}

pub fn window_image(stage: &mut Stage) -> Option<f64> {
    Some(capture(stage, json!({}))?.0)
}

pub fn display_image(stage: &mut Stage) -> Option<f64> {
    Some(capture(stage, json!({"display": "active"}))?.0)
}

pub fn wait(stage: &mut Stage) -> Option<f64> {
    Some(stage.step("wait", json!({"target": r#"button "Later""#}), "Later")?.ms)
}

pub fn open(stage: &mut Stage) -> Option<f64> {
    let ms = stage.step("open", json!({"app": "galculator"}), r#""sqrt""#)?.ms;
    let observer = stage.desktop.observer();
    let opened = observer.window("galculator");
    deskhand_testkit::signal(opened.pid, deskhand_testkit::Signal::TERM);
    confirm("that it closed", || observer.windows().len() == 1);
    Some(ms)
}

pub fn click(stage: &mut Stage) -> Option<f64> {
    let count = stage.app.value("Count").as_u64().unwrap_or(0) + 1;
    let ms = stage.step("click", json!({"target": r#"button "Add one""#}), &format!("Count: {count}"))?.ms;
    stage.confirm("Count", count);
    Some(ms)
}

pub fn set(stage: &mut Stage) -> Option<f64> {
    let value = format!("Ada {}.", stage.round);
    let ms = stage.step("set", json!({"target": NAME, "value": value}), &value)?.ms;
    stage.confirm("Name", value);
    Some(ms)
}

pub fn type_characters(stage: &mut Stage, length: usize) -> Option<f64> {
    let mark = format!("round {}.", stage.round);
    let text = format!("{mark}{:.*}{mark}", length - 2 * mark.len(), " the quick brown fox".repeat(length / 20));
    stage.step("set", json!({"target": NOTES, "value": ""}), "")?;
    let ms = stage.step("type", json!({"target": NOTES, "text": text}), &mark)?.ms;
    stage.confirm("Notes", text);
    Some(ms)
}

pub fn type_text(stage: &mut Stage) -> Option<f64> {
    type_characters(stage, 530)
}

pub fn key(stage: &mut Stage) -> Option<f64> {
    let before = stage.app.value("Notes").as_str().unwrap_or_default().to_owned();
    if before.len() > 40 {
        stage.step("set", json!({"target": NOTES, "value": ""}), "")?;
        stage.confirm("Notes", "");
        return key(stage);
    }
    let ms = stage.step("key", json!({"target": NOTES, "keys": "z"}), &format!("{before}z"))?.ms;
    stage.confirm("Notes", before + "z");
    Some(ms)
}

fn selection(stage: &Stage, name: &str) -> String {
    let output = stage.desktop.command("xclip").args(["-o", "-selection", name]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn select(stage: &mut Stage) -> Option<f64> {
    if stage.app.value("Notes") != "one two three" {
        stage.step("set", json!({"target": NOTES, "value": "one two three"}), "")?;
        stage.confirm("Notes", "one two three");
    }
    let (prefix, text) = either(stage, [("one ", "two"), ("one two ", "three")]);
    let ms = stage.step("select", json!({"target": NOTES, "text": text, "prefix": prefix}), "")?.ms;
    confirm("the selection", || selection(stage, "primary") == text);
    Some(ms)
}

pub fn menu(stage: &mut Stage) -> Option<f64> {
    let item = either(stage, ["New", "Save"]);
    let ms = stage.step("menu", json!({"path": ["File", item]}), &format!("Heard {item}."))?.ms;
    stage.confirm("Menu", item);
    Some(ms)
}

/// Looks first, as an agent must. `step` gets a point on the canvas, and gives the arguments and what the app hears.
fn on_canvas(stage: &mut Stage, tool: &'static str, step: impl Fn(u32, u32, u32) -> (Value, Value)) -> Option<f64> {
    let (_, [left, top]) = capture(stage, json!({}))?;
    let across = 20 + stage.round as u32 % 10 * 20;
    let (args, heard) = step(left + across, top + 50, across);
    let ms = stage.step(tool, args, &format!("Heard {}.", heard.to_string().trim_matches('"')))?.ms;
    let is_heard = |event: &Value| event["direction"] == heard || event["event"] == "release" && event["x"] == heard;
    confirm(tool, || stage.app.values("Canvas").iter().rfind(|event| event["event"] != "hover").is_some_and(is_heard));
    Some(ms)
}

pub fn click_pixel(stage: &mut Stage) -> Option<f64> {
    on_canvas(stage, "click", |x, y, across| (json!({"x": x, "y": y}), across.into()))
}

pub fn scroll(stage: &mut Stage) -> Option<f64> {
    let direction = either(stage, ["up", "down"]);
    on_canvas(stage, "scroll", |x, y, _| {
        (json!({"x": x, "y": y, "direction": direction, "pages": 0.1}), direction.into())
    })
}

pub fn drag(stage: &mut Stage) -> Option<f64> {
    on_canvas(stage, "drag", |x, y, across| (json!({"path": [[x, y], [x + 60, y + 40]]}), (across + 60).into()))
}

pub fn place(stage: &mut Stage) -> Option<f64> {
    let left = either(stage, [100, 300]);
    let ms = stage.step("perform", json!({"action": "place", "bounds": [left, 100, 900, 640]}), "")?.ms;
    let observer = stage.desktop.observer();
    // Some count the window manager's frame, and some do not.
    confirm("the move", || (observer.window(&stage.app.title).bounds[0] - left).abs() < 10);
    Some(ms)
}

pub fn clipboard(stage: &mut Stage) -> Option<f64> {
    let text = format!("copy {}.", stage.round);
    let ms = stage.step("clipboard", json!({"text": text}), "")?.ms + stage.step("clipboard", json!({}), &text)?.ms;
    confirm("the clipboard", || selection(stage, "clipboard") == text);
    Some(ms)
}

pub fn run(stage: &mut Stage) -> Option<f64> {
    Some(
        stage
            .step("run", json!({"code": format!("return 1000 + {}", stage.round)}), &(1000 + stage.round).to_string())?
            .ms,
    )
}

pub fn control(stage: &mut Stage) -> Option<f64> {
    Some(stage.step("control", json!({}), "x11")?.ms)
}

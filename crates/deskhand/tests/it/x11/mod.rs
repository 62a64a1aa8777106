//! What is particular to X11. Most of it is tried on Tk, which has no tree, so that only keys and pixels can work.

mod capture;
mod clipboard;
mod keyboard;
mod leftovers;
mod takeover;
mod windows;

use deskhand_testkit::{CANVAS_COLOUR, Image, Mcp, Value, Witness, json};

/// `arguments`, for the app's window and by this route alone.
fn by(route: &str, app: &Witness, mut arguments: Value) -> Value {
    arguments["window"] = json!(app.title);
    arguments["route"] = json!(route);
    arguments
}

fn screenshot(mcp: &mut Mcp, app: &Witness) -> Image {
    mcp.ok("screenshot", json!({"window": app.title})).image()
}

/// The middle of the canvas in an image.
#[track_caller]
fn canvas_middle(image: &Image) -> Value {
    let [x, y, width, height] = image.find(CANVAS_COLOUR).expect("the image shows the canvas");
    json!({"x": x + width / 2, "y": y + height / 2})
}

/// Asserts that the canvas is pressed in its middle, and forgets that.
#[track_caller]
fn expect_press_in_the_middle(app: &Witness) {
    let press = app.canvas("press").remove(0);
    let [x, y] = ["x", "y"].map(|axis| press[axis].as_i64().unwrap());
    assert!((x - 150).abs() <= 3 && (y - 80).abs() <= 3, "{press}");
    app.canvas("release");
    app.clear();
}

/// As many different characters that no layout has.
fn ideographs(count: usize) -> String {
    ('一'..).take(count).collect()
}

fn children(pid: u32) -> Vec<u32> {
    let parent = |entry: std::fs::DirEntry| {
        let status = std::fs::read_to_string(entry.path().join("status")).ok()?;
        status.contains(&format!("\nPPid:\t{pid}\n")).then(|| entry.file_name().to_str()?.parse().ok())?
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(parent).collect()
}

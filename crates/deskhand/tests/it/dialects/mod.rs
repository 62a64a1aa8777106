//! Other products' vocabularies, on a real app.

mod actions;
mod rules;

use deskhand_testkit::{CANVAS_COLOUR, Desktop, Mcp, Reply, Toolkit, Value, Witness, eventually, json, until_eq};

/// A point of the canvas, which is put in the middle of the display.
const SPOT: [f64; 2] = [40.0, 30.0];

/// A witness, and where its parts are.
struct Stage {
    app: Witness,
    desktop: Desktop,
    /// The canvas's corner on the display.
    canvas: [f64; 2],
    /// The same in a screenshot of the window.
    canvas_in_window: [f64; 2],
    /// The middle of the text field on the display.
    name_field: [f64; 2],
}

impl Stage {
    fn new() -> Self {
        let desktop = crate::desktop();
        let app = desktop.witness(Toolkit::Gtk3);
        let mut native = desktop.mcp(&[]);
        let corner = |native: &mut Mcp, of: Value| {
            let [x, y, ..] =
                eventually("the canvas", || native.ok("screenshot", of.clone()).image().find(CANVAS_COLOUR));
            [x, y].map(f64::from)
        };
        let display = || json!({"display": "active"});
        let ([x, y], [left, top, width, height]) = (corner(&mut native, display()), app.window.bounds.map(f64::from));
        let canvas = [960.0 - SPOT[0], 540.0 - SPOT[1]];
        let bounds = [left + canvas[0] - x, top + canvas[1] - y, width, height];
        native.ok("perform", json!({"window": app.title, "action": "place", "bounds": bounds}));
        until_eq(|| corner(&mut native, display()), canvas);
        let canvas_in_window = corner(&mut native, json!({"window": app.title}));
        let mut serve = Mcp::spawn(&mut desktop.deskhand(&["serve"]));
        serve.write(json!({"id": 1, "tool": "find", "args": {"window": app.title, "target": "textfield \"Name\""}}));
        let field = serve.read(|_| true)["ok"]["elements"][0]["bounds"].take();
        let middle =
            |start: &str, size: &str| field[start].as_f64().unwrap() + (field[size].as_f64().unwrap() / 2.0).floor();
        Self { app, desktop, canvas, canvas_in_window, name_field: [middle("x", "width"), middle("y", "height")] }
    }

    fn client(&self, dialect: &str) -> Mcp {
        self.desktop.private_mcp(&["--dialect", dialect])
    }
}

/// The number of the first element with this name in a tree of `[3] button "Save"` lines.
fn index(tree: &Reply, name: &str) -> u64 {
    let lines = tree.text.lines().filter(|line| line.contains(&format!("\"{name}\"")));
    let number = lines
        .filter(|line| !line.to_lowercase().contains("] text "))
        .find_map(|line| line.split(['[', ']']).nth(1)?.parse().ok());
    number.unwrap_or_else(|| panic!("no element {name:?} in:\n{}", tree.text))
}

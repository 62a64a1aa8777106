//! Recording, replaying and the two pages.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use deskhand_testkit::{CANVAS_COLOUR, Desktop, Image, Process, Run, Signal, Toolkit, Value, eventually, json};

const PASSWORD: &str = "corr3ct \"horse\"";
const MARKUP: &str = "</script><img src=x onerror=\"document.title='x'\">'\\";

fn source(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The lines of this kind in the folder `trace`.
fn lines(desktop: &Desktop, kind: &str) -> Vec<Value> {
    let logs = files(&desktop.file("trace")).into_iter().filter(|path| path.extension().unwrap() == "jsonl");
    let text: String = logs.map(|path| fs::read_to_string(path).unwrap()).collect();
    text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()?.get(kind).cloned()).collect()
}

#[test]
fn a_form_fill_replays_after_the_window_has_moved_and_stops_at_a_mismatch() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let mut mcp = desktop.private_mcp(&["--trace", "trace"]);
    let tree = mcp.ok("observe", json!({"window": app.title}));
    mcp.ok("type", json!({"target": tree.ref_of("textfield \"Name\""), "text": MARKUP}));
    mcp.ok("set", json!({"target": tree.ref_of("textfield \"Password\""), "value": PASSWORD}));
    mcp.fails("click", json!({"target": tree.ref_of("\"Locked\"")}), "NOT_ACTIONABLE");
    mcp.ok("set", json!({"target": tree.ref_of("\"Subscribe\""), "value": true}));
    let dialog = mcp.ok("click", json!({"target": tree.ref_of("\"Open dialog\"")}));
    mcp.ok("click", json!({"target": dialog.ref_of("button \"OK\"")}));
    let [x, y, ..] = mcp.ok("screenshot", json!({"window": app.title})).image().find(CANVAS_COLOUR).unwrap();
    mcp.ok("click", json!({"x": x + 30, "y": y + 20}));
    mcp.ok("run", json!({"code": "await (await computer.window({title: 'Witness'})).locator('\"Add one\"').click()"}));
    mcp.close();
    drop(app);
    desktop.cli(&["trace", "trace", "--save", "replay.mjs", "--save", "replay.py"]).ok();
    fs::create_dir(desktop.file("node_modules")).unwrap();
    std::os::unix::fs::symlink(source("../../sdk/js"), desktop.file("node_modules/deskhand")).unwrap();

    for (program, script) in [("node", "replay.mjs"), ("python3", "replay.py")] {
        let replay = || -> Command {
            let mut command = desktop.command(program);
            command.arg(script).env("DESKHAND_BIN", crate::BINARY).env("DESKHAND_DESKTOP", Desktop::NAME);
            command.env("PYTHONPATH", source("../../sdk/python/src")).env("PYTHONDONTWRITEBYTECODE", "1");
            command
        };
        let app = desktop.witness(Toolkit::Gtk3);
        desktop.run("xdotool", &["windowmove", "--sync", &app.window.id.to_string(), "37", "61"]);
        replay().run().fails("set REPLAY_SECRET_1");
        assert_eq!(app.value("Name"), Value::Null);
        replay().env("REPLAY_SECRET_1", PASSWORD).run().ok();
        app.expect("Name", MARKUP);
        app.expect("Password", PASSWORD);
        app.expect("Subscribe", true);
        app.expect("Dialog", "OK");
        app.expect("Count", 1);
        let press = &app.canvas("press")[0];
        assert_eq!((press["x"].as_f64(), press["y"].as_f64()), (Some(30.0), Some(20.0)));

        desktop.run("xdotool", &["windowsize", "--sync", &app.window.id.to_string(), "1000", "700"]);
        replay().env("REPLAY_SECRET_1", PASSWORD).run().fails("step 9 does not match the trace: the window was");
        assert_eq!(app.values("Count"), [1]);
    }
}

#[test]
fn a_trace_is_private_holds_no_secret_and_survives_sigkill() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    fs::create_dir(desktop.file("trace")).unwrap();
    let mut mcp = desktop.private_mcp(&["--trace", "trace"]);
    let field = r#"textfield "Password""#;
    mcp.ok("type", json!({"window": app.title, "target": field, "text": PASSWORD}));
    mcp.ok("type", json!({"target": "textarea", "text": format!("it is {PASSWORD}")})).shows("corr3ct");
    mcp.ok("key", json!({"target": field, "keys": "q z q z"}));
    mcp.fails("key", json!({"keys": "s3cretkeys"}), "INVALID_ARGUMENT");
    mcp.fails("set", json!({"target": "e9999", "value": "s3cretfailed"}), "NOT_FOUND");
    let code =
        format!("await computer.tools.set({{target: '{field}', value: 's3cretrun'}}); throw Error('s3cretcode')");
    mcp.fails("run", json!({"code": code}), "SCRIPT_ERROR");
    mcp.ok("clipboard", json!({"text": "s3cretwritten"}));
    desktop.command("xclip").args(["-selection", "clipboard"]).run_with("s3cretread").ok();
    eventually("the clipboard", || mcp.ok("clipboard", json!({})).text.contains("s3cretread").then_some(()));
    mcp.ok("set", json!({"target": r#"textfield "Name""#, "value": "Ada Lovelace"}));
    let picture = eventually("a picture", || lines(&desktop, "picture").pop());
    mcp.ok("click", json!({"target": r#"button "Add one""#}));
    mcp.signal(Signal::KILL);
    mcp.wait();

    let last = lines(&desktop, "step").pop().unwrap();
    assert_eq!((&last["tool"], &last["route"]), (&json!("click"), &json!("semantic")));
    assert!(last["text"].as_str().unwrap().contains("Count: 1") && last["ms"].as_f64().unwrap() > 0.0);
    let image = fs::read(desktop.file("trace/pictures").join(picture["file"].as_str().unwrap())).unwrap();
    assert!(Image::decode(&image).find(CANVAS_COLOUR).is_some());

    desktop.cli(&["trace", "trace", "-o", "trace/a.html", "-o", "trace/a.py"]).ok();
    for path in files(&desktop.file("trace")) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        let Ok(text) = fs::read_to_string(&path) else { continue };
        assert!(text.contains("Ada Lovelace") || path.extension().unwrap() == "png", "{path:?}");
        for secret in ["corr3ct", "s3cret", "q z q z"] {
            assert!(!text.contains(secret), "{path:?} has {secret}");
        }
    }
}

#[test]
fn bad_folders_and_names_are_refused() {
    let home = crate::home();
    fs::write(home.path().join("file"), "").unwrap();
    home.deskhand(&["serve", "--trace", "file/below"]).run().fails("choose a writable folder");
    home.deskhand(&["trace", "missing"]).run().fails("name the folder of --trace");
    home.deskhand(&["trace", "."]).run().fails("holds no recorded step");
    home.deskhand(&["trace", "-o", "a.txt"]).arg(source("../trace/tests/version-1")).run().fails("must end in .html");
    home.deskhand(&["view"]).run().fails("no private desktop runs");
}

fn in_browser(desktop: &Desktop, arguments: &[&str]) {
    let mut node = desktop.home.command("node");
    node.arg(source("tests/clients/pages.mjs")).arg(source("../../target/npm/browser")).args(arguments).run().ok();
}

#[test]
#[ignore = "needs Playwright; `cargo xtask test` installs it and runs this"]
fn pages_work_in_a_browser() {
    let desktop = Desktop::sized(crate::BINARY, "1280x800");
    let app = desktop.fixture(Toolkit::Gtk3).title(MARKUP).start();
    let mut view = Process::spawn(desktop.deskhand(&["view", "--no-open"]).stdout(Stdio::piped()));
    let mut printed = BufReader::new(view.0.stdout.take().unwrap()).lines();
    let line = printed.next().unwrap().unwrap();

    let mut agent = desktop.private_mcp(&["--trace", "trace"]);
    agent.ok("set", json!({"window": "witness-gtk3", "target": r#"textfield "Name""#, "value": MARKUP}));
    eventually("a picture", || lines(&desktop, "picture").pop());
    agent.ok("click", json!({"target": r#"button "Add one""#}));
    agent.fails("click", json!({"target": r#"button "Locked""#, "timeout": 0}), "NOT_ACTIONABLE");
    let find =
        json!({"code": r#"return (await computer.tools.inspect({target: 'textfield "Password"'})).target.bounds"#});
    let field = agent.ok("run", find).text;
    let field = &field[field.find('{').unwrap()..=field.find('}').unwrap()];

    // The agent still has its lease on the app when the person steps in.
    in_browser(&desktop, &["view", line.rsplit(' ').next().unwrap(), MARKUP, field]);
    app.expect("Password", "Naïve 1!");
    assert_eq!(app.canvas("wheel")[0]["direction"], "down");
    assert!(!app.canvas("motion").is_empty());
    agent.fails("click", json!({"target": r#"button "Add one""#}), "CONTROL_STOPPED");
    agent.close();
    deskhand_testkit::signal(view.pid(), Signal::TERM);
    view.wait();
    assert_eq!(files(&desktop.file(".deskhand/views")), [] as [PathBuf; 0]);

    desktop.cli(&["trace", "trace", "--save", "trace.html"]).ok();
    fs::remove_dir_all(desktop.file("trace")).unwrap();
    in_browser(&desktop, &["trace", &format!("file://{}", desktop.file("trace.html").display()), MARKUP]);
}

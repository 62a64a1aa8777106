//! The tools as subcommands, and the daemon behind them.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use deskhand_testkit::{
    CANVAS_COLOUR, Desktop, Image, Process, Run, Signal, Toolkit, Value, is_running, json, signal, until, until_eq,
};

const ADD_ONE: [&str; 4] = ["click", "--window", "Witness", "button \"Add one\""];

fn daemons(desktop: &Desktop) -> Vec<u32> {
    let files = desktop.file(".deskhand/daemons").read_dir().unwrap().map(|file| file.unwrap().path());
    let pids = files.filter(|file| file.extension().is_some_and(|end| end == "pid"));
    pids.filter_map(|file| std::fs::read_to_string(file).ok()?.parse().ok()).collect()
}

fn ref_of(tree: &str, label: &str) -> String {
    tree.split_once(&format!("\"{label}\" [ref=")).expect(tree).1.split(']').next().unwrap().to_owned()
}

#[test]
fn refs_and_frames_last_between_calls() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let tree = desktop.cli(&["observe", "witness"]).ok();
    assert!(desktop.cli(&["click", &ref_of(&tree, "Add one")]).ok().contains("Count: 1"));
    desktop.cli(&["type", "--target", &ref_of(&tree, "Notes"), "--text", "--help\nnaïve"]).ok();
    app.expect("Notes", "--help\nnaïve");
    desktop.cli(&["set", &ref_of(&tree, "Notes"), ""]).ok();
    app.expect("Notes", "");
    desktop.cli(&["menu", "File", "Recent", "Two"]).ok();
    app.expect("Menu", "Two");

    let shot = desktop.cli(&["screenshot", "witness", "--out", "shot.png", "--json"]).json();
    let [x, y, ..] =
        Image::decode(&std::fs::read(shot["image"]["path"].as_str().unwrap()).unwrap()).find(CANVAS_COLOUR).unwrap();
    desktop.cli(&["click", "--x", &(x + 30).to_string(), "--y", &(y + 20).to_string()]).ok();
    assert_eq!(
        app.canvas("press").iter().map(|press| json!([press["x"], press["y"]])).collect::<Vec<_>>(),
        [json!([30, 20])]
    );

    desktop.deskhand(&["click", &ref_of(&tree, "Add one")]).env("DESKHAND_CLIENT", "other").run().fails("sent: no");
    let missing = desktop.cli(&["click", "e9999", "--json"]);
    let error: Value = serde_json::from_str(&missing.stdout).unwrap();
    assert_eq!((missing.success, &error["error"]["sent"]), (false, &json!("no")));
    assert_eq!(app.values("Count"), [1]);
}

#[test]
fn options_hold_for_their_own_call_alone() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    desktop.deskhand(&ADD_ONE).env("DESKHAND_READ_ONLY", " Yes").run().fails("NOT_ALLOWED");
    desktop.deskhand(&["--deny", "witness-gtk3"]).args(ADD_ONE).args(["--deny", "other"]).run().fails("NOT_ALLOWED");
    desktop.deskhand(&ADD_ONE).env("DESKHAND_READ_ONLY", "perhaps").run().fails("DESKHAND_READ_ONLY");
    desktop.cli(&ADD_ONE).ok();
    desktop.deskhand(&ADD_ONE).arg("--read-only").run().fails("NOT_ALLOWED");
    assert_eq!(app.values("Count"), [1]);
}

#[test]
fn one_private_daemon_serves_all_callers_returns_after_dying_and_ends_when_idle() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| desktop.cli(&["list"]).ok())));
    let [first] = daemons(&desktop)[..] else { panic!("there is not one daemon") };
    assert_eq!(desktop.file(".deskhand/daemons").metadata().unwrap().permissions().mode() & 0o777, 0o700);

    let button = ref_of(&desktop.cli(&["observe", "witness"]).ok(), "Add one");
    signal(first, Signal::KILL);
    until("the daemon to die", || !is_running(first));
    assert_ne!(ref_of(&desktop.cli(&["observe", "witness"]).ok(), "Add one"), button);
    desktop.cli(&["click", &button]).fails("STALE_REF");
    desktop.cli(&ADD_ONE).ok();
    assert_eq!(app.values("Count"), [1]);

    desktop.cli(&["daemon", "--quit"]).ok();
    assert_eq!(daemons(&desktop), [0; 0]);
    desktop.deskhand(&["list"]).env("DESKHAND_IDLE", "1").run().ok();
    until_eq(|| daemons(&desktop), [0; 0]);
}

#[test]
fn a_held_key_is_released_when_its_caller_or_the_daemon_ends() {
    let desktop = crate::desktop();
    let (_app, observer) = (desktop.witness(Toolkit::Gtk3), desktop.observer());
    let hold = || {
        let mut command =
            desktop.deskhand(&["--desktop", Desktop::NAME, "key", "shift", "--window", "Witness", "--hold", "200"]);
        let caller = Process::spawn(command.arg("--takeover").stderr(Stdio::piped()));
        until("the key to be down", || !observer.snapshot().keys_down.is_empty());
        caller
    };
    signal(hold().pid(), Signal::INT);
    until_eq(|| observer.snapshot().keys_down, [0; 0]);

    let mut caller = hold();
    signal(daemons(&desktop)[0], Signal::KILL);
    assert!(!caller.wait().success());
    let said = std::io::read_to_string(caller.0.stderr.take().unwrap()).unwrap();
    assert!(said.contains("daemon ended") && said.contains("sent: maybe"), "{said}");
    until_eq(|| observer.snapshot().keys_down, [0; 0]);
}

#[test]
fn stop_holds_every_front_end_until_resume() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let mut mcp = desktop.mcp(&[]);
    desktop.cli(&["stop"]).ok();
    desktop.cli(&ADD_ONE).fails("CONTROL_STOPPED");
    mcp.fails("click", json!({"window": "Witness", "target": ADD_ONE[3]}), "CONTROL_STOPPED");
    assert_eq!([(); 2].map(|()| desktop.cli(&["resume"]).ok()), ["resumed\n", "nothing was stopped\n"]);
    desktop.cli(&ADD_ONE).ok();
    assert_eq!(app.values("Count"), [1]);
}

#[test]
fn nothing_printed_can_drive_a_terminal() {
    let desktop = crate::desktop();
    let _app = desktop.witness(Toolkit::Gtk3);
    let hostile = "a\u{1b}[2Jb\u{9b}31m\u{7}";
    desktop.cli(&["clipboard", hostile]).ok();
    let script = "const text = await computer.clipboard.read(); console.log(text); throw new Error(text)";
    let calls: [&[&str]; 5] = [
        &["clipboard"],
        &["clipboard", "--json"],
        &["run", "--code", script],
        &["run", "--code", "console.log(await computer.clipboard.read())"],
        &["observe", hostile],
    ];
    for call in calls {
        let output = desktop.cli(call);
        let printed = output.stdout + &output.stderr;
        assert!(
            printed.contains("[2Jb") && !printed.contains(|letter: char| letter.is_control() && letter != '\n'),
            "{call:?}: {printed:?}"
        );
    }
    assert_eq!(desktop.cli(&["clipboard", "--json"]).json()["value"], hostile);
}

#[test]
fn a_reader_that_has_gone_fails_no_command() {
    let home = crate::home();
    for line in ["skill", "completions bash", "desktop list", "setup codex --print", "setup codex", "stop", "resume"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = home.deskhand(&Vec::from_iter(line.split(' ')));
        assert!(command.stdout(writer).status().unwrap().success(), "{line}");
    }
}

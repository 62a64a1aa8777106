//! The Windows build, under Wine. `cargo xtask windows` sets that up and runs these tests, one at a time, as
//! they share Wine's prefix.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use deskhand_testkit::{Desktop, Mcp, Process, Run, Signal, eventually, is_running, json, signal, until, until_eq};

const WITNESS: &str = "deskhand self-test";
const NOTES: &str = r#"textarea "Notes""#;

fn given(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect("`cargo xtask windows` runs this test").into()
}

struct Wine {
    desktop: Desktop,
}

/// A program, and the file of what it reports.
struct Reporter {
    _process: Option<Process>,
    log: PathBuf,
}

impl Reporter {
    fn lines(&self) -> Vec<String> {
        fs::read_to_string(&self.log).unwrap().lines().map(str::to_owned).collect()
    }

    #[track_caller]
    fn expect(&self, line: &str) {
        until_eq(|| self.lines().last().cloned().unwrap_or_default(), line);
    }
}

impl Wine {
    fn start() -> Self {
        let wine = Self { desktop: Desktop::sized(crate::BINARY, "1280x800") };
        wine.command("wineboot").run().ok();
        wine
    }

    /// A file of the user's, as Windows programs name it.
    fn path(&self, name: &str) -> String {
        format!("Z:{}", self.desktop.file(name).display()).replace('/', "\\")
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.desktop.command(given("TEST_WINE"));
        command.arg(program.as_ref()).env("DESKHAND_HOME", self.path("windows"));
        command
    }

    fn deskhand(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(given("TEST_EXE"));
        command.args(arguments);
        command
    }

    fn mcp(&self, options: &[&str]) -> Mcp {
        Mcp::start(self.deskhand(&["mcp"]).args(options))
    }

    fn reporter(&self, name: &str, command: &mut Command) -> Reporter {
        let log = self.desktop.file(name);
        let process = Process::spawn(command.stdin(Stdio::piped()).stdout(File::create(&log).unwrap()));
        let reporter = Reporter { _process: Some(process), log };
        reporter.expect("ready");
        reporter
    }

    fn witness(&self) -> Reporter {
        self.reporter("witness.log", &mut self.deskhand(&["--witness"]))
    }
}

fn focused(mcp: &mut Mcp) -> String {
    mcp.ok("list", json!({})).line("focused").to_owned()
}

#[test]
#[ignore = "needs Wine"]
fn notepad_is_opened_typed_into_and_saves_what_was_typed() {
    let wine = Wine::start();
    let (mut mcp, file) = (wine.mcp(&[]), wine.desktop.file("my notes.txt"));
    fs::write(&file, "\u{feff}old").unwrap();
    mcp.ok("open", json!({"app": "Notepad", "path": wine.path("my notes.txt")})).shows("textarea").shows(r#""old""#);
    mcp.ok("list", json!({})).shows("my notes.txt - Notepad");
    mcp.ok("list", json!({"what": "displays"})).shows("1280");
    mcp.ok("select", json!({"target": "textarea"}));
    mcp.ok("type", json!({"target": "textarea", "text": "Grüße 東京 🙂\nline"})).shows("Grüße 東京 🙂");
    mcp.ok("key", json!({"keys": "Backspace"})).shows("(background)");
    mcp.ok("key", json!({"keys": "ctrl+s"})).shows("takeover");
    until_eq(|| fs::read_to_string(&file).unwrap(), "\u{feff}Grüße 東京 🙂\r\nlin");
    assert!(mcp.ok("screenshot", json!({"window": "notepad"})).image().find([255, 255, 255]).is_some());

    mcp.ok("key", json!({"keys": "ctrl+a ctrl+c"}));
    mcp.ok("clipboard", json!({})).shows("東京");
    mcp.ok("clipboard", json!({"text": "copied é"}));
    mcp.ok("type", json!({"text": "lent ", "paste": "text"}));
    mcp.ok("key", json!({"keys": "ctrl+v"})).shows("lent copied é");

    mcp.ok("perform", json!({"action": "close"})).shows("modal").shows(r#"button "No""#);
    mcp.fails("type", json!({"window": "my notes.txt - Notepad", "target": "textarea", "text": "x"}), "NOT_ACTIONABLE");
    mcp.ok("click", json!({"window": "notepad", "target": r#"button "No""#}));
    mcp.ok("wait", json!({"window": "notepad", "gone": true}));
    assert_eq!(fs::read_to_string(&file).unwrap(), "\u{feff}Grüße 東京 🙂\r\nlin");
}

#[test]
#[ignore = "needs Wine"]
fn standard_controls_are_operated_behind_the_users_window() {
    let wine = Wine::start();
    let (witness, mut mcp) = (wine.witness(), wine.mcp(&["--takeover", "never"]));
    let _notepad = Process::spawn(&mut wine.command("notepad"));
    until("Notepad in front", || {
        mcp.ok("list", json!({})).text.lines().any(|line| line.contains("Notepad") && line.contains("focused"))
    });
    mcp.ok("observe", json!({"window": WITNESS})).shows("of 200").lacks("Item 150");
    let steps = [
        ("click", json!({"target": r#"button "Press""#}), "pressed"),
        ("click", json!({"target": r#"radio "Small""#}), "size Small"),
        ("set", json!({"target": r#"radio "Large""#, "value": "true"}), "size Large"),
        ("set", json!({"target": r#"combobox "Colour""#, "value": "green"}), "colour Green"),
        ("set", json!({"target": r#"list "Items""#, "value": "Item 1"}), "item 1"),
        ("set", json!({"target": r#"textfield "Password""#, "value": "hunter2"}), "password hunter2"),
        ("type", json!({"target": NOTES, "text": "a🙂\nb"}), r"notes a🙂\nb"),
        ("key", json!({"target": NOTES, "keys": "Home x"}), r"notes a🙂\nxb"),
    ];
    for (tool, arguments, report) in steps {
        mcp.ok(tool, arguments.clone());
        witness.expect(report);
        assert!(focused(&mut mcp).contains("Notepad"), "{arguments} took the focus");
    }
    let tree = mcp.ok("observe", json!({"window": WITNESS}));
    assert!(tree.lacks("hunter2").line("Large").contains("checked") && !tree.line("Small").contains("checked"));
    mcp.ok("observe", json!({"target": r#"list "Items""#, "offset": 150})).shows("Item 150");
    mcp.fails("key", json!({"target": NOTES, "keys": "ctrl+k"}), "BACKGROUND_UNAVAILABLE");

    let mut other = wine.mcp(&[]);
    mcp.ok("control", json!({"action": "release"}));
    other.ok("key", json!({"window": WITNESS, "target": NOTES, "keys": "ctrl+k"})).shows("takeover");
    witness.expect("shortcut");
    assert!(focused(&mut other).contains("Notepad"));
    other.ok("observe", json!({"window": "notepad"})).lacks("xb");

    other.ok("perform", json!({"window": WITNESS, "action": "place", "bounds": [500, 60, 400, 640]}));
    assert_eq!(other.ok("screenshot", json!({"window": WITNESS})).image().width, 400);
    for (action, shows) in [("minimize", true), ("restore", false)] {
        other.ok("perform", json!({"window": WITNESS, "action": action}));
        assert_eq!(other.ok("list", json!({})).line(WITNESS).contains("minimized"), shows);
    }
    other.ok("perform", json!({"window": WITNESS, "action": "raise"}));
    assert!(focused(&mut other).contains(WITNESS));
}

#[test]
#[ignore = "needs Wine"]
fn the_self_test_passes_but_for_the_menu_that_wine_hides() {
    let wine = Wine::start();
    let table = String::from_utf8(wine.deskhand(&["doctor", "--self-test"]).output().unwrap().stdout).unwrap();
    println!("{table}");
    let unmet: Vec<_> = table.lines().filter(|row| row.starts_with('|') && !row.ends_with("| ok |")).skip(2).collect();
    assert!(matches!(unmet[..], [menu] if menu.starts_with("| menu")) && table.contains("| close"), "{table}");
}

#[test]
#[ignore = "needs Wine"]
fn native_menus_are_listed_and_picked() {
    let wine = Wine::start();
    let witness = Reporter { _process: None, log: wine.desktop.file("inside.log") };
    let mut server = wine.deskhand(&["mcp"]);
    let mut mcp = Mcp::start(server.env("DESKHAND_TEST_WITNESS", "1").stderr(File::create(&witness.log).unwrap()));
    witness.expect("ready");
    mcp.ok("menu", json!({"window": WITNESS, "path": ["Test"]})).shows(r#"menuitem "Ping""#);
    mcp.ok("menu", json!({"window": WITNESS, "path": ["test", "ping"]}));
    witness.expect("ping");
    mcp.ok("click", json!({"window": WITNESS, "target": r#"button "More""#, "menu": ["Second"]}));
    witness.expect("picked 2");
}

#[test]
#[ignore = "needs Wine"]
fn drawn_controls_are_read_through_ui_automation_and_through_msaa() {
    let wine = Wine::start();
    let mut mcp = wine.mcp(&[]);
    for (class, native_role) in [("Drawn", "CheckBox"), ("SALFRAME", "role 44")] {
        let drawn =
            wine.reporter(class, wine.command(given("TEST_EXE").with_file_name("examples/drawn.exe")).arg(class));
        let tree = mcp.ok("observe", json!({"window": class}));
        tree.shows(r#"textfield "Title""#).shows("(secret)").lacks("4711");
        let code =
            format!("return await (await computer.window({{title: '{class}'}})).find({{role: '{native_role}'}})");
        mcp.ok("run", json!({"code": code})).shows("Bold");
        mcp.ok("click", json!({"target": tree.ref_of("Bold")}));
        // Wine's UI Automation has no patterns, so there the click goes to the element's place.
        drawn.expect(if class == "Drawn" { "clicked part 1" } else { "bold true" });
        if class == "SALFRAME" {
            mcp.ok("set", json!({"target": tree.ref_of("Title"), "value": "東京"}));
            drawn.expect("title 東京");
        }
    }
}

#[test]
#[ignore = "needs Wine"]
fn the_command_line_keeps_refs_and_obeys_leases_and_the_stop_switch() {
    let wine = Wine::start();
    let witness = wine.witness();
    let tree = wine.deskhand(&["observe", "--window", WITNESS]).run().ok();
    let press = tree.split(r#"button "Press" [ref="#).nth(1).unwrap().split(']').next().unwrap();
    wine.deskhand(&["stop"]).run().ok();
    wine.deskhand(&["click", "--target", press]).run().fails("CONTROL_STOPPED");
    wine.deskhand(&["resume"]).run().ok();
    wine.deskhand(&["click", "--target", press]).run().ok();
    until_eq(|| witness.lines(), ["ready", "pressed"]);
    let (mut mcp, agree) = (wine.mcp(&[]), json!({"window": WITNESS, "target": "checkbox"}));
    wine.deskhand(&["click", "--target", press]).run().ok();
    mcp.fails("click", agree.clone(), "CONTROLLER_BUSY");
    wine.deskhand(&["daemon", "--quit"]).run().ok();
    mcp.ok("click", agree);
    witness.expect("agree true");
}

#[test]
#[ignore = "needs Wine"]
fn escape_stops_a_takeover_and_a_killed_server_leaves_no_key_down() {
    let wine = Wine::start();
    let (witness, mut mcp) = (wine.witness(), wine.mcp(&[]));
    let hold = json!({"window": WITNESS, "target": NOTES, "keys": "shift+a", "hold": 50});
    let call = mcp.send("key", hold.clone());
    until("the held key", || witness.lines().iter().any(|line| line.starts_with("notes A")));
    wine.desktop.run("xdotool", &["key", "Escape"]);
    mcp.receive(call).shows("CONTROL_STOPPED");
    wine.deskhand(&["resume"]).run().ok();

    mcp.ok("set", json!({"target": NOTES, "window": WITNESS, "value": ""}));
    mcp.send("key", hold);
    witness.expect("notes A");
    signal(exe_process(&wine, "mcp"), Signal::KILL);
    // A takeover refuses to start while a modifier is down.
    let (mut next, key) = (wine.mcp(&[]), json!({"window": WITNESS, "target": NOTES, "keys": "b", "takeover": true}));
    until("the keys' release", || !next.call("key", key.clone()).is_error);
    witness.expect("notes Ab");
}

/// The Linux process id of this Wine's `deskhand.exe JOB`.
fn exe_process(wine: &Wine, job: &str) -> u32 {
    let words = |pid: u32, file| {
        String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default()).into_owned()
    };
    let home = format!("HOME={}\0", wine.desktop.home.path().display());
    let is_it = |&pid: &u32| {
        words(pid, "cmdline").split('\0').next().is_some_and(|program| program.ends_with("deskhand.exe"))
            && words(pid, "cmdline").contains(job)
            && words(pid, "environ").contains(&home)
    };
    eventually(job, || {
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .find(is_it)
    })
}

#[test]
#[ignore = "needs Wine"]
fn from_wsl_one_exe_drives_windows_and_its_death_voids_its_refs() {
    let wine = Wine::start();
    // WSL runs an exe by itself; here a script hands it to Wine.
    let (witness, exe) = (wine.witness(), wine.desktop.file("deskhand.exe"));
    let (runner, program, home) = (given("TEST_WINE"), given("TEST_EXE"), wine.path("windows"));
    fs::write(&exe, format!("#!/bin/sh\nDESKHAND_HOME={home:?} exec {runner:?} {program:?} \"$@\"\n")).unwrap();
    fs::set_permissions(&exe, PermissionsExt::from_mode(0o755)).unwrap();
    let linux = |arguments: &[&str]| {
        let mut command = wine.desktop.deskhand(arguments);
        command.env("WSL_DISTRO_NAME", "Debian").env("DESKHAND_WINDOWS_EXE", &exe).env("GitHub_Token", "hunter2");
        command
    };
    let mut mcp = Mcp::start(&mut linux(&["mcp"]));
    let press = mcp.ok("observe", json!({"window": WITNESS})).ref_of("Press");
    let first = exe_process(&wine, "serve");
    assert!(!fs::read_to_string(format!("/proc/{first}/environ")).unwrap().contains("hunter2"));
    mcp.ok("click", json!({"target": press}));
    witness.expect("pressed");

    linux(&["stop"]).run().ok();
    mcp.fails("click", json!({"target": press}), "CONTROL_STOPPED");
    linux(&["resume"]).run().ok();

    let call = mcp.send("key", json!({"target": NOTES, "keys": "a", "hold": 50}));
    witness.expect("notes a");
    signal(first, Signal::KILL);
    mcp.receive(call).shows("NO_DESKTOP").shows("sent: maybe");
    let again = mcp.ok("observe", json!({"window": WITNESS})).ref_of("Press");
    mcp.fails("click", json!({"target": press}), "STALE_REF");
    mcp.ok("click", json!({"target": again}));
    until_eq(|| witness.lines(), ["ready", "pressed", "notes a", "pressed"]);

    let second = exe_process(&wine, "serve");
    mcp.signal(Signal::KILL);
    until("the exe to end with its bridge", || !is_running(second));
}

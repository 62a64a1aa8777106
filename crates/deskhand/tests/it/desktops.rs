//! Finding a desktop, starting one, and leaving nothing behind. The process table is the witness.

use std::path::Path;

use deskhand_testkit::{Home, Mcp, Process, Run, Signal, Toolkit, family, is_running, json, signal, until, until_eq};

/// A server that was given only `PATH` and `HOME`, with an app open on the desktop that it had to start.
fn server_with_an_app(home: &Home) -> (Mcp, Vec<u32>, String) {
    let mut mcp = Mcp::start(&mut home.deskhand(&["mcp"]));
    mcp.ok("open", json!({"app": "mousepad"})).shows("private").shows("textarea");
    let desktops = home.deskhand(&["desktop", "list", "--json"]).run().json();
    let processes = family(mcp.pid());
    let name = |pid| std::fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or_default();
    let names: String = processes.iter().map(name).collect();
    assert!(names.contains("Xvfb") && names.contains("mousepad"), "{names}");
    (mcp, processes, desktops[0]["variables"]["XDG_RUNTIME_DIR"].as_str().unwrap().to_owned())
}

fn assert_gone(processes: &[u32], folder: &str) {
    until_eq(|| processes.iter().copied().filter(|pid| is_running(*pid)).collect::<Vec<_>>(), [0; 0]);
    assert!(!Path::new(folder).exists(), "{folder} is left");
}

#[test]
fn a_private_desktop_ends_with_its_server_however_that_ends() {
    for ending in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let home = crate::home();
        let (mut mcp, processes, folder) = server_with_an_app(&home);
        match ending {
            None => assert!(mcp.close().success()),
            Some(signal) => mcp.signal(signal),
        }
        assert_gone(&processes, &folder);
        assert_eq!(home.deskhand(&["desktop", "list", "--json"]).run().json(), json!([]));
    }
}

#[test]
fn with_only_path_and_home_it_finds_the_login_session() {
    let desktop = crate::desktop();
    // Under another name the cookie does not give the desktop away as a private one.
    let cookie = desktop.file("Xauthority");
    std::fs::copy(&desktop.variables.0["XAUTHORITY"], &cookie).unwrap();
    let _panel = Process::spawn(desktop.command("sleep").arg("600").env("XAUTHORITY", &cookie));
    let app = desktop.witness(Toolkit::Gtk3);

    let mut mcp = Mcp::start(&mut desktop.home.deskhand(&["mcp"]));
    mcp.ok("observe", json!({"window": app.title})).shows("the desktop of sleep");
    mcp.ok("click", json!({"target": r#"button "Add one""#})).shows("Count: 1");
    app.expect("Count", 1);
}

#[test]
fn given_only_the_display_it_finds_the_cookie_and_the_bus() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let mut mcp = Mcp::start(desktop.home.deskhand(&["mcp"]).env("DISPLAY", &desktop.variables.0["DISPLAY"]));
    mcp.ok("observe", json!({"window": app.title})).shows(r#"button "Add one""#);
}

#[test]
fn another_clients_private_desktop_is_never_taken_for_the_users() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Xterm);
    Mcp::start(&mut desktop.home.deskhand(&["mcp"])).ok("list", json!({})).shows("private").lacks(&app.title);
}

#[test]
fn a_named_desktop_lasts_until_it_is_stopped() {
    let home = crate::home();
    let cli = |line: &str| home.deskhand(&line.split(' ').collect::<Vec<_>>()).run();
    let started = cli("desktop start Work --size 800x600 --json").json();
    let again = cli("desktop start work --json").json();
    // An app that leaves its parent and ignores SIGTERM.
    let script = "trap '' TERM; setsid sleep 600 & echo $!; xdpyinfo";
    let shown = home.deskhand(&["desktop", "run", "work", "--", "sh", "-c", script]).run();
    let without_cookie =
        home.command("xdpyinfo").env("DISPLAY", started["variables"]["DISPLAY"].as_str().unwrap()).run();
    let (listed, mut processes) = (cli("desktop list"), family(started["pid"].as_u64().unwrap() as u32));
    cli("desktop stop WORK").ok();

    assert_eq!(started, again);
    assert!(listed.ok().contains("Work on display") && shown.stdout.contains("800x600 pixels"));
    without_cookie.fails("unable to open display");
    processes.push(shown.stdout.lines().next().unwrap().parse().unwrap());
    assert_gone(&processes, started["variables"]["XDG_RUNTIME_DIR"].as_str().unwrap());
    cli("desktop stop work").fails("deskhand desktop start work");
    cli("desktop start ../work").fails("INVALID_ARGUMENT");
    cli("desktop start work --size 10").fails("1920x1080");
}

#[test]
fn a_killed_supervisor_takes_its_desktop_along() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let processes = [family(desktop.supervisor), vec![app.window.pid]].concat();
    signal(desktop.supervisor, Signal::KILL);
    until("its end", || desktop.cli(&["desktop", "list", "--json"]).json() == json!([]));
    assert_gone(&processes, &desktop.variables.0["XDG_RUNTIME_DIR"]);
}

#[test]
fn the_demo_saves_its_note_and_leaves_the_home_folder_alone() {
    let home = crate::home();
    let shown = home.deskhand(&["demo"]).run().ok();
    assert!(shown.contains("(modal)") && shown.contains("The file on disk holds"), "{shown}");
    let names: Vec<_> = home.path().read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(names, [".deskhand"]);
}

#[test]
fn the_doctor_names_each_fault_with_its_mend() {
    let desktop = crate::desktop();
    assert!(desktop.cli(&["doctor"]).ok().contains("trees, screenshots"));
    desktop.cli(&["stop"]).ok();
    desktop.cli(&["doctor"]).fails("deskhand resume");
    crate::home().deskhand(&["doctor"]).env("PATH", "/nonexistent").run().fails("apt-get install xvfb");
}

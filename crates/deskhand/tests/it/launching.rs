//! Listing, choosing and starting apps, and asking the person.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use deskhand_core::{Answer, App, Code, Deadline, Host, Launch};
use deskhand_freedesktop::Freedesktop;
use deskhand_testkit::{Desktop, Process, eventually, until};

fn patient() -> Deadline {
    Deadline::after(Duration::from_secs(60))
}

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

fn entry(home: &Path, file: &str, lines: &str) {
    write(&home.join(file), &format!("[Desktop Entry]\nType=Application\n{lines}\n"));
}

fn host(home: &Path, private: bool) -> Freedesktop {
    let folders = [
        ("XDG_DATA_HOME", "own"),
        ("XDG_DATA_DIRS", "system"),
        ("XDG_CONFIG_HOME", "config"),
        ("XDG_CONFIG_DIRS", "none"),
    ];
    let folders = folders.map(|(name, folder)| (name, home.join(folder).display().to_string()));
    let others = [("LC_ALL", "de_DE.UTF-8"), ("XDG_CURRENT_DESKTOP", "XFCE"), ("NO_AT_BRIDGE", "1")];
    let variables = folders.into_iter().chain(others.map(|(name, value)| (name, value.to_owned())));
    Freedesktop::new(
        variables.map(|(name, value)| (name.to_owned(), value)).collect(),
        private.then(|| home.join("private")),
    )
}

#[test]
fn apps_are_those_that_the_launcher_shows() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    entry(home, "system/applications/org.example.Notes.desktop", "Name=Notes\nName[de]=Notizen\nExec=env A=b sh %U");
    entry(home, "system/applications/old.desktop", "Name=Old\nExec=sh");
    entry(home, "own/applications/old.desktop", "Name=Old\nExec=sh\nHidden=true");
    entry(home, "system/applications/helper.desktop", "Name=Helper\nExec=sh\nNoDisplay=true");
    entry(home, "system/applications/kde.desktop", "Name=Other\nExec=sh\nOnlyShowIn=KDE;");
    entry(home, "system/applications/removed.desktop", "Name=Removed\nExec=sh\nTryExec=no-such-program");
    write(&home.join("own/applications/junk.desktop"), "\0\n[[");
    let by_hand = "\u{feff}# mine\r\n [Desktop Entry] \r\nType = Application\r\nName = Mine \r\n\r\nExec = sh -c true";
    write(&home.join("own/applications/mine.desktop"), by_hand);
    let apps = host(home, false).apps(patient()).unwrap();
    assert_eq!(apps.iter().map(|app| app.name.as_str()).collect::<Vec<_>>(), ["Mine", "Notizen"]);
    assert_eq!(apps[1].aliases, ["Notes", "notes", "sh"]);
}

#[test]
fn the_users_choice_opens_a_file_and_else_an_app_that_can() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    entry(home, "system/applications/editor.desktop", "Name=Editor\nExec=sh\nMimeType=text/plain;");
    entry(home, "system/applications/suite.desktop", "Name=Suite\nExec=sh\nMimeType=text/plain;text/csv;");
    entry(home, "system/applications/web.desktop", "Name=Web\nExec=sh\nMimeType=x-scheme-handler/https;");
    let host = host(home, false);
    let opener = |path: &str| host.default_app(path, patient()).map(|app| app.id).map_err(|error| error.code);
    for (path, app) in
        [("/a b.TXT", "editor"), ("/a.csv", "suite"), ("/a.py", "editor"), ("HTTPS://example.test", "web")]
    {
        assert_eq!(opener(path).unwrap(), app, "{path}");
    }
    assert_eq!(opener("/a.png"), Err(Code::NotFound));
    write(&home.join("config/mimeapps.list"), "[Default Applications]\r\ntext/plain = gone.desktop; suite.desktop\r\n");
    assert_eq!(opener("/a.txt").unwrap(), "suite");
}

#[test]
fn an_app_gets_its_path_as_text_accessibility_and_on_a_private_desktop_a_profile() {
    let home = tempfile::tempdir().unwrap();
    let (home, path) = (home.path(), "/a b/$(x) '%u'.html");
    let program = home.join("chromium");
    write(&program, "#!/bin/sh\nprintf '%s|' \"$@\" \"$ACCESSIBILITY_ENABLED$NO_AT_BRIDGE\" >&2\nexit 3\n");
    entry(home, "own/applications/web.desktop", &format!("Name=Web\nExec={} %U", program.display()));
    for private in [false, true] {
        let host = host(home, private);
        let app = &host.apps(patient()).unwrap()[0];
        let pid = host.launch(&Launch { app, path: Some(path), activate: false }, patient()).unwrap().unwrap();
        let words = eventually("its last words", || host.launch_failure(pid));
        assert!(words.starts_with("exit status: 3: --force-renderer-accessibility|"), "{words}");
        assert!(words.ends_with(&format!("|{path}|1|")), "{words}");
        assert_eq!(words.contains(&format!("--user-data-dir={}/private/", home.display())), private, "{words}");
    }
    let app = &App { path: "no-such-program".into(), ..App::default() };
    let error = host(home, false).launch(&Launch { app, path: None, activate: false }, patient()).unwrap_err();
    assert_eq!(error.code, Code::LaunchFailed);
}

#[test]
fn libreoffice_is_started_on_gtk() {
    let home = tempfile::tempdir().unwrap();
    let (host, program) = (host(home.path(), false), home.path().join("soffice"));
    write(&program, "#!/bin/sh\necho \"on $SAL_USE_VCLPLUGIN\" >&2\nexit 3\n");
    let app = &host.program(program.to_str().unwrap()).unwrap();
    let pid = host.launch(&Launch { app, path: None, activate: false }, patient()).unwrap().unwrap();
    assert_eq!(eventually("its last words", || host.launch_failure(pid)), "exit status: 3: on gtk3");
}

#[test]
fn the_person_is_asked_on_their_desktop() {
    let desktop = crate::desktop();
    let host = Freedesktop::new(desktop.variables.0.clone(), None);
    let observer = desktop.observer();
    for (keys, answer) in [(&["Return"][..], Answer::Denied), (&["Tab", "Return"], Answer::Granted)] {
        std::thread::scope(|scope| {
            let asked = scope.spawn(|| host.ask("May <b>it</b>?", patient()));
            observer.focus(observer.window("deskhand").id);
            until("its name", || desktop.cli(&["list"]).stdout.contains("app=deskhand"));
            desktop.run("xdotool", &[&["key"], keys].concat());
            assert_eq!(asked.join().unwrap(), answer);
        });
        until("it to close", || observer.windows().is_empty());
    }
    assert_eq!(host.ask("Anyone?", Deadline::after(Duration::from_millis(100))), Answer::Unanswered);
}

#[test]
fn a_screen_saver_that_is_active_locks_the_screen() {
    const SAVER: &str = r#"
from gi.repository import Gio, GLib
def serve(bus, call, incoming):
    if call.get_member() != "GetActive":
        return call
    reply = call.new_method_reply()
    reply.set_body(GLib.Variant("(b)", [True]))
    bus.send_message(reply, 0)
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.add_filter(serve)
Gio.bus_own_name_on_connection(bus, "org.freedesktop.ScreenSaver", 0, None, None)
GLib.MainLoop().run()
"#;
    let desktop = crate::desktop();
    let host = Freedesktop::new(desktop.variables.0.clone(), None);
    assert!(!host.locked());
    let saver = Process::spawn(desktop.command("/usr/bin/python3").args(["-c", SAVER]));
    until("the lock", || host.locked());
    drop(saver);
    until("the lock to go", || !host.locked());
}

#[test]
fn a_locker_that_tells_nobody_locks_only_its_own_display() {
    let (desktop, other) = (crate::desktop(), crate::desktop());
    let locked = |desktop: &Desktop| Freedesktop::new(desktop.variables.0.clone(), None).locked();
    std::os::unix::fs::symlink("/bin/sleep", desktop.file("i3lock")).unwrap();
    let locker = Process::spawn(desktop.command(desktop.file("i3lock")).arg("600"));
    until("the lock", || locked(&desktop));
    assert!(!locked(&other));
    drop(locker);
    assert!(!locked(&desktop));
}

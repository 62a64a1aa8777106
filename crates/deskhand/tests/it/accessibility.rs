//! The AT-SPI backend on real apps, below the engine.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_atspi::Atspi;
use deskhand_core::{
    Code, Deadline, Events, Node, Omitted, Read, Role, Rows, Semantic, Sent, States, Toolkit as Kind, Tree, Window,
    Windows,
};
use deskhand_testkit::{
    CANVAS_COLOUR, Desktop, Fixture, Signal, Toolkit, Witness, eventually, json, memory_kb, signal, until, until_eq,
};
use deskhand_x11::X11;

fn patient() -> Deadline {
    Deadline::after(Duration::from_secs(60))
}

struct Reader {
    tree: Atspi,
    events: Arc<Events>,
    window: Window,
}

impl Reader {
    fn new(desktop: &Desktop, title: &str) -> Self {
        let (events, variable) = (Arc::default(), |name| desktop.variables.get(name));
        let authority = variable("XAUTHORITY").map(AsRef::as_ref);
        let x11 = X11::connect(variable("DISPLAY").unwrap(), authority, &Arc::default()).unwrap();
        let windows = || Windows::list(&*x11.windows, patient()).unwrap();
        let window = eventually(title, || windows().into_iter().find(|window| window.title.contains(title)));
        let reader = Self { tree: Atspi::new(variable("DBUS_SESSION_BUS_ADDRESS"), None, &events), events, window };
        let root = Read { depth: 0, ..Read::default() };
        eventually("a tree", || reader.tree.read(&reader.window, &root, patient()).ok());
        reader
    }

    fn read(&self, read: Read) -> Node {
        self.tree.read(&self.window, &read, patient()).unwrap()
    }

    fn find_in(&self, read: Read, role: Role, name: &str) -> Node {
        let named =
            |node: &&Node| node.name.trim() == name || role == Role::Row && node.walk().any(|cell| cell.name == name);
        eventually(name, || self.read(read.clone()).walk().filter(named).find(|node| node.role == role).cloned())
    }

    fn find(&self, role: Role, name: &str) -> Node {
        self.find_in(Read::default(), role, name)
    }

    fn act(&self, role: Role, name: &str, action: Semantic) {
        self.tree.act(&self.window, &self.find(role, name).id, &action, patient()).unwrap();
    }
}

fn press() -> Semantic {
    Semantic::Perform("press".into())
}

fn words(node: &Node) -> Vec<&str> {
    node.walk().flat_map(|node| [node.name.as_str(), node.value.as_deref().unwrap_or_default()]).collect()
}

fn assert_bounds_match_the_screenshot(desktop: &Desktop, app: &Witness, reader: &Reader) {
    let mut mcp = desktop.mcp(&[]);
    let drawn = || mcp.ok("screenshot", json!({"window": app.title, "max_size": 4000})).image().find(CANVAS_COLOUR);
    let [x, y, width, height] = eventually("the canvas", drawn).map(u32::cast_signed);
    let tree = reader.read(Read { details: true, ..Read::default() });
    let canvas = tree.walk().find(|node| node.name == "Canvas").unwrap();
    let bounds = canvas.bounds.unwrap();
    let misses = [bounds.x - x, bounds.y - y, bounds.width - width, bounds.height - height];
    assert!(misses.iter().all(|miss| miss.abs() <= 1), "{}: {misses:?}", app.title);
    // Firefox learns an element's actions some time after they are first asked for.
    let canvas_below = |root| {
        let tree = reader.read(Read { root, details: true, ..Read::default() });
        tree.walk().find(|node| node.id == canvas.id).cloned().unwrap()
    };
    eventually("the canvas alone to be as in its tree", || {
        (canvas_below(Some(canvas.id.clone())) == canvas_below(None)).then_some(())
    });
}

fn reads_and_edits(toolkit: Toolkit, kind: Kind) {
    let desktop = crate::desktop();
    let app = desktop.fixture(toolkit).rows(100_000).start();
    let reader = Reader::new(&desktop, &app.title);
    assert_eq!(reader.tree.facts(&reader.window, patient()).toolkit, kind);
    assert_eq!(reader.find(Role::Combobox, "Colour").value.unwrap(), "Red");
    assert_eq!(reader.find(Role::Slider, "Volume").value.unwrap(), "20");
    assert!(reader.find(Role::Button, "Locked").is(States::DISABLED));
    assert_bounds_match_the_screenshot(&desktop, &app, &reader);

    reader.act(Role::Textfield, "Name", Semantic::SetText("naïve 🙂 x 東京".into()));
    reader.act(Role::Textfield, "Name", Semantic::SelectText(8..9));
    reader.act(Role::Textfield, "Name", Semantic::InsertText("é🙂".into()));
    app.expect("Name", "naïve 🙂 é🙂 東京");
    let name = reader.find(Role::Textfield, "Name");
    assert_eq!(reader.tree.selection(&reader.window, &name.id, patient()), Ok(10..10));
    let start = reader.read(Read { root: Some(name.id), max_text: 7, ..Read::default() });
    assert_eq!(start.value.unwrap(), "naïve 🙂");
    assert!(start.value_rest >= 6);

    reader.act(Role::Textfield, "Password", Semantic::SetText("hunter2".into()));
    app.expect("Password", "hunter2");
    let password = reader.find_in(Read { details: true, ..Read::default() }, Role::Textfield, "Password");
    assert!(password.is(States::SECRET) && password.value.is_none(), "{password:?}");

    let tree = reader.read(Read::default());
    assert!(tree.walk().count() < 200 && tree.walk().all(|node| node.omitted.is_none()));
    let table = tree.walk().find(|node| node.rows.is_some()).unwrap();
    assert!(matches!(table.rows, Some(Rows { first: 0, shown: 10..25, total: 100_000 })), "{:?}", table.rows);
    let ids = |tree: &Node| tree.walk().map(|node| node.id.clone()).collect::<Vec<_>>();
    assert_eq!(ids(&tree), ids(&reader.read(Read::default())));

    let last_page = Read { root: Some(table.id.clone()), first_row: Some(99_990), ..Read::default() };
    let page = reader.tree.read(&reader.window, &last_page, patient());
    if toolkit == Toolkit::Gtk4 {
        return assert_eq!(page.unwrap_err().code, Code::Unsupported);
    }
    assert_eq!(page.as_ref().unwrap().rows, Some(Rows { first: 99_990, shown: 10, total: 100_000 }));
    assert!(words(&page.unwrap()).contains(&"Value 100000"));
    reader.act(Role::Row, "Item 3", Semantic::Choose);
    reader.act(Role::Row, "Item 5", Semantic::Choose);
    app.expect("Selected", json!([5]));
    assert!(reader.find(Role::Row, "Item 5").is(States::SELECTED));
    reader.find_in(Read { hidden: true, ..Read::default() }, Role::Option, "Blue");

    let mut mcp = desktop.private_mcp(&[]);
    mcp.ok("click", json!({"window": app.title, "target": "button \"More\"", "button": "right"})).shows("\"Rename\"");
}

#[test]
fn gtk3_is_read_and_edited() {
    reads_and_edits(Toolkit::Gtk3, Kind::Gtk3);
}

#[test]
fn gtk4_is_read_and_edited() {
    reads_and_edits(Toolkit::Gtk4, Kind::Gtk4);
}

#[test]
fn qt5_is_read_and_edited() {
    reads_and_edits(Toolkit::Qt5, Kind::Qt);
}

#[test]
fn qt6_is_read_and_edited() {
    reads_and_edits(Toolkit::Qt6, Kind::Qt);
}

#[test]
fn bounds_match_the_screenshot_when_scaled_or_decorated_by_the_app() {
    let desktop = Desktop::sized(crate::BINARY, "2400x1600");
    for (toolkit, name, value) in [
        (Toolkit::Gtk3, "GDK_SCALE", "2"),
        (Toolkit::Gtk3, "GTK_CSD", "1"),
        (Toolkit::Gtk4, "GDK_SCALE", "2"),
        (Toolkit::Gtk4, "GTK_CSD", "1"),
        (Toolkit::Qt5, "QT_SCALE_FACTOR", "2"),
        (Toolkit::Qt6, "QT_SCALE_FACTOR", "2"),
    ] {
        let app = desktop.fixture(toolkit).title(&format!("{toolkit:?} {name}")).env(name, value).start();
        assert_bounds_match_the_screenshot(&desktop, &app, &Reader::new(&desktop, &app.title));
    }
}

fn shows_the_visible_part_of_a_long_page(toolkit: Toolkit) {
    let desktop = crate::desktop();
    let app =
        desktop.fixture(toolkit).rows(1500).env("ACCESSIBILITY_ENABLED", "").env("GNOME_ACCESSIBILITY", "1").start();
    let reader = Reader::new(&desktop, &app.title);
    let table = reader.find(Role::Table, "Items");
    assert!(matches!(table.rows, Some(Rows { first: 0, shown: 10..30, total: 1501 })), "{:?}", table.rows);
    assert_eq!(reader.find(Role::Combobox, "Colour").value.unwrap(), "Red");
    assert!(reader.find(Role::Textfield, "Password").is(States::SECRET));
    reader.find(Role::Text, "Count: 0");
    assert_bounds_match_the_screenshot(&desktop, &app, &reader);

    let page = Read { root: Some(table.id), first_row: Some(900), ..Read::default() };
    let row = reader.find_in(page, Role::Row, "Item 900");
    assert!(row.is(States::OFFSCREEN));
    reader.tree.act(&reader.window, &row.id, &Semantic::ScrollIntoView, patient()).unwrap();
    reader.find(Role::Row, "Item 900");
    let Rows { first, shown, .. } = reader.find(Role::Table, "Items").rows.unwrap();
    assert!((first..first + shown).contains(&900) && (15..30).contains(&shown), "{first} {shown}");

    // They would say yes and do nothing.
    let name = reader.find(Role::Textfield, "Name");
    let refusal = reader.tree.act(&reader.window, &name.id, &Semantic::SetText("x".into()), patient()).unwrap_err();
    assert_eq!((refusal.code, refusal.sent), (Code::Unsupported, Sent::No));
}

#[test]
fn chromium_shows_the_visible_part_of_a_long_page() {
    shows_the_visible_part_of_a_long_page(Toolkit::Chromium);
}

#[test]
fn firefox_shows_the_visible_part_of_a_long_page() {
    shows_the_visible_part_of_a_long_page(Toolkit::Firefox);
}

#[test]
fn a_spreadsheet_gives_its_cells_by_address_at_their_true_place() {
    let desktop = crate::desktop();
    let row = |row| {
        format!("<table:table-row><table:table-cell><text:p>thing {row}</text:p></table:table-cell></table:table-row>")
    };
    let spaces = ["office", "table", "text"]
        .map(|name| format!("xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'"));
    let (spaces, rows) = (spaces.join(" "), (1..=5000).map(row).collect::<String>());
    let sheet = format!(
        "<?xml version='1.0'?><office:document {spaces} office:version=\"1.2\" \
         office:mimetype=\"application/vnd.oasis.opendocument.spreadsheet\"><office:body><office:spreadsheet>\
         <table:table>{rows}</table:table></office:spreadsheet></office:body></office:document>"
    );
    std::fs::write(desktop.file("things.fods"), sheet).unwrap();
    let _calc = desktop.launch("prlimit", &["--data=3000000000", "soffice", "--nologo", "things.fods"], "things.fods");
    let reader = Reader::new(&desktop, "things.fods");
    assert_eq!(reader.find(Role::Cell, "A7").value.unwrap(), "thing 7");
    let tree = reader.read(Read { details: true, ..Read::default() });
    assert_eq!(tree.walk().filter(|node| node.role == Role::MenuBar).count(), 1);
    let table = tree.walk().find(|node| node.rows.is_some()).unwrap();
    assert!(matches!(table.rows, Some(Rows { first: 0, shown: 10..80, total: 1_048_576 })), "{:?}", table.rows);
    let page = Read { root: Some(table.id.clone()), first_row: Some(4990), ..Read::default() };
    assert_eq!(reader.find_in(page, Role::Cell, "A5000").value.unwrap(), "thing 5000");

    // The first start may show a tip over the sheet.
    let mut mcp = desktop.private_mcp(&[]);
    until("a click to reach C6", || {
        mcp.call("perform", json!({"window": "Tip of the Day", "action": "close"}));
        mcp.call("click", json!({"window": "things.fods", "target": "cell \"C6\"", "takeover": true}));
        reader.find(Role::Cell, "C6").is(States::FOCUSED)
    });
}

#[test]
fn a_modal_dialog_hangs_nothing_even_when_its_opener_is_gone() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let opener = Reader::new(&desktop, &app.title);
    opener.act(Role::Button, "Open dialog", press());
    app.expect("Dialog", "open");
    opener.act(Role::Slider, "Volume", Semantic::SetNumber(55.0));
    app.expect("Volume", 55);
    let observer = desktop.observer();
    observer.focus(observer.window("Question").id);
    desktop.run("xdotool", &["key", "a"]);
    app.expect("Answer", "a");
    drop(opener);
    desktop.run("xdotool", &["key", "b"]);
    app.expect("Answer", "ab");
    let dialog = Reader::new(&desktop, "Question");
    assert!(dialog.read(Read { max_nodes: 20, ..Read::default() }).walk().all(|node| node.omitted.is_none()));
    let ok = dialog.find(Role::Button, "OK");
    dialog.act(Role::Button, "OK", press());
    app.expect("Dialog", "OK");
    assert!(dialog.tree.act(&dialog.window, &ok.id, &press(), patient()).is_err());
}

#[test]
fn a_frozen_app_times_out_and_holds_up_no_other() {
    let desktop = crate::desktop();
    let apps = [Toolkit::Gtk3, Toolkit::Qt6].map(|toolkit| desktop.witness(toolkit));
    let readers = apps.each_ref().map(|app| Reader::new(&desktop, &app.title));
    for (frozen, other) in [(0, 1), (1, 0)] {
        let (tree, window) = (&readers[0].tree, &readers[frozen].window);
        let button = readers[frozen].find(Role::Button, "Add one");
        signal(window.pid, Signal::STOP);
        let soon = || Deadline::after(Duration::from_millis(300));
        assert_eq!(tree.read(window, &Read::default(), soon()).unwrap_err().code, Code::AppNotResponding);
        let refusal = tree.act(window, &button.id, &press(), soon()).unwrap_err();
        assert_eq!((refusal.code, refusal.sent), (Code::AppNotResponding, Sent::No));
        std::thread::scope(|scope| {
            let stuck = scope.spawn(|| tree.read(window, &Read::default(), patient()));
            tree.read(&readers[other].window, &Read::default(), patient()).unwrap();
            assert!(!stuck.is_finished());
            signal(window.pid, Signal::CONT);
            assert!(words(&stuck.join().unwrap().unwrap()).contains(&"Count: 0"));
        });
    }
}

#[test]
fn a_lost_bus_gives_advice_and_the_next_one_is_found() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let mut reader = Reader::new(&desktop, &app.title);
    let ask = |call: &str| {
        let arguments: Vec<_> = ["--session", "--print-reply=literal"].into_iter().chain(call.split(' ')).collect();
        desktop.run("dbus-send", &arguments).split_whitespace().last().unwrap().to_owned()
    };
    let status = "--dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties.Get string:org.a11y.Status";
    assert_eq!(ask(&format!("{status} string:ScreenReaderEnabled")), "false");
    let launcher =
        ask("--dest=org.freedesktop.DBus / org.freedesktop.DBus.GetConnectionUnixProcessID string:org.a11y.Bus");
    for pid in deskhand_testkit::family(launcher.parse().unwrap()) {
        let _ = desktop.command("sh").args(["-c", &format!("kill -KILL {pid}")]).status();
    }
    let failure = || reader.tree.read(&reader.window, &Read::default(), patient()).err();
    until("advice", || failure().is_some_and(|error| error.message.contains("start it with `open`")));
    let next = desktop.fixture(Toolkit::Gtk3).title("Next").start();
    reader.window = Reader::new(&desktop, &next.title).window;
    reader.act(Role::Button, "Add one", press());
    next.expect("Count", 1);
}

#[test]
fn a_hostile_tree_is_cut_short_without_crowding_out_the_rest() {
    let desktop = crate::desktop();
    let parts = ["--cycle", "--endless", "--bottomless", "--flaky"];
    let app = parts.into_iter().fold(Fixture::script(&desktop, "hostile_app.py"), Fixture::arg).start();
    let tree = Reader::new(&desktop, &app.title).read(Read { max_nodes: 400, ..Read::default() });
    assert!(tree.walk().count() <= 400);
    let part = |name: &str| tree.walk().find(|node| node.name == name).expect(name);
    assert!(part("Cycle").children.is_empty());
    assert!(part("Endless").walk().any(|node| node.omitted == Some(Omitted::Limit)));
    assert_eq!(part("Bottomless").omitted, Some(Omitted::Limit));
    assert_eq!(part("Flaky").children.len(), 2);
    assert_eq!(part("Deep").role, Role::Button);
    assert!(app.values("GetAll").is_empty());
}

#[test]
fn a_huge_label_and_an_event_storm_cost_little_memory() {
    let desktop = crate::desktop();
    let app = Fixture::script(&desktop, "hostile_app.py").arg("--huge").arg("--animate").start();
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("list", json!({}));
    let before = memory_kb(mcp.pid());
    until("the label", || mcp.call("observe", json!({"window": app.title})).text.contains("xxxx"));
    let status = std::fs::read_to_string(format!("/proc/{}/status", mcp.pid())).unwrap();
    let peak: u64 = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(peak < before + 20_000, "{before} kB, then {peak} kB");
}

#[test]
fn a_watch_signals_changes_and_then_lapses() {
    let desktop = crate::desktop();
    let app = desktop.fixture(Toolkit::Gtk3).arg("--animate").start();
    let reader = Reader::new(&desktop, &app.title);
    let signalled = |within| reader.events.wait(reader.events.mark(Some(reader.window.pid)), Instant::now() + within);
    reader.tree.watch(&reader.window, patient());
    assert!(signalled(Duration::from_secs(30)));
    until_eq(|| signalled(Duration::from_secs(1)), false);
    reader.tree.watch(&reader.window, patient());
    assert!(signalled(Duration::from_secs(30)));
}

#[test]
fn a_gtk4_page_that_was_left_is_gone_from_the_tree() {
    let desktop = crate::desktop();
    let _app = desktop.launch("gtk4-widget-factory", &[], "GTK Widget Factory");
    let reader = Reader::new(&desktop, "GTK Widget Factory");
    reader.find(Role::Checkbox, "checkbutton");
    let tree = reader.read(Read::default());
    let tab = tree.walk().find(|node| node.role == Role::Tab && words(node).contains(&"Page 3")).unwrap();
    reader.tree.act(&reader.window, &tab.id, &press(), patient()).unwrap();
    reader.find(Role::Textfield, "First Name");
    until("the first page to go", || !words(&reader.read(Read::default())).contains(&"checkbutton"));
}

#[test]
fn gtk3s_snapshot_agrees_with_a_walk_throughout_a_random_use() {
    let desktop = crate::desktop();
    let _app = desktop.launch("gtk3-widget-factory", &[], "gtk3-widget-factory");
    let actor = Reader::new(&desktop, "gtk3-widget-factory");
    assert!(actor.find(Role::Row, "Andrea").walk().any(|node| node.role == Role::Checkbox && node.is(States::CHECKED)));
    compare_snapshots_with_walks(&desktop, &actor, 20);
}

#[test]
fn gtk4s_snapshot_agrees_with_a_walk_throughout_a_random_use() {
    let desktop = crate::desktop();
    let _app = desktop.launch("gtk4-widget-factory", &[], "Widget Factory");
    compare_snapshots_with_walks(&desktop, &Reader::new(&desktop, "Widget Factory"), 12);
}

/// A window's tree is read from GTK's snapshot, and that of a given root by asking each widget.
fn compare_snapshots_with_walks(desktop: &Desktop, actor: &Reader, steps: usize) {
    let root = Some(actor.read(Read::default()).id);
    let facts = |tree: &Node| -> Vec<_> {
        let still = tree.walk().filter(|node| node.role != Role::Progress);
        still.map(|node| (node.id.clone(), node.role, node.name.clone(), node.value.clone(), node.states)).collect()
    };
    let mut seed = 7_u32;
    for step in 0..steps {
        let tree = eventually("a moment in which nothing moves", || {
            let walk = || actor.read(Read { root: root.clone(), ..Read::default() });
            // A new reader, since one that has seen a page that hides much takes no more snapshots.
            let reader = Atspi::new(desktop.variables.get("DBUS_SESSION_BUS_ADDRESS"), None, &actor.events);
            let (before, snapshot, after) = (walk(), reader.read(&actor.window, &Read::default(), patient()), walk());
            (facts(&before) == facts(&after))
                .then(|| assert_eq!(facts(&snapshot.unwrap()), facts(&after), "step {step}"))?;
            Some(after)
        });
        let usable = |node: &&Node| {
            (step % 4 < 3 || node.walk().take(3).any(|part| part.name.starts_with("Page ")))
                && matches!(node.role, Role::Checkbox | Role::Radio | Role::Tab | Role::Textfield | Role::Row)
                && !node.is(States::DISABLED)
        };
        let controls: Vec<_> = tree.walk().filter(usable).collect();
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let control = controls[(seed >> 8) as usize % controls.len()];
        let action = match control.role {
            Role::Tab | Role::Row => Semantic::Choose,
            Role::Textfield => Semantic::SetText(format!("step {step}")),
            _ => press(),
        };
        let _ = actor.tree.act(&actor.window, &control.id, &action, patient());
    }
}

#[test]
fn accessibility_is_turned_on_for_apps_that_start_later() {
    let desktop = crate::desktop();
    let status = |call: &str| {
        let launcher = "--print-reply --dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties";
        desktop.run("dbus-send", &format!("{launcher}.{call}").split(' ').collect::<Vec<_>>())
    };
    let is_enabled = || status("Get string:org.a11y.Status string:IsEnabled").contains("true");
    status("Set string:org.a11y.Status string:IsEnabled variant:boolean:false");
    assert!(!is_enabled());
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("list", json!({}));
    until("it is on", is_enabled);
}

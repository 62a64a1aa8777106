use deskhand_testkit::{CANVAS_COLOUR, CANVAS_SIZE, Cover, Toolkit, eventually, json};

use super::{by, canvas_middle, expect_press_in_the_middle, screenshot};

#[test]
fn the_first_screenshot_of_a_covered_window_is_its_own() {
    let desktop = crate::desktop();
    let apps = [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt5, Toolkit::Tk].map(|toolkit| desktop.witness(toolkit));
    let (cover, mut mcp) = (desktop.cover(), desktop.mcp(&[]));
    for app in &apps {
        let image = screenshot(&mut mcp, app);
        assert_eq!(image.find(Cover::COLOUR), None, "{}", app.title);
        assert_eq!(image.find(CANVAS_COLOUR).unwrap()[2..], CANVAS_SIZE, "{}", app.title);
    }
    assert_eq!(mcp.ok("screenshot", json!({"display": "1"})).image().find(CANVAS_COLOUR), None);
    assert_eq!(cover.focus_losses(), 0);
}

#[test]
fn a_window_half_off_the_screen_is_whole_and_has_its_menu() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Qt6);
    let mut mcp = desktop.mcp(&[]);
    mcp.ok("perform", json!({"window": app.title, "action": "place", "bounds": [1400, 100, 900, 640]}));
    let closed = screenshot(&mut mcp, &app);
    assert_eq!(closed.find(CANVAS_COLOUR).unwrap()[2..], CANVAS_SIZE);
    let middle = canvas_middle(&closed);
    mcp.fails("click", by("takeover", &app, middle.clone()), "NOT_ACTIONABLE");
    mcp.ok("click", by("background", &app, middle));
    expect_press_in_the_middle(&app);

    let _cover = desktop.cover();
    mcp.ok("click", by("background", &app, json!({"target": r#"button "More""#, "button": "right"})));
    let open = eventually("the menu to hang below the window", || {
        Some(screenshot(&mut mcp, &app)).filter(|open| open.height > closed.height)
    });
    // The middle one of its three items.
    let left = (0..open.width).find(|x| open.pixel(*x, open.height - 5) != [0; 3]).unwrap();
    mcp.ok("click", by("background", &app, json!({"x": left + 40, "y": open.height - 34})));
    app.expect("Menu", "Delete");
}

#[test]
fn pixels_hit_at_scale_two_on_a_second_monitor_and_after_a_move() {
    let desktop = deskhand_testkit::Desktop::sized(crate::BINARY, "3900x1500");
    desktop.run("xrandr", &["--setmonitor", "left", "1900/500x1500/400+0+0", "none"]);
    desktop.run("xrandr", &["--setmonitor", "*right", "2000/500x1500/400+1900+0", "screen"]);
    std::fs::write(desktop.file("resources"), "Xft.dpi: 192\n").unwrap();
    desktop.run("xrdb", &["-nocpp", "resources"]);
    let app = desktop.fixture(Toolkit::Gtk3).env("GDK_SCALE", "2").env("GDK_DPI_SCALE", "0.5").start();
    let mut mcp = desktop.mcp(&[]);
    let displays = mcp.ok("list", json!({"what": "displays"}));
    assert!(displays.line("right").contains("primary") && displays.line("left").contains("1900x1500"));
    let place = |mcp: &mut deskhand_testkit::Mcp, x: i32| {
        mcp.ok("perform", json!({"window": app.title, "action": "place", "bounds": [x, 100, 1800, 1280]}));
    };
    place(&mut mcp, 40);
    for (route, max_size, x) in [("background", 2000, 2000), ("takeover", 900, 60), ("background", 900, 1950)] {
        let image = mcp.ok("screenshot", json!({"window": app.title, "max_size": max_size})).image();
        place(&mut mcp, x);
        mcp.ok("click", by(route, &app, canvas_middle(&image)));
        expect_press_in_the_middle(&app);
    }
    let [x, y, ..] = screenshot(&mut mcp, &app).find(CANVAS_COLOUR).unwrap();
    let zoom = mcp.ok("screenshot", json!({"region": [x - 20, y - 20, 640, 360]}));
    let mut middle = canvas_middle(&zoom.shows("scale=1.6").image());
    middle["frame"] = json!(zoom.text.split("frame=").nth(1).unwrap().split(' ').next());
    mcp.ok("click", by("background", &app, middle));
    expect_press_in_the_middle(&app);
    assert_eq!(mcp.ok("screenshot", json!({"display": "left"})).image().find(CANVAS_COLOUR), None);
    let mut middle = canvas_middle(&mcp.ok("screenshot", json!({"display": "right"})).image());
    middle["display"] = json!("right");
    mcp.ok("click", middle);
    expect_press_in_the_middle(&app);
}

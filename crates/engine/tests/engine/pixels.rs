//! Pixels and their frames.

use deskhand_core::command::Format;
use deskhand_core::{Code, Node, Rect, Role};
use deskhand_engine::{Policy, Takeover};
use serde_json::json;

use crate::desk::{Desk, node};

#[test]
fn pixels_follow_their_frame_and_a_moved_window() {
    let desk = Desk::new();
    let agent = desk.agent();
    let hit = |arguments| {
        agent.text("click", arguments);
        desk.log().remove(0)
    };
    agent.refused("click", json!({"x": 5, "y": 5}), Code::StaleFrame);
    assert!(agent.text("screenshot", json!({"window": "editor"})).contains("400x300 scale=1 frame=f1"));
    assert!(agent.text("screenshot", json!({"window": "editor", "max_size": 200})).contains("200x150 scale=0.5"));
    assert!(agent.text("screenshot", json!({"region": [50, 50, 50, 25]})).contains("400x200 scale=4 frame=f3"));
    assert_eq!(hit(json!({"x": 50, "y": 50})), "sent move 201,201");
    assert_eq!(hit(json!({"x": 50, "y": 50, "frame": "f1"})), "sent move 150,150");
    assert_eq!(hit(json!({"x": 40, "y": 40, "frame": "F3"})), "sent move 210,210");
    agent.refused("click", json!({"x": 200, "y": 5}), Code::InvalidArgument);
    agent.refused("click", json!({"x": 5, "y": 5, "window": "mail", "frame": "f1"}), Code::StaleFrame);
    desk.world().windows[1].0.bounds = Rect::new(0, 10, 400, 300);
    assert_eq!(hit(json!({"x": 50, "y": 50})), "sent move 101,111");
    desk.world().windows[1].0.bounds.width = 401;
    agent.refused("click", json!({"x": 50, "y": 50}), Code::StaleFrame);
}

#[test]
fn input_to_a_display_is_a_takeover_and_keys_stay_with_the_window_that_was_seen() {
    let desk = Desk::new();
    let agent = desk.agent();
    agent.text("screenshot", json!({"max_size": 480}));
    assert!(agent.text("click", json!({"x": 10, "y": 10})).contains("(takeover)"));
    assert_eq!(desk.log()[0], "real move 21,21");
    let mut world = desk.world();
    (world.windows[0].0.focused, world.windows[1].0.focused) = (false, true);
    drop(world);
    agent.refused("type", json!({"text": "hello"}), Code::StaleFrame);
}

#[test]
fn on_a_mac_a_pixel_of_a_popup_button_needs_a_takeover() {
    let desk = Desk::new();
    desk.world().mac = true;
    let popup = Node { bounds: Some(Rect::new(200, 200, 80, 20)), ..node(Role::Combobox, "Colour") };
    desk.world().windows[1].1.children.push(popup);
    let never = desk.client(Policy { takeover: Takeover::Never, ..Policy::default() });
    never.text("screenshot", json!({"window": "editor"}));
    assert!(never.refused("click", json!({"x": 210, "y": 210}), Code::BackgroundUnavailable).contains("open menu"));
    assert_eq!(desk.log(), [""; 0]);
    never.text("click", json!({"x": 310, "y": 210}));
    assert_eq!(desk.log()[0], "sent move 410,310");
}

#[test]
fn by_default_an_image_fits_what_models_accept() {
    let desk = Desk::new();
    desk.world().windows[1].0.bounds = Rect::new(0, 0, 40, 4000);
    let image = desk.agent().call("screenshot", json!({"window": "editor", "format": "JPG"})).unwrap().image.unwrap();
    assert_eq!((image.width, image.height, &image.data[..4]), (20, 2000, "/9j/"));
}

#[test]
fn a_grid_stays_a_png_and_noise_becomes_a_jpeg_under_a_megabyte() {
    let grid: fn(u32, u32) -> u8 = |_, y| if y % 6 == 0 { 100 } else { 255 };
    let noise: fn(u32, u32) -> u8 = |x, y| ((x * 7919 + y * 104_729).wrapping_pow(3) >> 13) as u8;
    for (paint, format) in [(grid, Format::Png), (noise, Format::Jpeg)] {
        let desk = Desk::new();
        desk.world().windows[1].0.bounds = Rect::new(0, 0, 1200, 900);
        desk.world().paint = Some(paint);
        let image = desk.agent().call("screenshot", json!({"window": "editor"})).unwrap().image.unwrap();
        assert_eq!((image.format, image.data.len() < 1_000_000), (format, true));
    }
}

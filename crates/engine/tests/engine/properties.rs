//! Seeded properties of the parsers, the change computation and the coordinate maths.

use std::collections::BTreeSet;

use deskhand_core::keys::Chord;
use deskhand_core::text::quote;
use deskhand_core::{Node, Rect, Role};
use deskhand_engine::Selector;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::desk::{Desk, node};

/// The lines of a reply by their refs, without signs, indents and notes.
fn lines(reply: &str, signs: &[&str]) -> BTreeSet<String> {
    let bare = |line: &str| {
        signs
            .iter()
            .find_map(|sign| line.strip_prefix(sign))
            .map(|line| line.trim_start().split(" (now ").next().unwrap().to_owned())
    };
    reply.lines().skip(1).filter_map(bare).filter(|line| line.starts_with("- ")).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 96, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_name_that_a_tree_prints_selects_that_name(name in any::<String>(), value in any::<String>()) {
        let step = Selector::parse(&format!("button {}: {}", quote(&name), quote(&value))).unwrap().steps.remove(0);
        prop_assert_eq!((step.role, step.name, step.value), (Some(Role::Button), Some(name), Some(value)));
    }

    #[test]
    fn no_text_breaks_a_parser(text in r#"(e1|button|ctrl|\[ref=|[ -/:>"'“”\\\]u東🙂a0])*"#) {
        if let Ok(selector) = Selector::parse(&text) {
            prop_assert!(selector.start.is_some() || !selector.steps.is_empty());
        }
        prop_assert!(Chord::parse_sequence(&text).iter().flatten().all(|chord| !chord.0.is_empty()));
    }

    #[test]
    fn a_chord_reads_the_same_in_any_case_and_spacing(keys in "((ctrl|Control_L|shift|alt|cmd)\\+){0,3}(Return|Page_Down|F5|plus|[a-z0-9/,])") {
        let chord = Chord::parse(&keys).unwrap();
        prop_assert_eq!(&Chord::parse(&chord.to_string()).unwrap(), &chord);
        prop_assert_eq!(Chord::parse_sequence(&format!(" {} ", keys.to_uppercase().replace('+', " + "))).unwrap(), [chord]);
    }

    #[test]
    fn the_old_tree_and_the_changes_give_the_new_tree(old in prop::collection::vec(0..4u8, 6), new in prop::collection::vec(0..4u8, 6)) {
        let fields = |values: &[u8]| {
            let field = |(index, value): (usize, &u8)| Node { value: Some(value.to_string()), ..node(Role::Textfield, &format!("field {index}")) };
            values.iter().enumerate().filter(|(_, value)| **value > 0).map(field).collect()
        };
        let desk = Desk::new();
        desk.world().windows[1].1.children = fields(&old);
        let agent = desk.agent();
        let mut tree = lines(&agent.text("observe", json!({"window": "editor"})), &[""]);
        desk.world().windows[1].1.children = fields(&new);
        let changes = agent.text("observe", json!({"since": "s1"}));
        let head = |line: &str| line.split(": ").next().unwrap().to_owned();
        for touched in lines(&changes, &["- ", "~ "]) {
            prop_assert!(tree.extract_if(.., |line| head(line) == head(&touched)).count() == 1);
        }
        tree.extend(lines(&changes, &["+ ", "~ "]));
        prop_assert_eq!(tree, lines(&agent.text("observe", json!({"window": "editor"})), &[""]));
    }

    #[test]
    fn a_pixel_lands_on_what_it_shows(x in -500..500, width in 16..60i32, height in 16..60i32, size in 16..60u32, across in 0.0..1.0f64, down in 0.0..1.0f64) {
        let desk = Desk::new();
        desk.world().windows[1].0.bounds = Rect::new(x, 7, width, height);
        let agent = desk.agent();
        let image = agent.call("screenshot", json!({"window": "editor", "max_size": size})).unwrap().image.unwrap();
        let pixel = [(across * f64::from(image.width)).floor(), (down * f64::from(image.height)).floor()];
        agent.text("click", json!({"x": pixel[0], "y": pixel[1], "quiet": true}));
        let hit: Vec<f64> = desk.log()[0]["sent move ".len()..].split(',').map(|number| number.parse().unwrap()).collect();
        for (hit, pixel, scale) in [(hit[0] - f64::from(x), pixel[0], f64::from(width) / f64::from(image.width)), (hit[1] - 7.0, pixel[1], f64::from(height) / f64::from(image.height))] {
            prop_assert!(hit + 1.0 > pixel * scale && hit < (pixel + 1.0) * scale);
        }
    }
}

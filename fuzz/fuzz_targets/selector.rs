#![no_main]

use deskhand_core::text::quote;
use deskhand_engine::Selector;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Selector::parse(text);
    let printed = Selector::parse(&format!("button {}", quote(text))).expect("a printed name is a selector");
    assert_eq!(printed.steps[0].name.as_deref(), Some(text));
});

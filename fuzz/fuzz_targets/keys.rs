#![no_main]

use deskhand_core::keys::Chord;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for chord in Chord::parse_sequence(text).into_iter().flatten() {
        assert_eq!(Chord::parse(&chord.to_string()), Ok(chord));
    }
});

#![no_main]

use deskhand_core::catalog;
use deskhand_core::command::Command;
use serde_json::{Map, Value};

// Each pair picks one of the tool's arguments, and gives it JSON or else a string.
libfuzzer_sys::fuzz_target!(|call: (usize, Vec<(usize, &str)>)| {
    let spec = &catalog::all()[call.0 % catalog::all().len()];
    let argument = |&(index, text): &(usize, &str)| {
        let name = spec.arguments.keys().nth(index % spec.arguments.len()).expect("a tool has arguments");
        (name.clone(), serde_json::from_str(text).unwrap_or(Value::from(text)))
    };
    if let Ok(command) = Command::parse(spec.name, call.1.iter().map(argument).collect::<Map<_, _>>().into()) {
        assert!(Command::parse(spec.name, command.arguments().into()).is_ok());
    }
});

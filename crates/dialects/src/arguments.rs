//! Other products' arguments: their schemas, and reading them.

use deskhand_core::catalog::{Audience, Effect, Spec};
use deskhand_core::{Code, Error, Result, text};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The tool whose description and arguments are those of `T`.
pub(crate) fn spec<T: JsonSchema>(name: &'static str) -> Spec {
    Spec::of::<T>(name, Effect::Acts, Audience::Models)
}

/// Reads a call of that tool, as leniently and within the same limits as deskhand's own.
pub(crate) fn read<T: JsonSchema + DeserializeOwned>(name: &'static str, tool: &str, arguments: Value) -> Result<T> {
    if tool != name {
        return Err(no_such_tool(tool, [name]));
    }
    typed(&spec::<T>(name), arguments)
}

pub(crate) fn typed<T: DeserializeOwned>(spec: &Spec, arguments: Value) -> Result<T> {
    serde_json::from_value(spec.read(arguments)?.into()).map_err(|error| invalid(error.to_string()))
}

/// A tool that takes some of the arguments of `all`. `?` marks an optional one, and `~` one that is not listed.
pub(crate) fn signature(all: &Spec, name: &'static str, description: &str, arguments: &str) -> Spec {
    let (effect, audience, description) = (all.effect, all.audience, description.to_owned());
    let mut spec = Spec { name, description, effect, audience, arguments: Map::new(), required: Vec::new() };
    for word in arguments.split_whitespace() {
        let argument = word.trim_start_matches(['?', '~']);
        let mut schema = all.arguments[argument].clone();
        if word.starts_with('~') {
            schema["x-sdk"] = true.into();
        }
        spec.required.extend((word == argument).then(|| argument.to_owned()));
        spec.arguments.insert(argument.to_owned(), schema);
    }
    spec
}

pub(crate) fn no_such_tool<'a>(tool: &str, names: impl IntoIterator<Item = &'a str>) -> Error {
    let names: Vec<_> = names.into_iter().collect();
    invalid(format!("there is no tool {}; use {}", text::quote(text::head(tool, 40)), names.join(", ")))
}

/// An argument that only some actions of a tool need.
pub(crate) fn need<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| invalid(format!("this action needs `{name}`")))
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Code::InvalidArgument.because(message)
}

/// Adds the fields of `more` to an object.
pub(crate) fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

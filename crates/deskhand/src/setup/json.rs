//! Settings in JSON, with the comments and trailing commas that editors allow.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};

use super::{Entry, HAS_URL, NAME};

/// Of several with one name, clients read the last.
fn property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(name))
}

fn section(object: &CstObject, name: &str) -> Result<CstObject, String> {
    let Some(found) = property(object, name) else { return Ok(object.object_value_or_set(name)) };
    match found.value() {
        Some(value) if value.as_null_keyword().is_some() => Ok(found.object_value_or_set()),
        _ => found.object_value().ok_or(format!("its `{name}` is not an object")),
    }
}

fn set(object: &CstObject, name: &str, value: CstInputValue) {
    match property(object, name) {
        Some(found) => found.set_value(value),
        None => drop(object.append(name, value)),
    }
}

pub fn register(text: &str, key: &str, typed: bool, entry: &Entry) -> Result<(String, Vec<String>), String> {
    // What no client reads is a mistake to point out.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| error.to_string())?;
    let server = section(&section(&root.object_value_or_create().ok_or("it is not a JSON object")?, key)?, NAME)?;
    if ["url", "httpUrl"].iter().any(|name| property(&server, name).is_some()) {
        return Err(HAS_URL.into());
    }
    let old = property(&server, "args").and_then(|args| args.array_value()).map(|args| args.elements());
    let old: Vec<_> = old.iter().flatten().filter_map(|word| word.as_string_lit()?.decoded_value().ok()).collect();
    let args = entry.arguments(old.clone());
    if typed {
        set(&server, "type", "stdio".into());
    }
    set(&server, "command", entry.command.as_str().into());
    if args != old {
        set(&server, "args", CstInputValue::Array(args.iter().map(|word| word.as_str().into()).collect()));
    }
    Ok((root.to_string(), args))
}

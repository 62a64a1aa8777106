//! The commands as a table of flat JSON schemas, and the reading of arguments as clients really send them.

use std::sync::LazyLock;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::command::{Command, ControlAction};
use crate::{Code, Result, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Acts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// An MCP tool and a CLI subcommand.
    Models,
    /// For the SDKs and the dialects.
    Programs,
}

#[derive(Clone, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub description: String,
    pub effect: Effect,
    pub audience: Audience,
    /// Each argument's schema, those for programs (`x-sdk`) included.
    pub arguments: Map<String, Value>,
    pub required: Vec<String>,
}

pub fn all() -> &'static [Spec] {
    static SPECS: LazyLock<Vec<Spec>> = LazyLock::new(crate::command::specs);
    &SPECS
}

/// The commands that models are offered.
pub fn tools() -> impl Iterator<Item = &'static Spec> {
    all().iter().filter(|spec| spec.audience == Audience::Models)
}

/// The schema of `T` in the form that every client accepts: inline, one type each, no formats and no nulls.
pub fn flat_schema<T: JsonSchema>() -> Map<String, Value> {
    fn simplify(schema: &mut schemars::Schema) {
        schemars::transform::transform_subschemas(&mut simplify, schema);
        let Some(schema) = schema.as_object_mut() else { return };
        schema.retain(|key, _| !matches!(key.as_str(), "format" | "title" | "default"));
        if let Some(Value::Array(choices)) = schema.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        if let Some(first) = schema.get("type").and_then(|types| types.get(0)).cloned() {
            schema["type"] = first;
        }
    }
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    simplify(&mut schema);
    schema.ensure_object().clone()
}

impl Spec {
    pub fn of<T: JsonSchema>(name: &'static str, effect: Effect, audience: Audience) -> Self {
        let mut schema = Value::from(flat_schema::<T>());
        Self {
            name,
            description: schema["description"].as_str().unwrap_or_default().to_owned(),
            effect,
            audience,
            arguments: serde_json::from_value(schema["properties"].take()).unwrap_or_default(),
            required: serde_json::from_value(schema["required"].take()).unwrap_or_default(),
        }
    }

    /// The arguments that models and the command line are offered.
    pub fn listed_arguments(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.arguments.iter().filter(|(_, schema)| schema.get("x-sdk").is_none())
    }

    /// The `inputSchema` of the MCP tool.
    pub fn input_schema(&self) -> Map<String, Value> {
        let properties: Map<_, _> =
            self.listed_arguments().map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut schema = Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        if !self.required.is_empty() {
            schema.insert("required".into(), self.required.clone().into());
        }
        schema
    }

    /// Reads arguments as a client sent them. Blank and null optional arguments are absent; numbers, booleans and lists
    /// may come as strings; choices may be in any letter case. Limits and ranges are checked here.
    pub fn read(&self, arguments: Value) -> Result<Map<String, Value>> {
        let (tool, invalid) = (self.name, |message: String| Code::InvalidArgument.because(message));
        let given = match arguments {
            Value::Object(given) => given,
            Value::Null => Map::new(),
            _ => return Err(invalid(format!("the arguments of {tool} must be an object"))),
        };
        let mut clean = Map::new();
        for (name, value) in given {
            let verbatim = matches!(name.as_str(), "text" | "value" | "code" | "prefix" | "suffix" | "keys" | "key");
            let blank = match &value {
                Value::String(text) => text.is_empty() || !verbatim && text.trim().is_empty(),
                Value::Array(items) => items.is_empty(),
                _ => false,
            };
            if value.is_null() || blank && !self.required.contains(&name) {
                continue;
            }
            let Some(schema) = self.arguments.get(&name) else {
                let names: Vec<_> = self.listed_arguments().map(|(name, _)| name.as_str()).collect();
                return Err(invalid(format!(
                    "{tool} has no argument {:?}; it takes {}",
                    excerpt(&name),
                    names.join(", ")
                )));
            };
            let value =
                conform(value, schema, longest(&name)).map_err(|need| invalid(format!("`{name}` must be {need}")))?;
            clean.insert(name, value);
        }
        if let Some(missing) = self.required.iter().find(|name| !clean.contains_key(*name)) {
            return Err(invalid(format!("{tool} needs `{missing}`")));
        }
        Ok(clean)
    }
}

impl Command {
    /// Reads a call as a client sent it; see [`Spec::read`].
    pub fn parse(tool: &str, arguments: Value) -> Result<Command> {
        let invalid = |message: String| Code::InvalidArgument.because(message);
        let spec = all().iter().find(|spec| spec.name == tool).ok_or_else(|| {
            let names: Vec<_> = tools().map(|spec| spec.name).collect();
            invalid(format!("there is no tool {:?}; the tools are {}", excerpt(tool), names.join(", ")))
        })?;
        let clean = spec.read(arguments)?;
        serde_json::from_value(json!({"tool": tool, "args": clean})).map_err(|error| invalid(error.to_string()))
    }

    /// Whether it may change the desktop, so that a stop or a read-only policy refuses it.
    pub fn acts(&self) -> bool {
        match self {
            Command::Clipboard(clipboard) => clipboard.text.is_some() || clipboard.clear == Some(true),
            Command::Control(control) => control.action == Some(ControlAction::Acquire),
            Command::Menu(menu) => menu.path.is_some() && menu.list != Some(true),
            _ => self.effect() == Effect::Acts,
        }
    }

    /// The arguments that are present, in the form that [`Command::parse`] reads.
    pub fn arguments(&self) -> Map<String, Value> {
        let mut arguments: Map<_, _> = serde_json::from_value(json!(self)["args"].take()).unwrap_or_default();
        arguments.retain(|_, value| !value.is_null());
        arguments
    }
}

fn longest(argument: &str) -> usize {
    if matches!(argument, "text" | "value" | "code") { limits::TEXT } else { limits::WORDS }
}

fn excerpt(text: &str) -> &str {
    crate::text::head(text, 40)
}

/// Makes `value` fit `schema`, or says what it must be. It never quotes the value, which may be a password.
fn conform(value: Value, schema: &Value, longest: usize) -> std::result::Result<Value, String> {
    let word = || value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    if let Some(choices) = schema["enum"].as_array() {
        let names: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
        let word = word().replace("jpg", "jpeg").replace("markdown", "md");
        return if names.contains(&word.as_str()) {
            Ok(word.into())
        } else {
            Err(format!("one of {}", names.join(", ")))
        };
    }
    match schema["type"].as_str().unwrap_or_default() {
        "string" => match value {
            Value::String(text) if text.chars().count() > longest => Err(format!("at most {longest} characters long")),
            Value::String(_) => Ok(value),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string().into()),
            _ => Err("a string".into()),
        },
        "boolean" => match word().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true.into()),
            "false" | "no" | "off" | "0" => Ok(false.into()),
            _ => Err("true or false".into()),
        },
        "array" => conform_list(value, schema),
        "object" => conform_object(value, schema),
        kind => {
            let number = word().parse::<f64>().ok().filter(|number| number.is_finite()).ok_or("a number")?;
            let least = schema["minimum"].as_f64().unwrap_or(i32::MIN.into());
            let most = schema["maximum"].as_f64().unwrap_or(i32::MAX.into());
            match kind {
                _ if !(least..=most).contains(&number) => Err(format!("from {least} to {most}")),
                "integer" if number.fract() != 0.0 => Err("a whole number".into()),
                "integer" => Ok((number as i64).into()),
                _ => Ok(number.into()),
            }
        }
    }
}

fn conform_list(value: Value, schema: &Value) -> std::result::Result<Value, String> {
    let items: Vec<Value> = match value {
        Value::Array(items) => items,
        Value::Object(mut fields) => {
            ["x", "y", "width", "height"].iter().filter_map(|key| fields.remove(*key)).collect()
        }
        // As typed: `File > Save As`, `10,20,30,40`, or the points `10,20 30,40`.
        Value::String(text) => serde_json::from_str(&text).unwrap_or_else(|_| {
            let parts: Vec<_> = match schema["items"]["type"].as_str() {
                Some("string") => text.split(" > ").map(str::to_owned).collect(),
                Some("array") => text.replace(", ", ",").split([' ', ';']).map(str::to_owned).collect(),
                _ => text.split([',', ' ']).map(str::to_owned).collect(),
            };
            parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).map(Value::from).collect()
        }),
        _ => return Err("a list".into()),
    };
    match schema["maxItems"].as_u64() {
        Some(length) if items.len() as u64 != length => return Err(format!("a list of {length} numbers")),
        _ if items.len() > limits::ITEMS => return Err(format!("a list of at most {} items", limits::ITEMS)),
        _ => {}
    }
    let each =
        |item| conform(item, &schema["items"], limits::WORDS).map_err(|need| format!("a list, each item {need}"));
    items.into_iter().map(each).collect()
}

/// An object may also come as JSON text, or as a list of its fields in order: `[x, y]`.
fn conform_object(value: Value, schema: &Value) -> std::result::Result<Value, String> {
    let fields = schema["properties"].as_object().ok_or("left out")?;
    let shape = || format!("an object with {}", fields.keys().cloned().collect::<Vec<_>>().join(", "));
    let given: Map<_, _> = match value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value) {
        Value::Object(given) => given,
        Value::Array(items) if items.len() == fields.len() => fields.keys().cloned().zip(items).collect(),
        _ => return Err(shape()),
    };
    let required = |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
    let mut clean = Map::new();
    for (name, value) in given.into_iter().filter(|(name, value)| !value.is_null() && (value != "" || required(name))) {
        let field = fields.get(&name).ok_or_else(|| format!("{}, not {:?}", shape(), excerpt(&name)))?;
        let value =
            conform(value, field, longest(&name)).map_err(|need| format!("an object whose `{name}` is {need}"))?;
        clean.insert(name, value);
    }
    match fields.keys().find(|name| required(name) && !clean.contains_key(*name)) {
        Some(missing) => Err(format!("an object with `{missing}`")),
        None => Ok(clean.into()),
    }
}

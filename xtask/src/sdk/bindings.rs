//! Generates the SDKs' types and method tables from the command definition.

use deskhand_core::command::{Aim, Direction, Paste};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Button, Error, catalog};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

const NOTICE: &str = "Generated from the command definition by `cargo xtask sdk generate`. Do not edit.";

/// How a language spells types. `_` stands for what is inside.
struct Language {
    /// String, integer, number, boolean, null and any.
    simple: [&'static str; 6],
    list: &'static str,
    tuple: &'static str,
    choices: (&'static str, &'static str),
}

const TYPESCRIPT: Language = Language {
    simple: ["string", "number", "number", "boolean", "null", "unknown"],
    list: "_[]",
    tuple: "[_]",
    choices: ("_", " | "),
};

const PYTHON: Language = Language {
    simple: ["str", "int", "float", "bool", "None", "Any"],
    list: "Sequence[_]",
    tuple: "Sequence[_]",
    choices: ("Literal[_]", ", "),
};

/// A name, a type, whether it is required, and a description.
type Field<'a> = (&'a String, String, bool, Option<&'a str>);

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The SDKs have classes called `Element` and `Error`.
fn renamed(name: &str) -> &str {
    match name {
        "Element" => "ElementInfo",
        "Error" => "Failure",
        _ => name,
    }
}

fn pascal(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..].to_lowercase()).collect()
}

fn choices(schema: &Value) -> Vec<Value> {
    let nested = items(&schema["oneOf"]).iter().flat_map(choices);
    items(&schema["enum"]).iter().chain(schema.get("const")).cloned().chain(nested).collect()
}

impl Language {
    /// A field that may be absent is never null.
    fn spell(&self, schema: &Value, nullable: bool) -> String {
        let mut variants = items(&schema["anyOf"]).to_vec();
        variants.extend(items(&schema["type"]).iter().map(|kind| {
            let mut variant = schema.clone();
            variant["type"] = kind.clone();
            variant
        }));
        variants.retain(|variant| nullable || variant["type"] != "null");
        let choices: Vec<_> = choices(schema).iter().map(Value::to_string).collect();
        if let Some(path) = schema["$ref"].as_str() {
            renamed(path.rsplit('/').next().unwrap()).into()
        } else if !variants.is_empty() {
            variants.iter().map(|variant| self.spell(variant, nullable)).collect::<Vec<_>>().join(" | ")
        } else if !choices.is_empty() {
            self.choices.0.replace('_', &choices.join(self.choices.1))
        } else if schema["type"] == "array" {
            let item = self.spell(&schema["items"], true);
            match schema["maxItems"].as_u64().filter(|_| self.tuple != self.list) {
                Some(length) => self.tuple.replace('_', &vec![item; length as usize].join(", ")),
                None => self.list.replace('_', &item),
            }
        } else {
            let kinds = ["string", "integer", "number", "boolean", "null"];
            self.simple[kinds.iter().position(|kind| schema["type"] == *kind).unwrap_or(5)].into()
        }
    }

    fn fields<'a>(&self, schema: &'a Value) -> Option<Vec<Field<'a>>> {
        let field = |(name, field): (&'a String, &'a Value)| {
            let required = items(&schema["required"]).iter().any(|required| required == name);
            (name, self.spell(field, required), required, field["description"].as_str())
        };
        Some(schema["properties"].as_object()?.iter().map(field).collect())
    }
}

fn definitions() -> Map<String, Value> {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.subschema_for::<(Outcome, Error, Button, Direction, Paste)>();
    let mut all = generator.take_definitions(true);
    all.insert("Aim".into(), catalog::flat_schema::<Aim>().into());
    all.sort_keys();
    for spec in catalog::all() {
        all.insert(pascal(spec.name) + "Args", json!({"properties": spec.arguments, "required": spec.required}));
    }
    all
}

fn codes() -> Vec<(String, String)> {
    let named = |code: &Value| (pascal(code.as_str().unwrap()), code.to_string());
    choices(&definitions()["Code"]).iter().map(named).collect()
}

fn typescript() -> String {
    let note = |text: Option<&str>| text.map(|text| format!("/** {text} */ ")).unwrap_or_default();
    let mut source = format!("// {NOTICE}\n\n");
    for (name, schema) in &definitions() {
        let Some(fields) = TYPESCRIPT.fields(schema) else {
            source += &format!("export type {name} = {};\n", TYPESCRIPT.spell(schema, true));
            continue;
        };
        source += &format!("export interface {} {{\n", renamed(name));
        for (name, kind, required, about) in fields {
            source += &format!("  {}{name}{}: {kind};\n", note(about), if required { "" } else { "?" });
        }
        source += "}\n";
    }
    source += "export interface Commands {\n";
    for spec in catalog::all() {
        source += &format!("  {}{}: {}Args;\n", note(Some(&spec.description)), spec.name, pascal(spec.name));
    }
    let codes: Vec<_> = codes().iter().map(|(name, _)| format!("{name:?}")).collect();
    source
        + "}\nexport const TOOLS: (keyof Commands)[];\n"
        + &format!("export const CODES: Record<{}, Code>;\n", codes.join(" | "))
}

fn javascript() -> String {
    let tools: Vec<_> = catalog::all().iter().map(|spec| spec.name).collect();
    let codes: String = codes().iter().map(|(name, code)| format!("  {name}: {code},\n")).collect();
    format!("// {NOTICE}\n\nexport const TOOLS = {tools:?};\nexport const CODES = {{\n{codes}}};\n")
}

fn python() -> String {
    let mut source = format!(
        "\"\"\"{NOTICE}\"\"\"\n\nfrom collections.abc import Sequence\n\
         from typing import Any, Literal, NotRequired, TypedDict, Unpack\n\n\
         from .errors import DeskhandError\nfrom .session import Handle, Mode, helper\n\n"
    );
    let mut public = vec!["Tools".to_owned()];
    for (name, schema) in &definitions() {
        let name = renamed(name);
        public.push(name.to_owned());
        let Some(fields) = PYTHON.fields(schema) else {
            source += &format!("{name} = {}\n", PYTHON.spell(schema, true));
            continue;
        };
        source += &format!("{name} = TypedDict({name:?}, {{\n");
        for (name, kind, required, _) in fields {
            let kind = if required { format!("{kind:?}") } else { format!("NotRequired[{kind:?}]") };
            source += &format!("    {name:?}: {kind},\n");
        }
        source += "})\n";
    }
    let errors: Vec<_> = codes().into_iter().map(|(name, _)| name).collect();
    source += &format!("\n__all__ = {:?}\n\n\n", [errors, public].concat());
    for (name, code) in codes() {
        source += &format!("class {name}(DeskhandError): code = {code}\n");
    }
    source += "\n\nclass Tools(Handle[Mode]):\n";
    source += "    \"\"\"Every command of the engine, with its own arguments and its whole outcome.\"\"\"\n";
    for spec in catalog::all() {
        let (name, arguments) = (spec.name, pascal(spec.name));
        source += &format!(
            "\n    @helper\n    async def {name}(self, **args: Unpack[{arguments}Args]) -> Outcome:\n        \
             {:?}\n        return await self._session.call({name:?}, args)\n",
            spec.description
        );
    }
    source
}

/// Each file's path in `sdk`, and what it must hold.
pub fn files() -> [(&'static str, String); 3] {
    [
        ("js/src/commands.js", javascript()),
        ("js/src/commands.d.ts", typescript()),
        ("python/src/deskhand/commands.py", python()),
    ]
}

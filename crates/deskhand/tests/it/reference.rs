//! `docs/tools.md` ends with a reference that is made from the command definition.

use deskhand_core::catalog::{self, Audience, Spec};
use deskhand_testkit::Value;

const MARK: &str = "<!-- The rest is generated: DESKHAND_BLESS=1 cargo test --test it reference -->\n";

fn kind(schema: &Value) -> String {
    let name = schema["type"].as_str().unwrap();
    match (schema["enum"].as_array(), schema["maxItems"].as_u64(), schema["maximum"].as_f64()) {
        (Some(choices), ..) => {
            choices.iter().map(|choice| format!("`{}`", choice.as_str().unwrap())).collect::<Vec<_>>().join(", ")
        }
        (_, Some(length), _) => format!("{length} numbers"),
        (_, _, Some(most)) => format!("{name}, {} to {most}", schema["minimum"].as_f64().unwrap()),
        _ if name == "array" => format!("list of {}s", kind(&schema["items"]).replace("2 numbers", "point")),
        _ => name.to_owned(),
    }
}

fn section(spec: &Spec) -> String {
    let row = |(name, schema): (&String, &Value)| {
        let mark = match schema.get("x-sdk") {
            Some(_) => " †",
            None if spec.required.contains(name) => " (required)",
            None => "",
        };
        format!("| `{name}`{mark} | {} | {} |\n", kind(schema), schema["description"].as_str().unwrap_or_default())
    };
    let rows: String = spec.arguments.iter().map(row).collect();
    let mark = if spec.audience == Audience::Programs { " †" } else { "" };
    format!(
        "\n### {}{mark}\n\n{}\n\n| Argument | Type | Meaning |\n| --- | --- | --- |\n{rows}",
        spec.name, spec.description
    )
}

#[test]
fn the_tool_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tools.md");
    let page = std::fs::read_to_string(path).unwrap();
    let current =
        [page.split_once(MARK).unwrap().0, MARK].concat() + &catalog::all().iter().map(section).collect::<String>();
    if std::env::var_os("DESKHAND_BLESS").is_some() {
        std::fs::write(path, current).unwrap();
    } else {
        assert!(page == current, "docs/tools.md is out of date. {MARK}");
    }
}

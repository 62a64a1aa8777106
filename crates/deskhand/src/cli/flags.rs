//! Each tool's subcommand, made from the catalog, and the way back from its flags to the tool's arguments.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use deskhand_core::catalog::Spec;
use deskhand_core::{Code, Result, limits};
use serde_json::{Map, Value};

/// The arguments that may also be given without their flag, in order.
fn positionals(tool: &str) -> &'static [&'static str] {
    match tool {
        "list" => &["what", "query"],
        "observe" | "screenshot" => &["window"],
        "wait" | "click" => &["target"],
        "open" => &["app", "path"],
        "type" | "select" | "clipboard" => &["text"],
        "key" => &["keys"],
        "set" => &["target", "value"],
        "scroll" => &["direction"],
        "drag" => &["from", "to"],
        "perform" | "control" => &["action"],
        "menu" => &["path"],
        _ => &[],
    }
}

pub fn subcommand(spec: &'static Spec) -> Command {
    let (summary, details) = match spec.name {
        "control" => ("Show what this desktop can do, or take or give up control", &*spec.description),
        _ => spec.description.split_once(". ").unwrap_or((spec.description.trim_end_matches('.'), "")),
    };
    let mut command = Command::new(spec.name).about(summary).after_help(details);
    // `run` takes its `read_only` from the option of that name.
    for (name, schema) in spec.listed_arguments().filter(|(name, _)| *name != "read_only") {
        command = command.arg(flag(name, schema));
    }
    for name in positionals(spec.name) {
        let bare = Arg::new(name.to_uppercase()).help(format!("The same as --{name}")).conflicts_with(name);
        let many = spec.arguments[*name]["type"] == "array" || *name == "keys";
        command = command.arg(if many { bare.num_args(1..) } else { bare.allow_negative_numbers(true) });
    }
    if spec.name == "run" {
        command = command.arg(Arg::new("FILE").help("The script, or - for stdin").conflicts_with("code"));
    }
    if matches!(spec.name, "observe" | "screenshot" | "run") {
        let help = "Where the screenshot goes. Default: a private file, whose path is printed";
        command = command.arg(Arg::new("out").long("out").short('o').value_name("FILE").help(help));
    }
    command.arg(Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print the outcome or the error as JSON"))
}

/// Values stay text here: the catalog reads and checks them as it does for every other front end.
fn flag(name: &str, schema: &Value) -> Arg {
    let choices = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>();
    let arg = Arg::new(name.to_owned())
        .long(name.replace('_', "-"))
        .value_name(if choices.is_empty() { name.to_uppercase() } else { choices.join("|") })
        .help(schema["description"].as_str().unwrap_or_default().to_owned());
    match schema["type"].as_str() {
        // The tool's argument and the option of every front end share this flag.
        _ if name == "takeover" => arg
            .action(ArgAction::Append)
            .num_args(0..=1)
            .value_name("WHEN")
            .default_missing_value("true")
            .value_parser(["true", "false", "auto", "ask", "never"])
            .ignore_case(true)
            .hide_possible_values(true)
            .help("Alone, after any bare arguments: use real input. With auto, ask or never: whether real input may be used"),
        Some("boolean") => arg.num_args(0..=1).require_equals(true).value_name("BOOL").default_missing_value("true"),
        Some("array") if name == "modifiers" => arg.action(ArgAction::Append),
        Some("array") => arg.action(ArgAction::Append).num_args(1..).allow_negative_numbers(true),
        _ => arg.allow_hyphen_values(true),
    }
}

pub fn arguments(spec: &Spec, matches: &ArgMatches) -> Result<Map<String, Value>> {
    let given = |id: &str| matches.try_get_many::<String>(id).ok().flatten().into_iter().flatten().cloned();
    let mut arguments = Map::new();
    for (name, _) in spec.listed_arguments() {
        let mut values: Vec<_> = given(name).chain(given(&name.to_uppercase())).collect();
        if name == "takeover" {
            values.retain(|value| value.to_lowercase().parse::<bool>().is_ok());
        }
        let value = match (name.as_str(), values.len()) {
            (_, 0) => continue,
            ("keys", _) => values.join(" ").into(),
            ("takeover", _) | (_, 1) => values.pop().into(),
            _ => values.into(),
        };
        arguments.insert(name.clone(), value);
    }
    match spec.name {
        "open" => locate(&mut arguments, given("APP").next().is_some()),
        "run" => {
            arguments.extend(given("FILE").next().map(script).transpose()?.map(|code| ("code".into(), code.into())))
        }
        "clipboard" if arguments.get("text").is_some_and(|text| text == "") => {
            arguments.insert("clear".into(), true.into());
        }
        "screenshot" => {
            let ending = given("out").find_map(|file| Some(file.rsplit_once('.')?.1.to_lowercase()));
            if let Some(ending) = ending.filter(|ending| ["png", "jpg", "jpeg"].contains(&ending.as_str())) {
                arguments.entry("format").or_insert(ending.into());
            }
        }
        _ => {}
    }
    Ok(arguments)
}

fn script(file: String) -> Result<String> {
    let read = || -> std::io::Result<String> {
        let source: Box<dyn std::io::Read> =
            if file == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(&file)?) };
        std::io::read_to_string(std::io::Read::take(source, limits::REQUEST as u64))
    };
    read().map_err(|error| {
        Code::InvalidArgument.because(format!("cannot read the script {file:?}: {error}; give code itself with --code"))
    })
}

/// Tells `open notes.txt` from `open mousepad`, and makes paths absolute: the daemon is in another folder.
fn locate(arguments: &mut Map<String, Value>, bare: bool) {
    let is_url = |word: &str| word.split_once(':').is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains('/'));
    let is_path = |word: &str| word.contains(std::path::is_separator);
    let is_document = |word: &str| {
        is_url(word) || (is_path(word) || word.contains('.')) && Path::new(word).exists() && !is_program(word.as_ref())
    };
    if bare && arguments.get("path").is_none() && arguments["app"].as_str().is_some_and(is_document) {
        let document = arguments["app"].take();
        arguments.insert("path".into(), document);
    }
    for (name, value) in arguments {
        let on_disk = |word: &&str| match name.as_str() {
            "path" => !word.starts_with('~') && (!is_url(word) || Path::new(word).exists()),
            _ => name == "app" && is_path(word) && Path::new(word).exists(),
        };
        if let Some(path) = value.as_str().filter(on_disk).and_then(|word| std::path::absolute(word).ok()) {
            *value = path.to_string_lossy().into();
        }
    }
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    if path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok() && path.extension().is_none() {
        return true;
    }
    path.extension().is_some_and(|end| ["exe", "app", "AppImage"].iter().any(|known| end.eq_ignore_ascii_case(known)))
}

//! Runs the examples of the README, the docs and the skill. A fenced block with a language needs a test here, or a line
//! `<!-- Not run: REASON -->` above it. A block without one is a diagram or shows a format.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use deskhand_testkit::{Desktop, Image, Mcp, Process, Run, Toolkit, Value, json, until, until_eq};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap_or_default()
}

struct Block {
    language: String,
    excused: bool,
    /// Without the lines that run cargo, which would build and test the project from inside its tests.
    code: String,
    /// What those lines give to `cargo xtask`.
    tasks: Vec<String>,
}

fn blocks(page: &str) -> Vec<Block> {
    let text = read(repository(page));
    let block = |[before, fenced]: &[&str; 2]| {
        let (language, body) = fenced.split_once('\n').unwrap_or_default();
        let (cargo, code): (Vec<_>, Vec<_>) =
            body.lines().partition(|line| language == "sh" && line.contains("cargo "));
        let tasks = cargo.iter().filter_map(|line| line.split_once("cargo xtask ")?.1.split(' ').next());
        Block {
            language: language.into(),
            excused: before.lines().last().is_some_and(|line| line.starts_with("<!-- Not run: ")),
            code: code.join("\n"),
            tasks: tasks.map(String::from).collect(),
        }
    };
    Vec::from_iter(text.split("\n```")).as_chunks().0.iter().map(block).collect()
}

/// Each test gets a new user and the one block of its page that has these words.
macro_rules! examples {
    ($($(#[$attribute:meta])* $page:literal, $words:literal => fn $name:ident($user:ident, $code:ident) $body:block)*) => {
        const RUN: &[(&str, &str)] = &[$(($page, $words)),*];
        $(#[test] $(#[$attribute])* fn $name() {
            let found = Vec::from_iter(blocks($page).into_iter().filter(|block| block.code.contains($words)));
            assert_eq!(found.len(), 1, "blocks of {} with {:?}", $page, $words);
            let ($user, $code) = (User::new(), found[0].code.as_str());
            $body
        })*
    };
}

#[test]
fn every_example_is_run_or_says_why_not() {
    let docs = repository("docs").read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let docs = docs.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
    let xtask = read(repository("xtask/src/main.rs"));
    for page in docs.chain(["README.md", "skills/deskhand/SKILL.md"].map(String::from)) {
        for Block { language, excused, code, tasks } in blocks(&page) {
            let is_run = RUN.iter().any(|(its, words)| *its == page && code.contains(words));
            assert!(
                is_run || excused || language.is_empty() || code.is_empty(),
                "nothing runs this in {page}:\n{code}"
            );
            tasks.iter().for_each(|task| assert!(xtask.contains(&format!("({task:?},")), "{page}: no xtask {task}"));
        }
    }
}

/// A person at their own desktop, with the binary and both packages installed.
struct User(Desktop);

impl User {
    fn new() -> Self {
        let desktop = crate::desktop();
        for (link, target) in [("bin/deskhand", crate::BINARY.into()), ("node_modules/deskhand", repository("sdk/js"))]
        {
            std::fs::create_dir(desktop.file(link).parent().unwrap()).unwrap();
            symlink::<PathBuf, _>(target, desktop.file(link)).unwrap();
        }
        // Their browser only notes what it was given.
        let browser = desktop.file("bin/xdg-open");
        std::fs::write(&browser, "#!/bin/sh\necho \"$1\" >> ~/browsed\n").unwrap();
        std::fs::set_permissions(browser, PermissionsExt::from_mode(0o755)).unwrap();
        Self(desktop)
    }

    fn shell(&self, code: &str) -> Command {
        let mut bash = self.0.command("bash");
        bash.env("PATH", format!("{}:{}", self.0.file("bin").display(), std::env::var("PATH").unwrap()));
        bash.env("PYTHONPATH", repository("sdk/python/src")).env("PYTHONDONTWRITEBYTECODE", "1").args(["-ec", code]);
        bash
    }

    #[track_caller]
    fn run(&self, interpreter: &str, code: &str) -> String {
        self.shell(interpreter).run_with(code).ok()
    }

    /// Waits until the focused field of this window holds `text`, copying it as a person would.
    #[track_caller]
    fn sees(&self, title: &str, text: &str) {
        let window = self.0.window(title).id.to_string();
        let copy = || {
            self.0.run("xdotool", &["windowactivate", "--sync", &window, "key", "ctrl+a", "ctrl+c"]);
            self.0.command("xclip").args(["-o", "-selection", "clipboard"]).run().stdout
        };
        until_eq(copy, text);
    }
}

/// Without what differs from run to run: the numbers of refs and states, and a focus that may still be on its way.
fn lasting(text: &str) -> String {
    text.replace(|letter: char| letter.is_ascii_digit(), "").replace(" (focused)", "")
}

fn add_one(mcp: &mut Mcp) {
    mcp.ok("click", json!({"window": "Witness", "target": "button \"Add one\""}));
}

examples! {
    "README.md", "> menu" => fn the_transcript_is_what_an_agent_reads(user, code) {
        let (code, mut mcp) = (code.replace("/tmp", user.0.home.path().to_str().unwrap()), user.0.private_mcp(&[]));
        mcp.ok("open", json!({"app": "mousepad"}));
        let mut reply = mcp.ok("type", json!({"target": "textarea", "text": "Soup"}));
        for step in format!("\n{code}").split("\n> ").skip(1) {
            let mut lines = step.lines().map(str::trim).filter(|line| *line != "…");
            let (tool, arguments) = lines.next().unwrap().split_once(' ').unwrap();
            let mut arguments: Value = serde_json::from_str(arguments).unwrap();
            if tool == "set" {
                arguments["target"] = reply.ref_of("Name:").into();
            }
            reply = mcp.ok(tool, arguments);
            // On a loaded machine the file is saved after the reply to the click.
            for line in lines.take(if tool == "click" { 1 } else { usize::MAX }) {
                assert!(lasting(&reply.text).contains(&lasting(line)), "{line} is not in:\n{reply:?}");
            }
        }
        user.0.window("dinner plans.txt - Mousepad");
        until_eq(|| read(user.0.file("dinner plans.txt")), "Soup");
    }

    "README.md", "deskhand setup" => fn the_first_steps_register_the_server(user, code) {
        assert!(user.shell(code).run().ok().contains("Agents can read and act here"));
        assert!(read(user.0.file(".claude.json")).contains("\"mcp\""));
    }

    "README.md", "from deskhand.sync" => fn the_first_python_fills_an_editor(user, code) {
        user.run("python3", code);
        user.sees("Mousepad", "Hello");
    }

    "docs/cli.md", "deskhand open" => fn the_command_line_saves_a_letter(user, code) {
        std::fs::write(user.0.file("steps.js"), "return 6 * 7").unwrap();
        assert!(user.shell(code).run().ok().ends_with("42\n"));
        until_eq(|| read(user.0.file("letter.txt")), "Dear Sam");
        assert!(Image::decode(&std::fs::read(user.0.file("shot.png")).unwrap()).width > 120);
    }

    "docs/desktops.md", "desktop start" => fn a_named_desktop_starts_and_stops(user, code) {
        let printed = user.shell(code).run().ok();
        assert!(printed.contains("(1280x800)") && printed.contains("textarea"), "{printed}");
        assert!(user.0.observer().windows().is_empty() && !user.0.cli(&["desktop", "list"]).ok().contains("work"));
    }

    "docs/dialects.md", "deskhand mcp" => fn a_dialect_serves_a_private_desktop(user, code) {
        let shot = Mcp::start(&mut user.shell(code)).ok("computer", json!({"action": "screenshot"})).image();
        assert_eq!((shot.width, shot.height), (1456, 819));
    }

    "docs/install.md", "deskhand setup" => fn options_become_the_servers(user, code) {
        user.shell(code).run().ok();
        assert!(read(user.0.file(".codex/config.toml")).contains(r#""--deny=keepassxc", "--desktop=private""#));
    }

    "docs/mcp.md", "deskhand mcp" => fn each_server_starts(user, code) {
        for line in code.lines() {
            if line.contains("--http") {
                // The example's port may be taken.
                let _server = Process::spawn(&mut user.shell(&format!("exec 2>said {}", line.replace("8765", "0"))));
                until("its address", || read(user.0.file("said")).starts_with("listening on http://127.0.0.1:"));
            } else {
                let tools = Mcp::start(&mut user.shell(line)).request("tools/list", json!({}));
                let first = if line.contains("anthropic") { "computer" } else { "list" };
                assert_eq!(tools["result"]["tools"][0]["name"], first);
            }
        }
    }

    "docs/mcp.md", "mcpServers" => fn a_clients_entry_starts_the_server(user, code) {
        let entry: Value = serde_json::from_str(&code.replace("/path/to/deskhand", crate::BINARY)).unwrap();
        let (entry, app) = (&entry["mcpServers"]["deskhand"], user.0.witness(Toolkit::Gtk3));
        let arguments = entry["args"].as_array().unwrap().iter().filter_map(Value::as_str);
        add_one(&mut Mcp::start(user.0.command(entry["command"].as_str().unwrap()).args(arguments)));
        app.expect("Count", 1);
    }

    "docs/traces.md", "deskhand trace" => fn a_run_is_recorded_shown_and_replayed(user, code) {
        let (app, (record, rest)) = (user.0.witness(Toolkit::Gtk3), code.split_once('\n').unwrap());
        let mut mcp = Mcp::start(&mut user.shell(record));
        add_one(&mut mcp);
        mcp.close();
        let _view = Process::spawn(user.shell(rest).stdout(std::process::Stdio::null()));
        for page in ["run1/trace.html", "view.html"] {
            until(page, || read(user.0.file("browsed")).contains(page));
        }
        assert!(read(user.0.file("run1.html")).contains("Add one"));
        user.shell("node replay.mjs").run().ok();
        app.expect("Count", 2);
    }

    "docs/scripting.md", "computer.apps.open" => fn a_script_fills_a_dialog(user, code) {
        user.run("deskhand run -", code);
        user.sees("Save As", "hello.txt");
    }

    "skills/deskhand/SKILL.md", "computer.apps.open" => fn the_skills_script_reads_a_dialog(user, code) {
        assert!(user.run("deskhand run -", code).contains("\"Save As\" app=mousepad"));
        user.sees("Save As", "hello.txt");
    }

    "docs/scripting.md", "from \"deskhand\"" => fn node_imports_the_package(user, code) {
        assert_eq!(user.run("node --input-type=module", code).trim(), "[]");
    }

    "docs/scripting.md", "from deskhand.sync" => fn python_edits_and_asserts(user, code) {
        let _editor = user.0.launch("mousepad", &[], "Mousepad");
        user.run("python3", code);
        user.sees("Mousepad", "Hello");
    }

    "docs/scripting.md", "agent.computerUse" => fn an_app_is_bound_and_typed_into(user, code) {
        user.run("deskhand run -", code);
        user.sees("Mousepad", "Hello");
    }

    #[ignore = "needs Gymnasium; `cargo xtask test` runs it"]
    "docs/fleets.md", "DesktopEnv" => fn an_episode_is_played_to_its_reward(user, code) {
        let python = repository("target/venv/sdk/bin/python");
        assert_eq!(user.run(&format!("'{}'", python.display()), code).trim(), "1.0 True");
    }
}

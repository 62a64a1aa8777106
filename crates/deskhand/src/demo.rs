//! `deskhand demo`: writes and saves a note in Mousepad, and shows each call with the reply that an agent would read.

use std::path::Path;
use std::time::Instant;

use deskhand_core::command::Command;
use deskhand_core::{Code, Context, Result, Sent, home};
use serde_json::{Value, json};

use crate::options::Options;
use crate::shutdown::internal;
use crate::terminal::say;

const NOTE: &str = "Dinner at the naïve café in 東京 🙂";

fn steps(file: &Path) -> [(&'static str, &'static str, Value); 5] {
    [
        ("Open the editor. The reply is its window as a tree.", "open", json!({"app": "mousepad"})),
        ("Type. An action answers with what it changed.", "type", json!({"target": "textarea", "text": NOTE})),
        (
            "Pick from the menu. The dialog that opens comes with the reply.",
            "menu",
            json!({"path": ["File", "Save As"]}),
        ),
        ("Name the file. The value is read back.", "set", json!({"target": r#"textfield "Name""#, "value": file})),
        ("Save.", "click", json!({"target": r#"button "Save""#})),
    ]
}

pub fn run(options: &Options) -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Err(Code::Unsupported.because("the demo needs Linux; here, try `deskhand doctor --self-test`"));
    }
    let folder = tempfile::Builder::new().prefix("demo-").tempdir().map_err(internal)?;
    // Mousepad gets this folder as its home: the dialog shows none of the user's files, and their recent ones stay.
    let own = std::path::absolute(home::root()?).map_err(internal)?;
    std::env::set_current_dir(folder.path()).map_err(internal)?;
    // SAFETY: no other thread has started yet.
    unsafe {
        std::env::set_var("DESKHAND_HOME", own);
        for name in ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            std::env::set_var(name, folder.path());
        }
        // The steps name the English labels.
        std::env::set_var("LC_ALL", "C.UTF-8");
        std::env::remove_var("LANGUAGE");
    }
    let options = Options { desktop: options.desktop.clone().or(Some("private".into())), ..options.clone() };
    let (driver, file) = (options.driver("the demo")?, folder.path().join("dinner plans.txt"));
    say("The task: write a note in Mousepad and save it, on a private desktop that you do not see.");
    let mut bytes = 0;
    for (purpose, tool, arguments) in steps(&file) {
        say(format!("\n# {purpose}\n> {tool} {arguments}"));
        let began = Instant::now();
        let reply = driver.execute(&Command::parse(tool, arguments)?, &Context::default()).map_err(|mut error| {
            if tool == "open" && error.code == Code::NotFound {
                error.message = "the demo needs Mousepad; on Debian or Ubuntu: sudo apt-get install mousepad".into();
            }
            error
        })?;
        say(format!("{}\n[{} ms]", reply.text, began.elapsed().as_millis()));
        bytes += reply.text.len();
    }
    let saved = json!({"window": file.file_name().and_then(|name| name.to_str())});
    driver.execute(&Command::parse("wait", saved)?, &Context::default())?;
    match std::fs::read_to_string(&file) {
        Ok(saved) if saved.trim_end() == NOTE => {
            say(format!("\nThe file on disk holds {NOTE:?}. The replies came to {bytes} bytes."))
        }
        other => return Err(Code::Internal.because(format!("the saved file is wrong: {other:?}")).sent(Sent::Yes)),
    }
    say("Next: `deskhand doctor` checks your own desktop, and `deskhand mcp` serves these tools to an agent.");
    Ok(())
}

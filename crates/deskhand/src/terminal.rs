//! What the commands print, and ask, at a terminal.

use std::io::Write;
use std::sync::mpsc;

use deskhand_core::{Answer, Deadline, text};

/// Text that cannot drive a terminal, whether it came from an app, the clipboard or a script. JSON stays JSON.
pub fn printable(words: &str) -> String {
    words.split('\t').map(text::defuse).collect::<Vec<_>>().join("\t")
}

/// Prints a line. Unlike `println!` it goes on once a reader such as `head` has gone.
pub fn say(line: impl ToString) {
    let _ = writeln!(std::io::stdout(), "{}", printable(&line.to_string()));
}

pub fn prompt(question: &str, deadline: Deadline) -> Answer {
    eprint!("{} [y/N] ", printable(question));
    let (sender, typed) = mpsc::channel();
    std::thread::spawn(move || sender.send(std::io::stdin().lines().next()));
    match typed.recv_timeout(deadline.left()) {
        Ok(Some(Ok(line))) if matches!(line.trim().to_lowercase().as_str(), "y" | "yes") => Answer::Granted,
        Ok(_) => Answer::Denied,
        Err(_) => Answer::Unanswered,
    }
}

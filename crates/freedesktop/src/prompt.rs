//! Asks the person a question, with whichever dialog program their desktop has.

use std::os::unix::process::CommandExt;
use std::time::Duration;

use deskhand_core::{Answer, Deadline};
use rustix::process::{Signal, set_parent_process_death_signal};

use crate::Freedesktop;

const POLL: Duration = Duration::from_millis(50);

impl Freedesktop {
    pub(crate) fn prompter(&self) -> Option<&'static str> {
        ["zenity", "kdialog", "xmessage"].into_iter().find(|program| self.find_program(program).is_some())
    }

    pub(crate) fn prompt(&self, question: &str, deadline: Deadline) -> Answer {
        let Some(program) = self.prompter() else { return Answer::NoUi };
        let mut command = self.command(program);
        match program {
            "zenity" => command.args(["--question", "--title=deskhand", "--no-markup", "--default-cancel"]).args([
                "--ok-label=Allow",
                "--cancel-label=Deny",
                &format!("--text={question}"),
            ]),
            "kdialog" => {
                // It shows markup, and reads backslash escapes.
                let text = question.replace('&', "&amp;").replace('<', "&lt;").replace('\\', "&#92;");
                command
                    .args(["--title", "deskhand", "--continue-label", "Allow", "--warningcontinuecancel"])
                    .arg(format!("<p>{text}</p>"))
            }
            _ => command.args(["-name", "deskhand", "-center", "-buttons", "Allow:0,Deny:2", &format!(" {question}")]),
        };
        // The window's class comes from this name, by which the engine keeps agents from answering for the person.
        command.arg0("deskhand");
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
        let Ok(mut dialog) = command.spawn() else { return Answer::NoUi };
        while !deadline.passed() {
            match dialog.try_wait().map(|status| status.map(|status| status.code())) {
                Ok(None) => std::thread::sleep(POLL),
                Ok(Some(Some(0))) => return Answer::Granted,
                Ok(Some(Some(1 | 2))) => return Answer::Denied,
                _ => return Answer::NoUi,
            }
        }
        let _ = dialog.kill().and_then(|()| dialog.wait());
        Answer::Unanswered
    }
}

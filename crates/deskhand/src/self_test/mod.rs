//! `deskhand doctor --self-test`: tries each action on a window of its own, which says what arrived.

use std::io::{BufRead, BufReader, Cursor};
use std::process::{Child, Command as Program, ExitCode, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use base64::prelude::*;
use deskhand_core::command::{Command, List};
use deskhand_core::outcome::{Outcome, WindowInfo};
use deskhand_core::{Code, Context, Deadline, Driver, Result, Window};
use serde_json::{Value, json};

use crate::options::Options;
use crate::terminal::say;
use crate::{platform, wsl};

const AREA_COLOUR: [u8; 3] = [0x33, 0x66, 0xCC];
const START: Duration = Duration::from_secs(60);
/// How long after a reply the window may still take to report.
const ARRIVAL: Duration = Duration::from_secs(5);

/// What shows that a step worked.
enum Proof {
    /// A line from the window.
    Reports(&'static str),
    /// Words in the reply.
    Replies(&'static str),
}

type Step = (&'static str, &'static str, Value, Proof);

fn steps([x, y]: [u32; 2]) -> Vec<Step> {
    use Proof::*;
    let (name, notes) = (r#"textfield "Name""#, r#"textarea "Notes""#);
    vec![
        ("observe", "observe", json!({}), Replies(r#"button "Press""#)),
        ("press a button", "click", json!({"target": r#"button "Press""#}), Reports("pressed")),
        ("set a checkbox", "set", json!({"target": r#"checkbox "Agree""#, "value": "true"}), Reports("agree true")),
        ("set a text", "set", json!({"target": name, "value": "Ada"}), Reports("name Ada")),
        ("set a number", "set", json!({"target": r#"slider "Volume""#, "value": "40"}), Reports("volume 40")),
        ("set an option", "set", json!({"target": r#"combobox "Colour""#, "value": "Blue"}), Reports("colour Blue")),
        ("type", "type", json!({"target": notes, "text": "é東🙂\none two"}), Reports(r"notes é東🙂\none two")),
        ("select text", "select", json!({"target": notes, "text": "one"}), Replies("one")),
        ("key", "key", json!({"target": notes, "keys": "Delete"}), Reports(r"notes é東🙂\n two")),
        ("paste", "type", json!({"target": notes, "text": "1", "paste": "text"}), Reports(r"notes é東🙂\n1 two")),
        (
            "type for real",
            "type",
            json!({"target": notes, "text": "ß京", "takeover": true}),
            Reports(r"notes é東🙂\n1ß京 two"),
        ),
        ("shortcut", "key", json!({"target": name, "keys": "cmd+k"}), Reports("shortcut")),
        ("menu", "menu", json!({"path": ["Test", "Ping"]}), Reports("ping")),
        ("click a pixel", "click", json!({"x": x, "y": y}), Reports("down left")),
        ("right-click", "click", json!({"x": x, "y": y, "button": "right"}), Reports("down right")),
        ("double-click", "click", json!({"x": x + 20, "y": y, "count": 2}), Reports("double")),
        (
            "click for real",
            "click",
            json!({"x": x, "y": y, "button": "middle", "takeover": true}),
            Reports("down middle"),
        ),
        ("drag", "drag", json!({"path": [[x.saturating_sub(30), y], [x + 30, y]]}), Reports("drag")),
        ("scroll", "scroll", json!({"x": x, "y": y, "direction": "down"}), Reports("wheel")),
    ]
}

struct Witness {
    process: Child,
    lines: mpsc::Receiver<String>,
}

impl Witness {
    fn start(mut program: Program) -> Result<Self> {
        let failed = |why: String| Code::LaunchFailed.because(format!("the self-test's window did not open: {why}"));
        let spawned = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = spawned.map_err(|error| failed(format!("{:?}: {error}", program.get_program())))?;
        let (output, (sender, lines)) = (BufReader::new(process.stdout.take().expect("it is piped")), mpsc::channel());
        std::thread::spawn(move || {
            output.lines().map_while(std::io::Result::ok).try_for_each(|line| sender.send(line))
        });
        let witness = Self { process, lines };
        witness.reports("ready", START).map_err(failed)?;
        Ok(witness)
    }

    /// Its window's id. Another self-test may be running, and a terminal may have the command as its title.
    fn window(&self, driver: &dyn Driver) -> Result<String> {
        let deadline = Deadline::after(START);
        while !deadline.passed() {
            let windows = driver.execute(&List::default().into(), &Context::default())?.windows;
            let is_ours =
                |window: &WindowInfo| window.title == Window::SELF_TEST && [0, self.process.id()].contains(&window.pid);
            if let Some(window) = windows.into_iter().find(is_ours) {
                return Ok(window.id);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Err(Code::NotFound.because("the self-test's window is open, but is not listed; see `deskhand doctor`"))
    }

    fn reports(&self, wanted: &str, patience: Duration) -> std::result::Result<(), String> {
        let (until, mut last) = (Instant::now() + patience, "nothing".to_owned());
        while let Ok(line) = self.lines.recv_timeout(until.saturating_duration_since(Instant::now())) {
            if line == wanted {
                return Ok(());
            }
            last = format!("{line:?}");
        }
        Err(format!("it reported {last}, not {wanted:?}"))
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// The middle of the window's coloured area in a screenshot.
fn find_area(outcome: &Outcome) -> Option<[u32; 2]> {
    let file = BASE64_STANDARD.decode(&outcome.image.as_ref()?.data).ok()?;
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    // A colour profile shifts it a little.
    let is_area = |pixel: &[u8]| pixel.iter().zip(AREA_COLOUR).all(|(seen, wanted)| seen.abs_diff(wanted) < 16);
    let places = pixels.chunks_exact(frame.color_type.samples()).zip(0u32..).filter(|(pixel, _)| is_area(pixel));
    let (mut xs, mut ys): (Vec<_>, Vec<_>) = places.map(|(_, at)| (at % frame.width, at / frame.width)).unzip();
    (xs.len() > 1000).then(|| {
        [&mut xs, &mut ys].map(|all| {
            let middle = all.len() / 2;
            *all.select_nth_unstable(middle).1
        })
    })
}

struct Test {
    driver: Arc<dyn Driver>,
    window: String,
    failures: usize,
}

impl Test {
    fn call(&self, tool: &str, mut arguments: Value) -> Result<Outcome> {
        arguments["window"] = self.window.clone().into();
        self.driver.execute(&Command::parse(tool, arguments)?, &Context::default())
    }

    /// Prints one row of the table.
    fn step<T>(
        &mut self,
        name: &str,
        tool: &str,
        arguments: Value,
        prove: impl FnOnce(&Outcome) -> std::result::Result<T, String>,
    ) -> Option<T> {
        let began = Instant::now();
        let outcome = self.call(tool, arguments).map_err(|error| error.to_string());
        let milliseconds = began.elapsed().as_millis();
        let route = outcome.as_ref().ok().and_then(|outcome| outcome.route).map(|route| route.to_string());
        let proven = outcome.and_then(|outcome| prove(&outcome));
        self.failures += usize::from(proven.is_err());
        let result =
            proven.as_ref().map_or_else(|why| format!("FAILED: {}", why.replace(['|', '\n'], " ")), |_| "ok".into());
        say(format!("| {name:<14} | {:<10} | {milliseconds:>5} | {result} |", route.unwrap_or_default()));
        proven.ok()
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    if wsl::is_chosen(options) {
        return wsl::self_test(options);
    }
    let mut options = options.clone();
    let (program, _desktop) = platform::witness(&mut options.desktop)?;
    let (witness, driver) = (Witness::start(program)?, options.driver("deskhand doctor --self-test")?);
    let mut test = Test { window: witness.window(&*driver)?, driver, failures: 0 };
    let (version, system) = (env!("CARGO_PKG_VERSION"), [std::env::consts::OS, std::env::consts::ARCH].join(" "));
    say(format!(
        "deskhand {version} on {system}. Some steps use real input: leave the keyboard and the mouse alone.\n"
    ));
    say("| action         | route      |    ms | result |\n| -------------- | ---------- | ----: | ------ |");
    // A compositor may list a window before it shows it.
    let drawn = || find_area(&test.call("screenshot", json!({})).ok()?);
    Deadline::after(ARRIVAL).poll(Duration::from_millis(50), drawn);
    let unseen = || "the window's blue area is not in the picture".to_owned();
    let area = test.step("screenshot", "screenshot", json!({}), |outcome| find_area(outcome).ok_or_else(unseen));
    for (name, tool, arguments, proof) in steps(area.unwrap_or_default()) {
        if area.is_none() && (arguments.get("x").is_some() || tool == "drag") {
            say(format!("| {name:<14} | {:<10} | {:>5} | not tried without a screenshot |", "", ""));
            continue;
        }
        witness.lines.try_iter().for_each(drop);
        test.step(name, tool, arguments, |outcome| match proof {
            Proof::Reports(line) => witness.reports(line, ARRIVAL),
            Proof::Replies(words) if outcome.text.contains(words) => Ok(()),
            Proof::Replies(words) => Err(format!("the reply lacks {words}")),
        });
    }
    test.step("close", "perform", json!({"action": "close"}), |_| {
        let ended = std::iter::repeat_with(|| witness.lines.recv_timeout(ARRIVAL)).find_map(std::result::Result::err);
        (ended == Some(mpsc::RecvTimeoutError::Disconnected)).then_some(()).ok_or("the window is still open".into())
    });
    say(format!("\n{} failed", test.failures));
    Ok(if test.failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

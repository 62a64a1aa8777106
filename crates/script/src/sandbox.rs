//! The QuickJS runtime on its own thread: its limits, its modules and its event loop. `sandbox.js` is the inside.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use deskhand_core::{Code, Deadline, Result};
use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Module, Object, Runtime, Value};

use crate::TICK;
use crate::record::Ending;
use crate::run::Run;

const MEMORY: usize = 128 << 20;
const STACK: usize = 2 << 20;
/// How long a halted script's report may take.
const REPORTING: Duration = Duration::from_millis(250);
/// The global through which the two halves of the sandbox meet.
const INSIDE: &str = "__sandbox";

macro_rules! shared {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../sdk/js/src/", $name)))),*] };
}

/// The part of the Node package that needs no Node, each module after those that it imports.
const MODULES: &[(&str, &str)] = &shared![
    "commands.js",
    "errors.js",
    "session.js",
    "elements.js",
    "surfaces.js",
    "expect.js",
    "agent.js",
    "computer.js"
];

pub struct Job {
    pub run: Arc<Run>,
    pub done: Sender<Ending>,
}

/// Starts the thread, which ends with its last sender.
pub fn start() -> Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel();
    let serve = move || {
        let mut kept = None;
        for Job { run, done } in jobs {
            let _ = done.send(execute(&mut kept, &run));
        }
    };
    match std::thread::Builder::new().name("script".into()).stack_size(4 * STACK).spawn(serve) {
        Ok(_) => Ok(sender),
        Err(error) => Err(Code::Internal.because(format!("cannot start the script engine: {error}"))),
    }
}

fn create() -> rquickjs::Result<Context> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MEMORY);
    runtime.set_max_stack_size(STACK);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, handled| {
        if inside(&ctx, "rejected").and_then(|note| note.call::<_, ()>((promise, reason, handled))).is_err() {
            ctx.catch();
        }
    })));
    let context = Context::full(&runtime)?;
    context.with(|ctx| {
        ctx.globals().set("__platform", std::env::consts::OS.replace("macos", "darwin").replace("windows", "win32"))?;
        for (name, source) in MODULES {
            Module::declare(ctx.clone(), *name, *source)?;
        }
        Module::evaluate(ctx, "sandbox.js", include_str!("sandbox.js"))?.finish::<()>()
    })?;
    Ok(context)
}

fn inside<'js>(ctx: &Ctx<'js>, function: &str) -> rquickjs::Result<Function<'js>> {
    ctx.globals().get::<_, Object>(INSIDE)?.get(function)
}

/// Runs one script, and keeps the sandbox for the next unless this one has spoilt it.
fn execute(kept: &mut Option<Context>, run: &Arc<Run>) -> Ending {
    let broken = |error| Code::Internal.because(format!("the script engine failed: {error}"));
    let context = kept.take().map_or_else(create, Ok).map_err(broken)?;
    let runtime = context.runtime();
    let interrupt_after = |earliest: Duration| {
        let (run, earliest) = (run.clone(), Deadline::after(earliest));
        runtime.set_interrupt_handler(Some(Box::new(move || earliest.passed() && run.halted().is_some())));
    };
    interrupt_after(Duration::ZERO);
    let thrown = context.with(|ctx| drive(&ctx, run).is_err().then(|| stack_of(ctx.catch())));
    let halt = run.halted();
    interrupt_after(REPORTING);
    let report = context.with(|ctx| inside(&ctx, "finish")?.call::<_, String>((thrown, halt.is_some())));
    runtime.set_interrupt_handler(None);
    let halt = halt.or_else(|| run.halted().filter(|_| report.is_err()));

    let ending = report.ok().and_then(|report| serde_json::from_str::<Ending>(&report).ok());
    let line = ending.as_ref().and_then(|ending| ending.as_ref().err()?.line);
    let full = match &ending {
        Some(Ok(_)) => false,
        Some(Err(failure)) if failure.error.message.contains("out of memory") => true,
        _ => runtime.memory_usage().malloc_size as usize > MEMORY / 8 * 7,
    };
    if full || ending.is_none() || runtime.is_job_pending() {
        run.record.lock().forgot = true;
    } else {
        *kept = Some(context.clone());
    }
    let mut error = match (halt, ending) {
        _ if full => Code::ScriptError.because(format!("the script used up its {} MB of memory", MEMORY >> 20)),
        (Some(halt), _) => halt,
        (None, Some(ending)) => return ending,
        (None, None) => Code::ScriptError.because("the script's result cannot be read; return plain data"),
    };
    // QuickJS knows the line of the last call, not that of an interruption.
    error.message.extend(line.map(|line| format!(" (last seen at line {line})")));
    Err(error.into())
}

fn stack_of(thrown: Value) -> String {
    thrown.as_exception().and_then(|exception| exception.stack()).unwrap_or_default()
}

fn drive<'js>(ctx: &Ctx<'js>, run: &Arc<Run>) -> rquickjs::Result<()> {
    let (stepping, printing, showing) = (run.clone(), run.clone(), run.clone());
    let step = Function::new(ctx.clone(), move |request: String| stepping.answer(&request))?;
    let print = Function::new(ctx.clone(), move |text: String| printing.record.lock().print(&text))?;
    let show = Function::new(ctx.clone(), move |data: String, jpeg: bool, width: u32, height: u32| {
        showing.record.lock().show(data, jpeg, width, height)
    })?;
    let compile = Function::new(ctx.clone(), |ctx: Ctx<'js>, source: String| {
        let mut options = EvalOptions::default();
        (options.strict, options.promise, options.filename) = (false, true, Some("script".into()));
        ctx.eval_with_options::<Value, _>(source, options)
    })?;
    inside(ctx, "start")?.call::<_, ()>((run.code.as_str(), step, print, show, compile))?;
    while run.halted().is_none() {
        if let Err(job) = ctx.drain_jobs() {
            return Err(ctx.throw(job.into_value(ctx)?));
        }
        let Some(milliseconds) = inside(ctx, "tick")?.call::<_, Option<u32>>(())? else { break };
        std::thread::sleep(TICK.min(Duration::from_millis(milliseconds.into())));
    }
    Ok(())
}

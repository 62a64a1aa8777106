//! Windows on KWin, through `script.js`.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Events, Result, WindowAction};
use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};
use zbus::Message;

use super::SERVICE;
use crate::bus::{Bus, Object, follow, is};
use crate::link::{late, lost};
use crate::shell::{Scene, Shell, Surface, order};

const SCRIPTING: Object = Object(SERVICE, "/Scripting", "org.kde.kwin.Scripting");

#[derive(Default)]
struct Line {
    /// The script's call that waits for a request.
    open: Option<Message>,
    answer: Value,
    ended: bool,
}

pub struct Script {
    bus: Bus,
    name: String,
    line: Arc<(Mutex<Line>, Condvar)>,
    serial: Mutex<u64>,
}

impl Script {
    pub fn load(bus: &Bus, events: &Arc<Events>, deadline: Deadline) -> Result<Self> {
        let client = bus.name();
        let script =
            Self { bus: bus.clone(), name: format!("deskhand{client}"), line: Arc::default(), serial: 0.into() };
        let (shared, events, replying) = (script.line.clone(), events.clone(), bus.clone());
        follow(bus.calls_from(SERVICE, deadline)?, move |call| {
            let (mut line, arrived) = (shared.0.lock(), &shared.1);
            line.ended = call.is_none();
            let answered = match call {
                Some(call) if is(&call, "Next") => {
                    let answer =
                        call.body().deserialize().ok().and_then(|text| serde_json::from_str::<Value>(text).ok());
                    if let Some(answer) = answer.filter(|answer| answer["serial"].is_u64()) {
                        line.answer = answer;
                    }
                    line.open.replace(call)
                }
                other => other.inspect(|_| events.windows_changed()),
            };
            arrived.notify_all();
            drop(line);
            answered.map(|call| replying.reply(&call, "", Deadline::after(Duration::from_secs(1))));
        });
        // KWin reads the file when the script starts, which the first answer proves.
        let mut file = tempfile::Builder::new().prefix("deskhand-").suffix(".js").tempfile().map_err(lost)?;
        write!(file, "const CLIENT = {};\n{}", json!(client), include_str!("script.js")).map_err(lost)?;
        bus.call::<i32>(SCRIPTING, "loadScript", &(file.path().to_string_lossy(), &script.name), deadline)?;
        bus.call::<()>(SCRIPTING, "start", &(), deadline)?;
        script.scene(deadline).map(|_| script)
    }

    fn ask(&self, mut request: Value, deadline: Deadline) -> Result<Value> {
        let mut serial = self.serial.try_lock_until(deadline.0).ok_or_else(late)?;
        *serial += 1;
        request["serial"] = json!(*serial);
        let (line, arrived) = &*self.line;
        let until = |ready: &dyn Fn(&Line) -> bool| {
            let mut line = line.lock();
            arrived.wait_while_until(&mut line, |line| !line.ended && !ready(line), deadline.0);
            if line.ended { Err(lost("its session has ended")) } else { ready(&line).then_some(line).ok_or_else(late) }
        };
        let call = until(&|line| line.open.is_some())?.open.take().ok_or_else(late)?;
        self.bus.reply(&call, &request.to_string(), deadline)?;
        let mut answer = until(&|line| line.answer["serial"] == *serial)?.answer.take();
        match answer["error"].as_str() {
            Some(error) => Err(Code::Unsupported.because(format!("KWin refused: {error}"))),
            None => Ok(answer["value"].take()),
        }
    }
}

impl Shell for Script {
    fn scene(&self, deadline: Deadline) -> Result<Scene> {
        serde_json::from_value(self.ask(json!({"do": "Scene"}), deadline)?).map_err(lost)
    }

    fn perform(&self, surface: &Surface, action: WindowAction, deadline: Deadline) -> Result<()> {
        self.ask(order(surface, action), deadline).map(drop)
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        let _ = self.bus.call::<bool>(SCRIPTING, "unloadScript", &self.name, Deadline::after(Duration::from_secs(1)));
    }
}

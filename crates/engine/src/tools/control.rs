//! `control`: what this client may do, and its hold on real input.

use deskhand_core::command::{Control, ControlAction};
use deskhand_core::outcome::{Outcome, Status};
use deskhand_core::{Answer, Capabilities, Result};

use crate::Takeover;
use crate::call::{Call, soon};
use crate::view::text::defuse;

pub fn run(call: &Call, control: &Control) -> Result<Outcome> {
    let (client, desktop) = (call.client, &call.backend.desktop);
    let action = control.action.unwrap_or(ControlAction::Status);
    let answer = (action == ControlAction::Acquire).then(|| acquire(call, control.reason.as_deref())).transpose()?;
    if action == ControlAction::Stop {
        client.engine.stop.stop_client(&client.id)?;
    }
    if matches!(action, ControlAction::Release | ControlAction::Stop) {
        drop((client.grip.lock().take(), client.grant.lock().take()));
        client.leases.release_all();
    }
    let status = Status {
        desktop: desktop.clone(),
        checks: if action == ControlAction::Status {
            [call.backend.windows.checks(), call.backend.host.checks(soon())].concat()
        } else {
            Vec::new()
        },
        read_only: call.policy.read_only || call.context.read_only,
        takeover: call.policy.takeover.to_string(),
        acquired: client.grant.lock().is_some(),
        answer,
        stopped: client.engine.stop.check(&client.id).is_err(),
        locked: call.backend.host.locked(),
    };
    let text = match (action, answer) {
        (ControlAction::Release, _) => "released real input and every app".into(),
        (ControlAction::Stop, _) => "stopped: your input is refused until the person runs `deskhand resume`".into(),
        (_, Some(Answer::Granted)) => "granted: real input is yours until you release it".into(),
        (_, Some(Answer::Denied)) if call.policy.takeover == Takeover::Never => "denied: --takeover is never".into(),
        (_, Some(Answer::Denied)) => "denied: the person said no; do not ask again for this".into(),
        (_, Some(Answer::NoUi)) => "no-ui: there is no way to ask the person here".into(),
        (_, Some(Answer::Unanswered)) => "unanswered: the person did not reply in time".into(),
        _ => describe(&status),
    };
    Ok(Outcome { status: Some(status), ..text.into() })
}

fn acquire(call: &Call, reason: Option<&str>) -> Result<Answer> {
    if call.client.grant.lock().is_some() {
        return Ok(Answer::Granted);
    }
    // Another client's hold is refused before the person is troubled.
    drop(call.lease_real_input()?);
    let answer = match call.policy.takeover {
        _ if call.backend.desktop.private => Answer::Granted,
        Takeover::Never => Answer::Denied,
        _ => call.ask(reason.unwrap_or("no reason given")),
    };
    if answer == Answer::Granted {
        call.check()?;
        *call.client.grant.lock() = Some(call.lease_real_input()?);
        super::hold::watch(call.client);
    }
    Ok(answer)
}

/// Whether a desktop has each ability, with its name.
pub fn abilities(can: Capabilities) -> [(bool, &'static str); 8] {
    [
        (can.accessibility, "trees"),
        (can.capture, "screenshots"),
        (can.covered_capture, "screenshots of covered windows"),
        (can.background_input, "background input"),
        (can.real_input, "real input"),
        (can.window_actions, "window actions"),
        (can.clipboard, "clipboard"),
        (can.escape, "stop by Escape"),
    ]
}

fn describe(status: &Status) -> String {
    let (desktop, abilities) = (&status.desktop, abilities(status.desktop.capabilities));
    let listed = |items: &[(bool, &'static str)], set: bool| {
        items.iter().filter(|(is, _)| *is == set).map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
    };
    let flags = [
        (desktop.private, "private"),
        (status.read_only, "read-only"),
        (status.acquired, "acquired"),
        (status.stopped, "stopped"),
        (status.locked, "locked"),
    ];
    let mut text = format!("desktop {} on {} takeover={}", desktop.id, desktop.platform, status.takeover);
    for (title, items) in [
        (" is: ", listed(&flags, true)),
        ("\nhas: ", listed(&abilities, true)),
        ("\nlacks: ", listed(&abilities, false)),
    ] {
        text += &if items.is_empty() { items } else { format!("{title}{items}") };
    }
    status
        .checks
        .iter()
        .filter(|check| !check.ok)
        .fold(text, |text, check| text + &defuse(&format!("\n{}: {}", check.name, check.detail)))
}

//! Calls and signals on the session bus, each with a deadline.

use deskhand_core::{Code, Deadline, Error, Result};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::{Connection, DynamicType, Message, MessageStream, Type};

use crate::link::{late, lost};

/// A service, an object's path and one of its interfaces.
#[derive(Clone, Copy)]
pub struct Object<'a>(pub &'a str, pub &'a str, pub &'a str);

const DAEMON: Object = Object("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus");

pub type Options = std::collections::HashMap<&'static str, zbus::Variant<'static>>;

#[derive(Clone)]
pub struct Bus(pub Connection);

fn failed(error: zbus::Error) -> Error {
    use zbus::fdo::Error::{NameHasNoOwner, NoReply, ServiceUnknown};
    match &error {
        zbus::Error::FDO(cause) if matches!(**cause, ServiceUnknown(_) | NameHasNoOwner(_) | NoReply(_)) => lost(error),
        zbus::Error::FDO(_) | zbus::Error::MethodError(..) => {
            Code::Unsupported.because(format!("the desktop refused ({error}); `deskhand doctor` tells what works"))
        }
        _ => lost(error),
    }
}

pub fn wait<T>(deadline: Deadline, work: impl Future<Output = zbus::Result<T>>) -> Result<T> {
    zbus::block_on(async {
        let runtime = zruntime::SharedRuntime::current().map_err(lost)?;
        runtime.timeout_at(deadline.0, work).await.map_err(|_| late())?.map_err(failed)
    })
}

impl Bus {
    pub fn connect(address: &str, deadline: Deadline) -> Result<Self> {
        wait(deadline, zbus::connection::Builder::address(address).build()).map(Self)
    }

    pub fn call<T: DeserializeOwned + Type>(
        &self,
        Object(service, path, interface): Object,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
        deadline: Deadline,
    ) -> Result<T> {
        let call = self.0.call_method(Some(service), path, Some(interface), method, arguments);
        wait(deadline, async { call.await?.body().deserialize() })
    }

    pub fn property<T: TryFrom<zbus::OwnedVariant>>(
        &self,
        object: Object,
        name: &str,
        deadline: Deadline,
    ) -> Option<T> {
        let properties = Object(object.0, object.1, "org.freedesktop.DBus.Properties");
        self.call::<zbus::OwnedVariant>(properties, "Get", &(object.2, name), deadline).ok()?.try_into().ok()
    }

    /// The process that runs the service. It is not started.
    pub fn process(&self, service: &str, deadline: Deadline) -> Option<u32> {
        self.call(DAEMON, "GetConnectionUnixProcessID", &service, deadline).ok()
    }

    pub fn name(&self) -> String {
        self.0.unique_name().map(ToString::to_string).unwrap_or_default()
    }

    pub fn calls_from(&self, service: &str, deadline: Deadline) -> Result<MessageStream> {
        let owner: String = self.call(DAEMON, "GetNameOwner", &service, deadline)?;
        let rule = format!("type='method_call',sender='{owner}'");
        wait(deadline, MessageStream::for_match_rule(rule.as_str(), &self.0, None))
    }

    pub fn reply(&self, call: &Message, text: &str, deadline: Deadline) -> Result<()> {
        wait(deadline, self.0.reply(&call.header(), &text))
    }

    pub fn signals(&self, Object(service, path, interface): Object, deadline: Deadline) -> Result<MessageStream> {
        let rule = format!("type='signal',sender='{service}',path='{path}',interface='{interface}'");
        wait(deadline, MessageStream::for_match_rule(rule.as_str(), &self.0, None))
    }

    /// Ends the connection and the threads that follow it. Services then undo what they held for us.
    pub fn close(&self) {
        let _ = zbus::block_on(self.0.clone().close());
    }
}

/// Hands each message to `handle` on a thread of its own, and `None` once the connection is over.
pub fn follow(mut messages: MessageStream, mut handle: impl FnMut(Option<Message>) + Send + 'static) {
    std::thread::spawn(move || {
        while let Some(Ok(message)) = zbus::block_on(messages.next()) {
            handle(Some(message));
        }
        handle(None);
    });
}

pub fn is(message: &Message, member: &str) -> bool {
    message.header().member().is_some_and(|name| name == member)
}

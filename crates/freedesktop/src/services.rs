//! Calls to the desktop's services on D-Bus.

use std::io::{Error, ErrorKind};

use deskhand_core::Deadline;
use zbus::Connection;

pub fn within<T>(deadline: Deadline, work: impl Future<Output = zbus::Result<T>>) -> zbus::Result<T> {
    zbus::block_on(async {
        let timed = zruntime::SharedRuntime::current()?.timeout_at(deadline.0, work).await;
        timed.map_err(|_| Error::from(ErrorKind::TimedOut))?
    })
}

pub async fn connect(address: Option<String>) -> zbus::Result<Connection> {
    let address = address.ok_or_else(|| Error::other("this desktop has no session bus"))?;
    zbus::connection::Builder::address(address.as_str()).build().await
}

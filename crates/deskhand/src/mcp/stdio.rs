//! MCP on stdin and stdout.

use std::pin::Pin;
use std::task::{Context, Poll};

use deskhand_core::{Result, limits};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};

use super::Handler;
use crate::shutdown::{self, internal};

pub(super) async fn serve(handler: Handler) -> Result<()> {
    let (input, output) = rmcp::transport::io::stdio_pipes();
    let transport = AsyncRwTransport::new_server(input.chain(EndOfInput), output).with_max_line_length(limits::REQUEST);
    match handler.serve(transport).await {
        Ok(service) => service.waiting().await.map(drop).map_err(internal),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(internal(error)),
    }
}

/// Read after stdin has ended. rmcp would let the calls of a client that is gone type on for five seconds.
struct EndOfInput;

impl AsyncRead for EndOfInput {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, _: &mut ReadBuf) -> Poll<std::io::Result<()>> {
        tokio::spawn(async {
            tokio::time::sleep(shutdown::GRACE).await;
            tokio::task::spawn_blocking(|| shutdown::drain(std::time::Duration::ZERO));
        });
        Poll::Ready(Ok(()))
    }
}

//! The process that offers what deskhand copied, until something newer is copied. After a loan it offers what was
//! there before, also when deskhand was killed.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use deskhand_core::{Deadline, Error, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};

use super::{MAX_BYTES, SECRET, Selection, open, read_all, unreadable};
use crate::Address;
use crate::activity::clock;
use crate::session::Session;

/// Stands for an empty clipboard: GNOME would refill a cleared one with the text of the loan.
const NOTHING: &str = "application/x-deskhand-nothing";
/// X11's requests about the selection itself, which XWayland passes on as formats.
const NOT_CONTENT: [&str; 5] = ["TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS", "DELETE"];

#[derive(Serialize, Deserialize)]
pub struct Order {
    /// Each text with its MIME types.
    pub formats: Vec<(Vec<String>, String)>,
    pub lend: bool,
    pub patience: Duration,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Offered,
    Failed(Error),
    /// When it was asked for, by [`clock`].
    Fetched(Duration),
    /// The caller has left, and any loan is over.
    Settled,
}

pub enum News {
    /// A MIME type, the pipe to write it to, and what to do afterwards.
    Fetch(String, OwnedFd, Box<dyn FnOnce() + Send>),
    /// Something newer was copied, or the desktop has ended.
    Replaced,
    CallerLeft,
}

type Content = Vec<(String, Arc<[u8]>)>;

fn report(report: &Report) {
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(report));
}

fn save(selection: &dyn Selection, deadline: Deadline) -> Result<Content> {
    let mut room = MAX_BYTES;
    let fetch = |kind: String| {
        let bytes = read_all(selection.receive(&kind, deadline)?, room, deadline).map_err(unreadable)?;
        room -= bytes.len();
        Ok((kind, bytes.into()))
    };
    selection.kinds().into_iter().filter(|kind| !NOT_CONTENT.contains(&kind.as_str())).map(fetch).collect()
}

fn offer(selection: &mut dyn Selection, content: &Content, news: &Sender<News>, deadline: Deadline) -> Result<()> {
    let kinds: Vec<&str> = content.iter().map(|(kind, _)| kind.as_str()).collect();
    selection.offer(if kinds.is_empty() { &[NOTHING] } else { &kinds }, news, deadline)
}

/// Returns once the reader has closed its end. GTK 3 drops a paste that it is still reading when the clipboard
/// changes, and asks the next owner.
fn deliver(pipe: OwnedFd, bytes: &[u8], done: impl FnOnce()) -> io::Result<()> {
    let path = |file: &OwnedFd| format!("/proc/self/fd/{}", file.as_raw_fd());
    // Names the pipe without being a writer, so that the reader comes to its end.
    let handle = rustix::fs::open(path(&pipe), OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    let _ = rustix::io::ioctl_fionbio(&pipe, false).map(|()| File::from(pipe).write_all(bytes));
    done();
    let (handle, deadline) = (handle?, Deadline::after(Duration::from_secs(1)));
    while !deadline.passed() {
        std::thread::sleep(Duration::from_millis(2));
        let writer =
            rustix::fs::open(path(&handle), OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?;
        // Without a reader, the writing end reports an error.
        if poll(&mut [PollFd::new(&writer, PollFlags::empty())], Some(&Timespec::default()))? > 0 {
            break;
        }
    }
    Ok(())
}

pub fn keep(address: &Address, order: Order) -> Result<()> {
    serve(address, order).inspect_err(|error| report(&Report::Failed(error.clone())))
}

fn serve(address: &Address, Order { formats, lend, patience }: Order) -> Result<()> {
    let ((sender, news), deadline) = (channel(), Deadline::after(patience));
    let (ended, left) = (sender.clone(), sender.clone());
    let session = Session::connect(address, move || drop(ended.send(News::Replaced)), deadline)?;
    let mut selection = open(&session, deadline)?;
    let mut earlier = lend.then(|| save(&*selection, deadline)).transpose()?;
    let spread =
        |(kinds, text): (Vec<String>, String)| kinds.into_iter().zip(std::iter::repeat(text.into_bytes().into()));
    let mut content: Content = formats.into_iter().flat_map(spread).collect();
    offer(&mut *selection, &content, &sender, deadline)?;
    report(&Report::Offered);
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        left.send(News::CallerLeft)
    });
    let mut writers = Vec::new();
    for news in news {
        match news {
            News::Fetch(kind, pipe, done) => {
                let found = content.iter().find(|(offered, _)| *offered == kind).map(|(_, bytes)| bytes.clone());
                let asked = clock();
                writers.retain(|writer: &std::thread::JoinHandle<()>| !writer.is_finished());
                writers.push(std::thread::spawn(move || {
                    let _ = deliver(pipe, &found.unwrap_or_default(), done);
                    if kind != SECRET {
                        report(&Report::Fetched(asked));
                    }
                }));
            }
            News::CallerLeft => {
                if let Some(earlier) = earlier.take() {
                    content = earlier;
                    offer(&mut *selection, &content, &sender, Deadline::after(Duration::from_secs(10)))?;
                }
                report(&Report::Settled);
                if content.is_empty() {
                    break;
                }
            }
            News::Replaced => break,
        }
    }
    // An app may still be reading.
    let deadline = Deadline::after(Duration::from_secs(1));
    while writers.iter().any(|writer| !writer.is_finished()) && !deadline.passed() {
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

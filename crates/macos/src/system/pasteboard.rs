//! The pasteboard. A loan is a helper process, so the user's content comes back even if we are killed.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use deskhand_core::{Clipboard, ClipboardFormat, Code, Deadline, Loan, Result};
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::{NSObject, NSObjectProtocol, ProtocolObject};
use objc2::{AnyThread, DefinedClass, define_class, msg_send};
use objc2_app_kit::{NSPasteboard, NSPasteboardContentsOptions, NSPasteboardItem, NSPasteboardItemDataProvider};
use objc2_core_foundation::{CFRunLoop, kCFRunLoopDefaultMode};
use objc2_foundation::{NSArray, NSString, ns_string};

use super::{Mac, helper, helper_failed};

pub const LENDER_MODE: &str = "--lend-pasteboard";

const TEXT: &str = "public.utf8-plain-text";
const HTML: &str = "public.html";

/// How long a loan outlasts its end, for an app that reads one format and then another.
const LINGER: Duration = Duration::from_millis(150);

fn put(board: &NSPasteboard, items: Vec<Retained<NSPasteboardItem>>) -> bool {
    let items: Vec<_> = items.into_iter().map(ProtocolObject::from_retained).collect();
    items.is_empty() || board.writeObjects(&NSArray::from_retained_slice(&items))
}

impl Clipboard for Mac {
    fn read(&self, _: Deadline) -> Result<Option<String>> {
        autoreleasepool(|_| {
            let board = NSPasteboard::generalPasteboard();
            if board.types().is_some_and(|types| types.containsObject(ns_string!("org.nspasteboard.ConcealedType"))) {
                return Err(Code::NotAllowed.because("the clipboard holds a secret; ask the user to paste it"));
            }
            Ok(board.stringForType(&NSString::from_str(TEXT)).map(|text| text.to_string()))
        })
    }

    fn write(&self, text: &str, _: Deadline) -> Result<()> {
        let written = autoreleasepool(|_| {
            let board = NSPasteboard::generalPasteboard();
            board.clearContents();
            board.setString_forType(&NSString::from_str(text), &NSString::from_str(TEXT))
        });
        written
            .then_some(())
            .ok_or_else(|| Code::Internal.because("another app took the clipboard meanwhile; try again"))
    }

    fn borrow(&self, formats: &[ClipboardFormat], deadline: Deadline) -> Result<Box<dyn Loan>> {
        let offer = |format: &ClipboardFormat| match format {
            ClipboardFormat::Text(text) => (TEXT, text.clone()),
            // Cocoa reads HTML as Latin-1 unless it says otherwise.
            ClipboardFormat::Html(html) => (HTML, format!("<meta charset=\"utf-8\">{html}")),
        };
        let lent = Lent::start(&formats.iter().map(offer).collect::<Vec<_>>()).map_err(helper_failed)?;
        match lent.news.recv_timeout(deadline.left()) {
            Ok(()) => Ok(Box::new(lent)),
            Err(_) => {
                Err(Code::Unsupported.because("the user's clipboard could not be set aside; type without `paste`"))
            }
        }
    }
}

struct Lent {
    lender: Option<Child>,
    /// The lender prints a line once the offer stands, and another when it is fetched.
    news: Receiver<()>,
    fetched: AtomicBool,
}

impl Lent {
    fn start(offers: &[(&str, String)]) -> io::Result<Self> {
        let mut lender = helper(LENDER_MODE)?;
        let (input, output) = lender.stdin.as_mut().zip(lender.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all((serde_json::to_string(offers)? + "\n").as_bytes())?;
        let (sender, news) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(io::Result::ok).try_for_each(|_| sender.send(()))
        });
        Ok(Self { lender: Some(lender), news, fetched: AtomicBool::new(false) })
    }
}

impl Loan for Lent {
    fn fetched(&self, deadline: Deadline) -> Option<bool> {
        let fetched = self.fetched.load(Ordering::Relaxed) || self.news.recv_timeout(deadline.left()).is_ok();
        self.fetched.store(fetched, Ordering::Relaxed);
        Some(fetched)
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if let Some(mut lender) = self.lender.take() {
            // Waiting closes its stdin. A lender that a hung app holds up is left to finish by itself.
            let (sender, ended) = mpsc::channel();
            std::thread::spawn(move || sender.send(lender.wait()));
            let _ = ended.recv_timeout(Duration::from_secs(2));
        }
    }
}

define_class!(
    // SAFETY: `NSObject` may be subclassed, and this class has no `Drop`.
    #[unsafe(super(NSObject))]
    #[name = "DeskhandOffer"]
    #[ivars = Vec<(String, String)>]
    struct Offer;

    // SAFETY: `NSObject` implements it.
    unsafe impl NSObjectProtocol for Offer {}

    // SAFETY: the method has the signature that the protocol declares.
    unsafe impl NSPasteboardItemDataProvider for Offer {
        #[unsafe(method(pasteboard:item:provideDataForType:))]
        fn provide(&self, _: Option<&NSPasteboard>, item: &NSPasteboardItem, kind: &NSString) {
            if let Some((_, text)) = self.ivars().iter().find(|(offered, _)| *offered == kind.to_string()) {
                item.setString_forType(&NSString::from_str(text), kind);
                report();
            }
        }
    }
);

/// Goes on if our parent is dead, which `println!` would not.
fn report() {
    let _ = writeln!(io::stdout());
}

/// Copies of the items in all their formats. `None` if macOS withholds the content, which a loan would then lose.
fn set_aside(board: &NSPasteboard) -> Option<Vec<Retained<NSPasteboardItem>>> {
    let copy = |item: Retained<NSPasteboardItem>| {
        let (copy, kinds) = (NSPasteboardItem::new(), item.types());
        let kept =
            kinds.iter().filter(|kind| item.dataForType(kind).is_some_and(|data| copy.setData_forType(&data, kind)));
        (kept.count() > 0 || kinds.is_empty()).then_some(copy)
    };
    board.pasteboardItems()?.iter().map(copy).collect()
}

pub fn lender_main() -> ExitCode {
    autoreleasepool(|_| lend()).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn lend() -> Option<()> {
    let offers: Vec<(String, String)> = serde_json::from_str(&io::stdin().lines().next()?.ok()?).ok()?;
    let kinds: Vec<_> = offers.iter().map(|(kind, _)| NSString::from_str(kind)).collect();
    // SAFETY: `init` is `NSObject`'s initializer.
    let offer: Retained<Offer> = unsafe { msg_send![super(Offer::alloc().set_ivars(offers)), init] };
    let item = NSPasteboardItem::new();
    item.setDataProvider_forTypes(ProtocolObject::from_ref(&*offer), &NSArray::from_retained_slice(&kinds))
        .then_some(())?;
    // Clipboard managers leave such an item alone.
    item.setString_forType(ns_string!(""), ns_string!("org.nspasteboard.TransientType"));

    let board = NSPasteboard::generalPasteboard();
    let before = board.changeCount();
    // Reading can take seconds, and a copy that the user makes meanwhile is not among what was read.
    let saved = set_aside(&board).filter(|_| board.changeCount() == before)?;
    let ours = board.prepareForNewContentsWithOptions(NSPasteboardContentsOptions::CurrentHostOnly);
    if put(&board, vec![item]) {
        report();
        let term = std::thread::spawn(|| {
            io::stdin().lines().map_while(io::Result::ok).for_each(drop);
            std::thread::sleep(LINGER);
        });
        while !term.is_finished() {
            // SAFETY: the mode's name is a constant.
            CFRunLoop::run_in_mode(unsafe { kCFRunLoopDefaultMode }, 0.01, false);
        }
    }
    // Anything else is a newer copy of the user's.
    if board.changeCount() == ours {
        // It may be a password that its owner kept from the user's other devices.
        board.prepareForNewContentsWithOptions(NSPasteboardContentsOptions::CurrentHostOnly);
        put(&board, saved).then_some(())?;
    }
    Some(())
}

//! The window of `deskhand doctor --self-test`. It prints a line for each thing that reaches it.

use std::cell::RefCell;
use std::process::ExitCode;

use block2::RcBlock;
use objc2::rc::Retained;
use objc2::runtime::{AnyObject, Sel};
use objc2::{MainThreadMarker, MainThreadOnly, define_class, msg_send, sel};
use objc2_app_kit::{
    NSAccessibility, NSApplication, NSApplicationActivationPolicy, NSBackingStoreType, NSBezierPath, NSButton, NSColor,
    NSEvent, NSMenu, NSMenuItem, NSPopUpButton, NSSlider, NSTextField, NSTextView, NSView, NSWindow, NSWindowStyleMask,
};
use objc2_foundation::{NSPoint, NSRect, NSSize, NSString, NSTimer, ns_string};

define_class!(
    // SAFETY: `NSView` may be subclassed on the main thread, and this class has no `Drop`.
    #[unsafe(super(NSView))]
    #[thread_kind = MainThreadOnly]
    #[name = "DeskhandWitnessArea"]
    struct Area;

    // SAFETY: each method has the signature of the one that it overrides, or that of an action.
    impl Area {
        #[unsafe(method(drawRect:))]
        fn draw(&self, _: NSRect) {
            NSColor::colorWithSRGBRed_green_blue_alpha(0.2, 0.4, 0.8, 1.0).setFill();
            NSBezierPath::fillRect(self.bounds());
        }

        #[unsafe(method(acceptsFirstMouse:))]
        fn accepts_first_mouse(&self, _: Option<&NSEvent>) -> bool {
            true
        }

        #[unsafe(method(mouseDown:))]
        fn left(&self, event: &NSEvent) {
            println!("{}", if event.clickCount() == 2 { "double" } else { "down left" });
        }

        #[unsafe(method(rightMouseDown:))]
        fn right(&self, _: &NSEvent) {
            println!("down right");
        }

        #[unsafe(method(otherMouseDown:))]
        fn middle(&self, _: &NSEvent) {
            println!("down middle");
        }

        #[unsafe(method(mouseDragged:))]
        fn drag(&self, _: &NSEvent) {
            println!("drag");
        }

        #[unsafe(method(scrollWheel:))]
        fn wheel(&self, _: &NSEvent) {
            println!("wheel");
        }

        #[unsafe(method(pressed:))]
        fn pressed(&self, _: Option<&AnyObject>) {
            println!("pressed");
        }

        #[unsafe(method(ping:))]
        fn ping(&self, _: Option<&AnyObject>) {
            println!("ping");
        }

        #[unsafe(method(shortcut:))]
        fn shortcut(&self, _: Option<&AnyObject>) {
            println!("shortcut");
        }
    }
);

fn frame(x: f64, y: f64, width: f64, height: f64) -> NSRect {
    NSRect::new(NSPoint::new(x, y), NSSize::new(width, height))
}

fn menu_bar(area: &Area, main_thread: MainThreadMarker) -> Retained<NSMenu> {
    let menu = |title: &str, entries: &[(&str, Sel, &str)]| {
        let (menu, holder) =
            (NSMenu::initWithTitle(main_thread.alloc(), &NSString::from_str(title)), NSMenuItem::new(main_thread));
        for (title, action, key) in entries {
            // SAFETY: the area has each action, and lives as long as the process.
            unsafe {
                menu.addItemWithTitle_action_keyEquivalent(
                    &NSString::from_str(title),
                    Some(*action),
                    &NSString::from_str(key),
                )
                .setTarget(Some(area));
            }
        }
        holder.setTitle(&menu.title());
        holder.setSubmenu(Some(&menu));
        holder
    };
    let bar = NSMenu::new(main_thread);
    // The first menu is always shown under the app's name.
    bar.addItem(&menu("deskhand", &[]));
    bar.addItem(&menu("Test", &[("Ping", sel!(ping:), ""), ("Shortcut", sel!(shortcut:), "k")]));
    bar
}

pub fn main(main_thread: MainThreadMarker) -> ExitCode {
    let app = NSApplication::sharedApplication(main_thread);
    app.setActivationPolicy(NSApplicationActivationPolicy::Regular);
    let style = NSWindowStyleMask::Titled
        | NSWindowStyleMask::Closable
        | NSWindowStyleMask::Miniaturizable
        | NSWindowStyleMask::Resizable;
    // SAFETY: the window is told not to release itself, `init` is `NSView`'s, and the area, which lives as long as the
    // process, has the button's action.
    let (window, area, press, agree) = unsafe {
        let (place, buffered) = (frame(200.0, 200.0, 360.0, 380.0), NSBackingStoreType::Buffered);
        let window =
            NSWindow::initWithContentRect_styleMask_backing_defer(main_thread.alloc(), place, style, buffered, false);
        window.setReleasedWhenClosed(false);
        let area: Retained<Area> = msg_send![Area::alloc(main_thread), init];
        let press = NSButton::buttonWithTitle_target_action(
            ns_string!("Press"),
            Some(&area),
            Some(sel!(pressed:)),
            main_thread,
        );
        (window, area, press, NSButton::checkboxWithTitle_target_action(ns_string!("Agree"), None, None, main_thread))
    };
    let (name, notes) = (NSTextField::textFieldWithString(ns_string!(""), main_thread), NSTextView::new(main_thread));
    notes.setEnabledTextCheckingTypes(0);
    let (volume, colour) = (NSSlider::new(main_thread), NSPopUpButton::new(main_thread));
    volume.setMaxValue(100.0);
    volume.setDoubleValue(0.0);
    for option in ["Red", "Green", "Blue"] {
        colour.addItemWithTitle(&NSString::from_str(option));
    }
    let rows: [(&NSView, &str, f64); 7] = [
        (&area, "Area", 80.0),
        (&colour, "Colour", 26.0),
        (&volume, "Volume", 24.0),
        (&notes, "Notes", 70.0),
        (&name, "Name", 24.0),
        (&agree, "Agree", 22.0),
        (&press, "Press", 30.0),
    ];
    let (content, mut y) = (NSView::new(main_thread), 16.0);
    window.setContentView(Some(&content));
    for (view, label, height) in rows {
        view.setFrame(frame(20.0, y, 320.0, height));
        view.setAccessibilityLabel(Some(&NSString::from_str(label)));
        content.addSubview(view);
        y += height + 12.0;
    }
    window.setTitle(&NSString::from_str(deskhand_core::Window::SELF_TEST));
    app.setMainMenu(Some(&menu_bar(&area, main_thread)));
    window.orderFrontRegardless();

    // A value that is written through accessibility sends no action, so the controls are polled.
    let state = move || {
        [
            "ready".to_owned(),
            format!("agree {}", agree.state() != 0),
            format!("name {}", name.currentEditor().map_or_else(|| name.stringValue(), |editor| editor.string())),
            format!("notes {}", notes.string().to_string().replace('\n', "\\n")),
            format!("volume {}", volume.doubleValue().round()),
            format!("colour {}", colour.titleOfSelectedItem().unwrap_or_default()),
        ]
    };
    let told = RefCell::new(state());
    told.borrow_mut()[0].clear();
    let poll = RcBlock::new(move |_| {
        let now = state();
        now.iter()
            .zip(told.replace(now.clone()))
            .filter(|(now, before)| *now != before)
            .for_each(|(now, _)| println!("{now}"));
        if !window.isVisible() && !window.isMiniaturized() {
            std::process::exit(0);
        }
    });
    // SAFETY: the timer fires on this thread's run loop, so the block never leaves the main thread.
    unsafe { NSTimer::scheduledTimerWithTimeInterval_repeats_block(0.02, true, &poll) };
    std::thread::spawn(|| {
        std::io::stdin().lines().map_while(Result::ok).for_each(drop);
        std::process::exit(0)
    });
    app.run();
    ExitCode::SUCCESS
}

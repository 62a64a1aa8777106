//! The events of UI Automation as change signals. They slow an app down, so they are heard only while it is driven.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use deskhand_core::Events;
use windows::Win32::System::Com::SAFEARRAY;
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows_core::{ComObject, Ref, Result, implement};

use crate::os::hwnd::Hwnd;

const LINGER: Duration = Duration::from_secs(30);

const CHANGING: [UIA_PROPERTY_ID; 8] = [
    UIA_NamePropertyId,
    UIA_IsEnabledPropertyId,
    UIA_IsOffscreenPropertyId,
    UIA_ValueValuePropertyId,
    UIA_RangeValueValuePropertyId,
    UIA_ToggleToggleStatePropertyId,
    UIA_ExpandCollapseExpandCollapseStatePropertyId,
    UIA_SelectionItemIsSelectedPropertyId,
];
const HAPPENINGS: [UIA_EVENT_ID; 3] =
    [UIA_Text_TextChangedEventId, UIA_SelectionItem_ElementSelectedEventId, UIA_MenuOpenedEventId];

#[implement(
    IUIAutomationEventHandler,
    IUIAutomationPropertyChangedEventHandler,
    IUIAutomationStructureChangedEventHandler
)]
struct Signal {
    events: Arc<Events>,
    pid: u32,
}

impl Signal {
    fn give(&self) -> Result<()> {
        self.events.tree_changed(self.pid);
        Ok(())
    }
}

impl IUIAutomationEventHandler_Impl for Signal_Impl {
    fn HandleAutomationEvent(&self, _: Ref<IUIAutomationElement>, _: UIA_EVENT_ID) -> Result<()> {
        self.give()
    }
}

impl IUIAutomationPropertyChangedEventHandler_Impl for Signal_Impl {
    fn HandlePropertyChangedEvent(&self, _: Ref<IUIAutomationElement>, _: UIA_PROPERTY_ID, _: &VARIANT) -> Result<()> {
        self.give()
    }
}

impl IUIAutomationStructureChangedEventHandler_Impl for Signal_Impl {
    fn HandleStructureChangedEvent(
        &self,
        _: Ref<IUIAutomationElement>,
        _: StructureChangeType,
        _: *const SAFEARRAY,
    ) -> Result<()> {
        self.give()
    }
}

/// Providers offer some of the events at most; the engine also polls.
fn listen(automation: &IUIAutomation, window: Hwnd, signal: Signal) -> Result<()> {
    let signal = ComObject::new(signal);
    // SAFETY: calls on live objects.
    unsafe {
        let (root, all) = (automation.ElementFromHandle(window.raw())?, TreeScope_Subtree);
        for event in HAPPENINGS {
            let _ = automation.AddAutomationEventHandler(
                event,
                &root,
                all,
                None,
                &signal.to_interface::<IUIAutomationEventHandler>(),
            );
        }
        let handler = signal.to_interface::<IUIAutomationPropertyChangedEventHandler>();
        let _ = automation.AddPropertyChangedEventHandlerNativeArray(&root, all, None, &handler, &CHANGING);
        automation.AddStructureChangedEventHandler(
            &root,
            all,
            None,
            &signal.to_interface::<IUIAutomationStructureChangedEventHandler>(),
        )
    }
}

/// Handlers must be added and removed by one thread, and that can take long.
pub struct Watcher(mpsc::Sender<(Hwnd, u32)>);

impl Watcher {
    pub fn start(events: Arc<Events>) -> Self {
        let (sender, asked) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(first) = asked.recv() {
                let Ok(automation) = super::automation() else { return };
                let mut watched = HashSet::new();
                for (window, pid) in [first].into_iter().chain(std::iter::from_fn(|| asked.recv_timeout(LINGER).ok())) {
                    if watched.insert(window) {
                        let _ = listen(&automation, window, Signal { events: events.clone(), pid });
                    }
                }
                // SAFETY: a call on a live object.
                let _ = unsafe { automation.RemoveAllEventHandlers() };
            }
        });
        Self(sender)
    }

    pub fn watch(&self, window: Hwnd, pid: u32) {
        let _ = self.0.send((window, pid));
    }
}

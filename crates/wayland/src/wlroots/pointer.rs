//! Finds the pointer, whose place wlroots tells only to the surface under it, with a clear sheet over each display.

use std::fs::File;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use deskhand_core::{Deadline, Point};
use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::WEnum;
use wayland_client::protocol::wl_compositor::WlCompositor;
use wayland_client::protocol::wl_pointer;
use wayland_client::protocol::wl_seat::{self, Capability, WlSeat};
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_protocols::wp::viewporter::client::wp_viewporter::WpViewporter;
use wayland_protocols_wlr::layer_shell::v1::client::zwlr_layer_shell_v1::{Layer, ZwlrLayerShellV1};
use wayland_protocols_wlr::layer_shell::v1::client::zwlr_layer_surface_v1::{Anchor, Event};

use crate::link::{Link, ignore, inbox};
use crate::outputs::outputs;

pub fn can_find(link: &Link) -> bool {
    link.offers("zwlr_layer_shell_v1") && link.offers("wp_viewporter")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointer {
    At(Point),
    /// No sheet was entered. On sway, an open menu or a drag then holds the pointer.
    Withheld,
}

pub fn position(socket: &Path, deadline: Deadline) -> Option<Point> {
    if let Pointer::At(point) = find(socket, deadline)? { Some(point) } else { None }
}

/// On a connection of its own, whose end takes the sheets away.
pub fn find(socket: &Path, deadline: Deadline) -> Option<Pointer> {
    let (link, (on_seat, seat_events), (on_pointer, pointer_events)) =
        (Link::connect(socket, || (), deadline).ok()?, inbox(), inbox());
    let (queue, seat): (_, WlSeat) = (&link.queue, link.bind(1, on_seat)?);
    let (compositor, shell): (WlCompositor, ZwlrLayerShellV1) = (link.bind(1, ignore())?, link.bind(1, ignore())?);
    let (shm, viewporter): (WlShm, WpViewporter) = (link.bind(1, ignore())?, link.bind(1, ignore())?);
    let outputs = outputs(&link, deadline).ok()?;
    seat_events.try_iter().find(|event| {
        matches!(event, wl_seat::Event::Capabilities { capabilities: WEnum::Value(has) } if has.contains(Capability::Pointer))
    })?;
    seat.get_pointer(queue, on_pointer);
    let pixel = File::from(memfd_create("deskhand-sheet", MemfdFlags::CLOEXEC).ok()?);
    pixel.set_len(4).ok()?;
    let clear =
        shm.create_pool(pixel.as_fd(), 4, queue, ignore()).create_buffer(0, 1, 1, 4, Format::Argb8888, queue, ignore());
    let mut sheets = Vec::new();
    for output in &outputs {
        let (surface, (on_layer, layer_events)) = (compositor.create_surface(queue, ignore()), inbox());
        let layer =
            shell.get_layer_surface(&surface, Some(&output.proxy), Layer::Overlay, "deskhand".into(), queue, on_layer);
        layer.set_anchor(Anchor::all());
        layer.set_exclusive_zone(-1);
        surface.commit();
        let Event::Configure { serial, width, height } = link.next(&layer_events, deadline).ok()? else { return None };
        layer.ack_configure(serial);
        viewporter.get_viewport(&surface, queue, ignore()).set_destination(width as i32, height as i32);
        surface.attach(Some(&clear), 0, 0);
        surface.commit();
        sheets.push((surface, layer, output.display.bounds));
    }
    link.roundtrip(deadline).ok()?;
    let entered = pointer_events.recv_timeout(Duration::from_millis(40));
    sheets.iter().for_each(|(_, layer, _)| layer.destroy());
    link.roundtrip(Deadline::after(Duration::from_secs(1))).ok()?;
    let Ok(wl_pointer::Event::Enter { surface, surface_x, surface_y, .. }) = entered else {
        return Some(Pointer::Withheld);
    };
    let (.., display) = sheets.iter().find(|(sheet, ..)| *sheet == surface)?;
    Some(Pointer::At(Point::new(display.x + surface_x as i32, display.y + surface_y as i32)))
}

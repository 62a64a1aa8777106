//! The displays, which every compositor describes through `wl_output` and `xdg_output`.

use deskhand_core::{Deadline, Display, Rect, Result};
use wayland_client::protocol::wl_output::{self, Transform, WlOutput};
use wayland_client::{Proxy, WEnum};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_manager_v1::ZxdgOutputManagerV1;
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_v1;

use crate::link::{Link, ignore, inbox, lost};

pub struct Output {
    pub display: Display,
    pub proxy: WlOutput,
    pub transform: Transform,
}

impl Drop for Output {
    fn drop(&mut self) {
        if self.proxy.version() >= 3 {
            self.proxy.release();
        }
    }
}

/// Asks anew each time, which takes one round trip and is never out of date.
pub fn outputs(link: &Link, deadline: Deadline) -> Result<Vec<Output>> {
    let manager: ZxdgOutputManagerV1 = link.bind(3, ignore()).ok_or_else(|| lost("it lacks xdg-output"))?;
    let ask = |global| {
        let ((on_physical, physical), (on_logical, logical)) = (inbox(), inbox());
        let proxy: WlOutput = link.bind_to(global, 3, on_physical);
        (manager.get_xdg_output(&proxy, &link.queue, on_logical), proxy, physical, logical)
    };
    let asked: Vec<_> = link.globals::<WlOutput>().iter().map(ask).collect();
    manager.destroy();
    link.roundtrip(deadline)?;
    let mut outputs = Vec::new();
    for (xdg_output, proxy, physical, logical) in asked {
        xdg_output.destroy();
        let display = Display { primary: outputs.is_empty(), scale: 1.0, ..Display::default() };
        let mut output = Output { display, proxy, transform: Transform::Normal };
        let Display { name: display_name, bounds, scale, .. } = &mut output.display;
        for event in logical.try_iter() {
            match event {
                zxdg_output_v1::Event::LogicalPosition { x, y } => *bounds = Rect { x, y, ..*bounds },
                zxdg_output_v1::Event::LogicalSize { width, height } => *bounds = Rect { width, height, ..*bounds },
                zxdg_output_v1::Event::Name { name } => *display_name = name,
                _ => {}
            }
        }
        let (mut pixels, mut whole) = (0, 1);
        for event in physical.try_iter() {
            match event {
                wl_output::Event::Geometry { transform: WEnum::Value(transform), .. } => output.transform = transform,
                wl_output::Event::Mode { width, height, .. } => pixels = width.max(height),
                wl_output::Event::Scale { factor } => whole = factor,
                _ => {}
            }
        }
        // Scales are multiples of 1/120. GNOME without fractional scaling lays displays out in their own pixels.
        let ratio = (120.0 * f64::from(pixels) / f64::from(bounds.width.max(bounds.height).max(1))).round() / 120.0;
        *scale = if ratio == 1.0 { whole.into() } else { ratio };
        if !bounds.is_empty() {
            outputs.push(output);
        }
    }
    Ok(outputs)
}

pub fn displays(link: &Link, deadline: Deadline) -> Result<Vec<Display>> {
    Ok(outputs(link, deadline)?.iter().map(|output| output.display.clone()).collect())
}

/// The smallest rectangle that holds every display.
pub fn extent(link: &Link, deadline: Deadline) -> Result<Rect> {
    let bounds = displays(link, deadline)?.into_iter().map(|display| display.bounds);
    bounds.reduce(Rect::union).ok_or_else(|| lost("it has no display"))
}

//! Gets pixels out of the server: through shared memory where it is local, else through the socket.

use std::fs::File;
use std::os::unix::fs::FileExt as _;

use deskhand_core::{Code, Image, Rect, bgrx_to_rgb};
use parking_lot::Mutex;
use x11rb::connection::Connection as _;
use x11rb::protocol::shm::{ConnectionExt as _, Seg};
use x11rb::protocol::xproto::{ConnectionExt as _, Drawable, ImageFormat, ImageOrder};

use crate::fault::{Result, refuse, unless_gone};
use crate::server::Server;

/// Bytes read at a time: few enough to be still in the processor's cache when they are converted.
const BAND: usize = 128 << 10;
const WORTH_A_THREAD: usize = 2 << 20;

pub struct Source {
    pub drawable: Drawable,
    /// Where it lies, in desktop coordinates.
    pub bounds: Rect,
    /// If it has an alpha channel, what was painted before shows through.
    pub blend: bool,
}

#[derive(Default)]
pub struct Reader {
    segment: Option<Segment>,
}

struct Segment {
    id: Seg,
    size: usize,
    /// Read and not mapped, so that it adds nothing to this process's memory.
    file: File,
}

impl Reader {
    /// Copies `area`, which lies within the image, as far as the source has it.
    pub fn paint(&mut self, server: &Server, image: &mut Image, source: Source, area: Rect) -> Result<()> {
        let Some(area) = area.intersection(source.bounds) else { return Ok(()) };
        let (x, y) = ((area.x - source.bounds.x) as i16, (area.y - source.bounds.y) as i16);
        let (width, height, format) = (area.width as u16, area.height as u16, ImageFormat::Z_PIXMAP);
        let stride = usize::from(width) * 4;
        let size = stride * usize::from(height);
        let (left, image_stride) = ((area.x - image.area.x) as usize * 3, image.width as usize * 3);
        let rows =
            &mut image.rgb[(area.y - image.area.y) as usize * image_stride..][..usize::from(height) * image_stride];
        let paint = |from: &[u8], to: &mut [u8], depth| {
            let convert = if source.blend && depth == 32 { blend_row } else { bgrx_to_rgb };
            let pairs = from.chunks_exact(stride).zip(to.chunks_exact_mut(image_stride));
            pairs.for_each(|(from, to)| convert(from, &mut to[left..][..usize::from(width) * 3]));
        };
        let Some(segment) = self.segment(server, size)? else {
            let reply = server.x.get_image(format, source.drawable, x, y, width, height, !0)?.reply()?;
            require_true_colour(server, reply.depth, reply.data.len() == size)?;
            paint(&reply.data, rows, reply.depth);
            return Ok(());
        };
        let request = server.x.shm_get_image(source.drawable, x, y, width, height, !0, format.into(), segment.id, 0)?;
        let reply = request.reply()?;
        require_true_colour(server, reply.depth, reply.size as usize == size)?;
        let band_rows = BAND.div_ceil(stride);
        let bands = Mutex::new(rows.chunks_mut(band_rows * image_stride).zip((0..).step_by(band_rows * stride)));
        let work = || {
            let mut buffer = vec![0; band_rows * stride];
            std::iter::from_fn(|| bands.lock().next()).try_for_each(|(to, offset)| {
                let from = &mut buffer[..to.len() / image_stride * stride];
                segment.file.read_exact_at(from, offset).map(|()| paint(from, to, reply.depth))
            })
        };
        std::thread::scope(|scope| {
            let helper = (size > WORTH_A_THREAD).then(|| scope.spawn(work));
            Ok(work().and(helper.map_or(Ok(()), |helper| helper.join().expect("converting does not panic")))?)
        })
    }

    fn segment(&mut self, server: &Server, size: usize) -> Result<Option<&Segment>> {
        if let Some(small) = self.segment.take_if(|segment| segment.size < size) {
            server.x.shm_detach(small.id)?;
        }
        if self.segment.is_none() && server.has.shm {
            let id = server.x.generate_id()?;
            let made = unless_gone(server.x.shm_create_segment(id, size as u32, false)?.reply())?;
            self.segment = made.map(|made| Segment { id, size, file: made.shm_fd.into() });
        }
        Ok(self.segment.as_ref())
    }
}

fn require_true_colour(server: &Server, depth: u8, four_bytes: bool) -> Result<()> {
    if matches!(depth, 24 | 32) && four_bytes && server.x.setup().image_byte_order == ImageOrder::LSB_FIRST {
        return Ok(());
    }
    refuse(Code::Unsupported, format!("cannot read pixels of depth {depth}; run the X server at depth 24"))
}

/// The server's alpha is premultiplied.
fn blend_row(bgra: &[u8], rgb: &mut [u8]) {
    for (&[blue, green, red, alpha], to) in bgra.as_chunks().0.iter().zip(rgb.as_chunks_mut::<3>().0) {
        for (over, under) in [red, green, blue].into_iter().zip(to) {
            *under = over.saturating_add((u16::from(*under) * u16::from(!alpha) / 255) as u8);
        }
    }
}

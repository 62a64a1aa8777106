//! The few D-Bus message shapes that AT-SPI uses.
//!
//! A general D-Bus library holds each message whole, so one 100 MB label would cost 100 MB. Here a reply may be cut
//! short, and a string that is cut still decodes.

use std::sync::Arc;

/// An object of one program on a bus.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub owner: Arc<str>,
    pub path: Arc<str>,
}

impl Object {
    pub fn new(owner: &str, path: &str) -> Self {
        Self { owner: owner.into(), path: path.into() }
    }

    pub fn bus() -> Self {
        Self::new("org.freedesktop.DBus", "/org/freedesktop/DBus")
    }

    /// False for AT-SPI's null reference, and for a name that the bus would hang up on.
    pub fn exists(&self) -> bool {
        let unique = self.owner.strip_prefix(':');
        let part = |part: &str| {
            !part.is_empty()
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
                && (unique.is_some() || !part.as_bytes()[0].is_ascii_digit())
        };
        let named = self.owner.contains('.') && unique.unwrap_or(&self.owner).split('.').all(part);
        named && self.owner.len() < 256 && self.path.len() < 1024 && !self.path.ends_with("/null")
    }
}

#[derive(Clone, Copy)]
pub enum Arg<'a> {
    Int(i32),
    Uint(u32),
    Bool(bool),
    Double(f64),
    Str(&'a str),
    Variant(&'a Arg<'a>),
}

impl Arg<'_> {
    fn code(self) -> u8 {
        match self {
            Arg::Int(_) => b'i',
            Arg::Uint(_) => b'u',
            Arg::Bool(_) => b'b',
            Arg::Double(_) => b'd',
            Arg::Str(_) => b's',
            Arg::Variant(_) => b'v',
        }
    }
}

pub struct Request<'a> {
    pub object: &'a Object,
    pub interface: &'a str,
    pub member: &'a str,
    pub args: &'a [Arg<'a>],
}

struct Writer<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
}

impl Writer<'_> {
    fn align(&mut self, to: usize) -> usize {
        let length = (self.out.len() - self.start).next_multiple_of(to);
        self.out.resize(self.start + length, 0);
        length
    }

    fn fixed(&mut self, bytes: &[u8]) {
        self.align(bytes.len());
        self.out.extend_from_slice(bytes);
    }

    fn arg(&mut self, arg: Arg) {
        match arg {
            Arg::Int(value) => self.fixed(&value.to_le_bytes()),
            Arg::Uint(value) => self.fixed(&value.to_le_bytes()),
            Arg::Bool(value) => self.fixed(&u32::from(value).to_le_bytes()),
            Arg::Double(value) => self.fixed(&value.to_le_bytes()),
            Arg::Str(text) => {
                self.fixed(&(text.len() as u32).to_le_bytes());
                self.out.extend_from_slice(text.as_bytes());
                self.out.push(0);
            }
            Arg::Variant(inner) => {
                self.out.extend_from_slice(&[1, inner.code(), 0]);
                self.arg(*inner);
            }
        }
    }

    fn field(&mut self, field: u8, code: u8) -> &mut Self {
        self.align(8);
        self.out.extend_from_slice(&[field, 1, code, 0]);
        self
    }

    fn patch(&mut self, at: usize, value: usize) {
        self.out[self.start + at..][..4].copy_from_slice(&(value as u32).to_le_bytes());
    }
}

impl Request<'_> {
    /// Appends this method call. So many file descriptors travel with it.
    pub fn encode(&self, serial: u32, descriptors: u32, out: &mut Vec<u8>) {
        let mut writer = Writer { start: out.len(), out };
        writer.out.extend_from_slice(&[b'l', 1, 0, 1, 0, 0, 0, 0]);
        writer.fixed(&u64::from(serial).to_le_bytes());
        writer.field(1, b'o').arg(Arg::Str(&self.object.path));
        writer.field(2, b's').arg(Arg::Str(self.interface));
        writer.field(3, b's').arg(Arg::Str(self.member));
        writer.field(6, b's').arg(Arg::Str(&self.object.owner));
        if descriptors > 0 {
            writer.field(9, b'u').arg(Arg::Uint(descriptors));
        }
        if !self.args.is_empty() {
            writer.field(8, b'g').out.push(self.args.len() as u8);
            writer.out.extend(self.args.iter().map(|arg| arg.code()).chain([0]));
        }
        let fields = writer.align(1) - FIXED_HEADER;
        writer.patch(12, fields);
        let header = writer.align(8);
        self.args.iter().for_each(|arg| writer.arg(*arg));
        let body = writer.align(1) - header;
        writer.patch(4, body);
    }
}

const FIXED_HEADER: usize = 16;

pub struct Header {
    pub length: usize,
    pub body: usize,
    pub big_endian: bool,
    /// 0 for a signal or a call.
    pub reply_to: u32,
    pub error: Option<String>,
    pub path: String,
    pub member: String,
}

impl Header {
    /// `None` until all of it has arrived.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let big_endian = *bytes.first()? == b'B';
        let mut reader = Reader { bytes, at: 4, big_endian };
        let (body, _serial, fields) = (reader.read::<u32>()?, reader.read::<u32>()?, reader.read::<u32>()?);
        let end = FIXED_HEADER + fields as usize;
        let length = end.next_multiple_of(8);
        bytes.get(..length)?;
        let mut header = Self {
            length,
            body: body as usize,
            big_endian,
            reply_to: 0,
            error: None,
            path: String::new(),
            member: String::new(),
        };
        while reader.at < end {
            match reader.take::<8>(8).map(|field| (field[0], field[2], reader.at -= 4))? {
                (1, ..) => header.path = reader.read()?,
                (3, ..) => header.member = reader.read()?,
                (4, ..) => header.error = reader.read(),
                (5, ..) => header.reply_to = reader.read()?,
                (_, b'g', ()) => reader.skip_signature()?,
                (_, b'u', ()) => reader.at += 4,
                _ => reader.at += reader.read::<u32>()? as usize + 1,
            }
        }
        Some(header)
    }
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    big_endian: bool,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], big_endian: bool) -> Self {
        Self { bytes, at: 0, big_endian }
    }

    pub fn read<T: Decode>(&mut self) -> Option<T> {
        T::decode(self)
    }

    pub fn skip_signature(&mut self) -> Option<()> {
        self.at += usize::from(*self.bytes.get(self.at)?) + 2;
        Some(())
    }

    fn align(&mut self, to: usize) {
        self.at = self.at.next_multiple_of(to);
    }

    fn take<const N: usize>(&mut self, alignment: usize) -> Option<[u8; N]> {
        self.align(alignment);
        self.at += N;
        self.bytes.get(self.at - N..self.at)?.try_into().ok()
    }

    fn number<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes = self.take::<N>(N)?;
        if self.big_endian {
            bytes.reverse();
        }
        Some(bytes)
    }
}

pub trait Decode: Sized {
    const ALIGNMENT: usize = 4;
    fn decode(reader: &mut Reader) -> Option<Self>;
}

impl Decode for () {
    fn decode(_: &mut Reader) -> Option<Self> {
        Some(())
    }
}

impl Decode for u32 {
    fn decode(reader: &mut Reader) -> Option<Self> {
        reader.number().map(Self::from_le_bytes)
    }
}

impl Decode for i32 {
    fn decode(reader: &mut Reader) -> Option<Self> {
        reader.number().map(Self::from_le_bytes)
    }
}

impl Decode for f64 {
    fn decode(reader: &mut Reader) -> Option<Self> {
        reader.number().map(Self::from_le_bytes)
    }
}

impl Decode for bool {
    fn decode(reader: &mut Reader) -> Option<Self> {
        Some(reader.read::<u32>()? != 0)
    }
}

impl Decode for String {
    fn decode(reader: &mut Reader) -> Option<Self> {
        let length = reader.read::<u32>()? as usize;
        let rest = reader.bytes.get(reader.at..)?;
        reader.at += length + 1;
        Some(Self::from_utf8_lossy(&rest[..length.min(rest.len())]).into_owned())
    }
}

impl<A: Decode, B: Decode> Decode for (A, B) {
    const ALIGNMENT: usize = 8;
    fn decode(reader: &mut Reader) -> Option<Self> {
        reader.align(8);
        Some((reader.read()?, reader.read()?))
    }
}

impl Decode for Object {
    const ALIGNMENT: usize = 8;
    fn decode(reader: &mut Reader) -> Option<Self> {
        let (owner, path) = reader.read::<(String, String)>()?;
        (reader.at <= reader.bytes.len()).then(|| Self::new(&owner, &path))
    }
}

impl Decode for deskhand_core::Rect {
    fn decode(reader: &mut Reader) -> Option<Self> {
        Some(Self::new(reader.read()?, reader.read()?, reader.read()?, reader.read()?))
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(reader: &mut Reader) -> Option<Self> {
        let length = reader.read::<u32>()? as usize;
        reader.align(T::ALIGNMENT);
        let end = reader.at + length;
        Some(std::iter::from_fn(|| (reader.at < end).then(|| reader.read())?).collect())
    }
}

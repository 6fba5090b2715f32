//! The messages of the wire. They need no stable format, since both ends have the same [`VERSION`].
//!
//! Only [`Request::Hello`] and [`Response::End`], with which a mismatch is found and reported, can never change.

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use super::Cost;
use super::mirrors::{AccessDef, AdapterInfoDef, ErrorKindDef, TexelFormatDef, TraitsDef};
pub(crate) use super::transport::decode;
use crate::gpu::AdapterInfo;
use crate::kernel::{Access, TexelFormat, Traits};
use crate::{Error, ErrorKind};

/// Raise the revision with any change to the messages or the limits.
pub const VERSION: &str = concat!("libwebnn ", env!("CARGO_PKG_VERSION"), ", wire 1");

/// The limit on one message, and on the total size of the parts that one submit names.
pub const MAX_MESSAGE_BYTES: usize = 4 << 20;
/// Writes and reads travel in pieces of this size.
pub const PIECE_BYTES: usize = 256 << 10;
pub const MAX_SHADER_BYTES: usize = 1 << 20;
pub const MAX_LABEL_BYTES: usize = 256;
pub const QUERY_BYTES: u64 = 8;

/// The most that one submit may weigh. A dispatch weighs 1.
pub const MAX_WEIGHT: usize = 1 << 18;
/// The weight of any command but a dispatch. Such a command may cost the device a command buffer of its own.
pub const COMMAND_WEIGHT: usize = 4;

/// The client's name for an object. It means nothing to any other client.
pub type Id = u64;

/// From the client. Each `Submit` and each `Read` has a serial number, which counts them from 1.
#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    Hello {
        version: &'a str,
    },
    /// If no answer is wanted, a failure ends the client.
    Create {
        id: Id,
        wants_answer: bool,
        object: NewObject<'a>,
    },
    Release(Id),
    Write {
        buffer: Id,
        offset: u64,
        data: &'a Bytes,
    },
    /// Adds to the [`super::Parts`], and runs the [`Command`]s in the one that has the number `commands`.
    Submit {
        new_parts: Vec<&'a Bytes>,
        commands: u64,
    },
    Read(Span),
    /// The server answers once the client's work is done.
    Goodbye,
}

#[derive(Serialize, Deserialize)]
pub enum NewObject<'a> {
    Buffer {
        label: &'a str,
        size: u64,
    },
    /// The destination of [`Command::ResolveTimestamps`].
    TimestampBuffer {
        size: u64,
    },
    QuerySet {
        count: u32,
    },
    Pipeline(Source<'a>),
    BindGroup {
        pipeline: Id,
        bindings: Vec<WireBinding>,
    },
    /// What the host has lent under this name.
    Loan {
        name: &'a str,
    },
}

impl NewObject<'_> {
    pub fn cost(&self) -> Cost {
        match *self {
            Self::Buffer { size, .. } | Self::TimestampBuffer { size } => Cost { bytes: size, objects: 1 },
            // The driver's memory for a pipeline is unknown, but grows with its shader.
            Self::Pipeline(Source { wgsl, .. }) => Cost { bytes: 0, objects: 1 + wgsl.len() as u64 / 1024 },
            Self::QuerySet { count } => Cost { bytes: u64::from(count) * QUERY_BYTES, objects: 1 },
            Self::BindGroup { .. } | Self::Loan { .. } => Cost { bytes: 0, objects: 1 },
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Source<'a> {
    pub wgsl: &'a str,
    pub bindings: Vec<Declared>,
    pub uses_subgroups: bool,
    pub stored_format: Option<Format>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Declared(#[serde(with = "AccessDef")] pub Access);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Format(#[serde(with = "TexelFormatDef")] pub TexelFormat);

/// Bytes of a buffer.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub buffer: Id,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum WireBinding {
    Buffer(Span),
    Texture { texture: Id, plane: u8 },
}

/// An [`Op`](crate::gpu::Op), with ids in place of objects.
#[derive(Serialize, Deserialize)]
pub enum Command<'a> {
    /// `parts` are the numbers of parts that hold [`Launch`]es.
    Pass {
        groups: Vec<&'a str>,
        parts: Vec<u64>,
        timestamps: Option<(Id, u32)>,
    },
    Copy {
        source: Span,
        destination: Id,
        offset: u64,
    },
    CopyToTexture {
        source: Id,
        row_bytes: u32,
        texture: Id,
        plane: u8,
        origin: [u32; 2],
        size: [u32; 2],
    },
    ResolveTimestamps {
        query_set: Id,
        first: u32,
        count: u32,
        destination: Id,
    },
    Clear(Span),
    PushDebugGroup(&'a str),
    PopDebugGroup,
}

impl Command<'_> {
    /// The weight of the command itself, not counting its dispatches.
    pub fn weight(&self) -> usize {
        match self {
            Self::Pass { groups, parts, .. } => COMMAND_WEIGHT + groups.len() + parts.len(),
            _ => COMMAND_WEIGHT,
        }
    }
}

/// A dispatch of the pipeline for which the bind group was created.
#[derive(Serialize, Deserialize)]
pub struct Launch<'a> {
    pub bind_group: Id,
    pub workgroups: [u32; 3],
    #[serde(borrow)]
    pub label: Option<&'a str>,
}

/// From the server.
#[derive(Serialize, Deserialize)]
pub enum Response<'a> {
    /// The last message, which says why.
    End(String),
    Welcome(Box<Welcome>),
    Created {
        id: Id,
        result: Result<Option<Terms>, Fault>,
    },
    /// The next piece of a read. All pieces come before the read's `Done`.
    Data {
        serial: u64,
        #[serde(borrow)]
        data: &'a Bytes,
    },
    /// All submits and reads up to this serial number are done.
    Done(u64),
    /// The answer to [`Request::Goodbye`].
    Farewell,
}

#[derive(Serialize, Deserialize)]
pub struct Welcome {
    #[serde(with = "AdapterInfoDef")]
    pub info: AdapterInfo,
    #[serde(with = "TraitsDef")]
    pub traits: Traits,
    pub timestamp_period: Option<f32>,
    pub storage_formats: Vec<Format>,
    pub empty_dispatches: bool,
    pub quota: Cost,
}

/// What a loan is, and what the client may do with it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Terms {
    Buffer(BufferTerms),
    Texture(TextureTerms),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BufferTerms {
    /// Identifies the loan. It is unique within its server.
    pub number: u64,
    pub size: u64,
    pub is_read_only: bool,
    pub copy_source: bool,
    pub copy_destination: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TextureTerms {
    pub size: [u32; 2],
    pub format: Option<Format>,
    pub is_read_only: bool,
    pub sampled: bool,
    pub copy_destination: bool,
    pub storage: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Fault {
    #[serde(with = "ErrorKindDef")]
    kind: ErrorKind,
    message: String,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { kind: error.kind(), message: error.message().to_owned() }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::new(fault.kind, fault.message)
    }
}

/// The start of `text`, of at most `bytes`.
pub fn shortened(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

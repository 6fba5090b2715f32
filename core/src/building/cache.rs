//! What a context has learnt about its device, as bytes that the caller stores.
//!
//! | Bytes | Format 1, little-endian |
//! |---|---|
//! | 8 | `WNNCACHE` |
//! | 4 | the format |
//! | 4 | CRC-32 of all that follows |
//! | 4, 4 | CRC-32 of the device's identity, and of the driver's |
//! | 4 | the number of tuned problems |
//! | 16 each | the fingerprints of a problem and of its schedule |
//! | the rest | the driver's pipeline cache |

use crate::compile::Tuning;
use crate::gpu::AdapterInfo;
use crate::runtime::{Context, ContextOptions, LogLevel};

const MAGIC: &[u8; 8] = b"WNNCACHE";
const FORMAT: u32 = 1;

/// The contents of [`Context::cache_data`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cache {
    pub tuning: Tuning,
    /// In the driver's own format. Empty if it has none.
    pub pipelines: Vec<u8>,
}

/// Why bytes are of no use as a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnusableCache {
    #[error("it is not a cache of libwebnn")]
    NotACache,
    #[error("it has format {0}, and this version of the library reads format {FORMAT}")]
    Format(u32),
    #[error("it is truncated or damaged")]
    Damaged,
    #[error("it was made on another device")]
    OtherDevice,
    #[error("it was made with another version of the driver")]
    OtherDriver,
}

impl Cache {
    pub fn to_bytes(&self, adapter: &AdapterInfo) -> Vec<u8> {
        let [device, driver] = identity(adapter);
        let mut body = [device, driver, self.tuning.len() as u32].map(u32::to_le_bytes).concat();
        let fingerprints = self.tuning.iter().flat_map(|(&problem, &schedule)| [problem, schedule]);
        body.extend(fingerprints.flat_map(u64::to_le_bytes));
        body.extend(&self.pipelines);
        [&MAGIC[..], &FORMAT.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8], adapter: &AdapterInfo) -> Result<Self, UnusableCache> {
        let rest = &mut bytes.strip_prefix(MAGIC).ok_or(UnusableCache::NotACache)?;
        let format = take_word(rest)?;
        if format != FORMAT {
            return Err(UnusableCache::Format(format));
        }
        if take_word(rest)? != crc32fast::hash(rest) {
            return Err(UnusableCache::Damaged);
        }
        let [device, driver] = identity(adapter);
        if take_word(rest)? != device {
            return Err(UnusableCache::OtherDevice);
        }
        if take_word(rest)? != driver {
            return Err(UnusableCache::OtherDriver);
        }
        let entry = |rest: &mut &[u8]| Ok((u64::from_le_bytes(take(rest)?), u64::from_le_bytes(take(rest)?)));
        let tuning = (0..take_word(rest)?).map(|_| entry(rest)).collect::<Result<_, _>>()?;
        Ok(Self { tuning, pipelines: rest.to_vec() })
    }
}

impl Context {
    /// The results of tuning, the verdicts on fast paths and, given [`ContextOptions::cache`], the driver's compiled pipelines.
    pub fn cache_data(&self) -> crate::Result<Vec<u8>> {
        let pipelines = self.settled(self.store().gpu.call(|device| Ok(device.kept_pipelines())))?;
        let tuning = self.store().tuning.lock().clone();
        Ok(Cache { tuning, pipelines }.to_bytes(self.adapter_info()))
    }

    /// Loads the cache in `options`, if there is one, into the new context.
    pub(crate) fn with_cache(self, options: &ContextOptions) -> crate::Result<Self> {
        let (Some(bytes), store) = (&options.cache, self.store()) else { return Ok(self) };
        let cache = Cache::from_bytes(bytes, self.adapter_info()).unwrap_or_else(|cause| {
            if !bytes.is_empty() {
                self.log(LogLevel::Warning, &format!("ignoring the cache: {cause}"));
            }
            Cache::default()
        });
        *store.tuning.lock() = cache.tuning;
        let keep = |earlier| store.gpu.call(|device| device.keep_pipelines(earlier));
        keep(&cache.pipelines).or_else(|error| {
            store.gpu.check()?;
            self.log(LogLevel::Warning, &format!("ignoring the pipelines in the cache: {error}"));
            keep(&[])
        })?;
        Ok(self)
    }
}

fn identity(adapter: &AdapterInfo) -> [u32; 2] {
    let AdapterInfo { name, driver, vendor_id, device_id, backend, .. } = adapter;
    [&format!("{backend:?} {vendor_id} {device_id} {name}"), driver]
        .map(|text| crc32fast::hash(text.as_bytes()))
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], UnusableCache> {
    let (first, rest) = bytes.split_first_chunk().ok_or(UnusableCache::Damaged)?;
    *bytes = rest;
    Ok(*first)
}

fn take_word(bytes: &mut &[u8]) -> Result<u32, UnusableCache> {
    take(bytes).map(u32::from_le_bytes)
}

//! Reads arbitrary bytes as a cache, also behind a right checksum. What is accepted must survive a round trip.

#![no_main]

use webnn_core::{AdapterInfo, Cache};

/// The magic number and the format, then the checksum, then the device's and the driver's identity.
const CHECKSUM: std::ops::Range<usize> = 12..16;
const HEADER_BYTES: usize = 24;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let adapter = &AdapterInfo::default();
    let mut sealed = [&Cache::default().to_bytes(adapter)[..HEADER_BYTES], bytes].concat();
    let checksum = crc32fast::hash(&sealed[CHECKSUM.end..]);
    sealed[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    for cache in [bytes, &sealed].into_iter().flat_map(|bytes| Cache::from_bytes(bytes, adapter)) {
        assert_eq!(Cache::from_bytes(&cache.to_bytes(adapter), adapter), Ok(cache));
    }
});

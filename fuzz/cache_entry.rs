//! An entry is read only if it is exactly what would be written.

#![no_main]

#[path = "../sycl-core/src/program/cache/entry.rs"]
mod entry;

const KEY: u128 = 7;
const MAX_LEN: usize = 1 << 10;

fn decode(file: &[u8]) -> Option<Vec<u8>> {
    entry::decode(KEY, file, file.len() as u64, MAX_LEN as u64)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let written = entry::encode(KEY, bytes);
    assert_eq!(decode(&written).as_deref(), (bytes.len() <= MAX_LEN).then_some(bytes));
    // The input alone would never pass the checksum, so it also serves as damage to a whole entry.
    let damaged = Vec::from_iter(written.iter().zip(bytes).map(|(byte, damage)| byte ^ damage));
    for file in [bytes, &damaged] {
        assert!(decode(file).is_none_or(|binary| entry::encode(KEY, &binary) == file));
    }
});

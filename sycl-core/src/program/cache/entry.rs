//! An entry's contents: the binary's length, a checksum of it and of its key, and the binary.

use std::io::Read;

use xxhash_rust::xxh3::Xxh3Default;

const HEADER_BYTES: usize = size_of::<u64>() + size_of::<u128>();

/// Hashes each part with its length, so that moving bytes from one part to the next changes the result.
pub fn hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u128 {
    let mut hasher = Xxh3Default::new();
    for part in parts {
        hasher.update(&part.len().to_le_bytes());
        hasher.update(part);
    }
    hasher.digest128()
}

fn checksum(key: u128, binary: &[u8]) -> [u8; 16] {
    hash([&key.to_le_bytes(), binary]).to_le_bytes()
}

pub fn encode(key: u128, binary: &[u8]) -> Vec<u8> {
    [&binary.len().to_le_bytes()[..], &checksum(key, binary), binary].concat()
}

/// The binary in a file of `file_len` bytes, unless it is damaged, another key's or past `max_len`.
pub fn decode(key: u128, mut file: impl Read, file_len: u64, max_len: u64) -> Option<Vec<u8>> {
    let (mut len, mut expected, mut binary) = ([0; 8], [0; 16], Vec::new());
    file.read_exact(&mut len).and_then(|()| file.read_exact(&mut expected)).ok()?;
    let len = u64::from_le_bytes(len);
    (len <= max_len && Some(len) == file_len.checked_sub(HEADER_BYTES as u64)).then_some(())?;
    file.take(len).read_to_end(&mut binary).ok()?;
    (checksum(key, &binary) == expected).then_some(binary)
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn every_cut_every_flipped_bit_another_key_and_too_many_bytes_are_noticed() {
        let read = |key, bytes: &[u8]| decode(key, bytes, bytes.len() as u64, 8);
        let entry = encode(7, b"a binary");
        assert_eq!(read(7, &entry).unwrap(), b"a binary");
        assert_eq!(read(8, &entry), None);
        assert_eq!(read(7, &encode(7, b"past the limit")), None);
        for position in 0..entry.len() {
            assert_eq!(read(7, &entry[..position]), None);
            for bit in 0..8 {
                let mut flipped = entry.clone();
                flipped[position] ^= 1 << bit;
                assert_eq!(read(7, &flipped), None);
            }
        }
    }
}

//! Any bytes are refused, or open as a bundle that can be listed and given a C++ header.

#![no_main]

use sycl::{Architecture, BundleFile, Errc};
use xxhash_rust::xxh3::xxh3_128;

/// Mends the length and the checksum, so that a mutation reaches the records.
fn mended(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut file = bytes[..bytes.len().checked_sub(16)?].to_vec();
    file.get_mut(12..20)?.copy_from_slice(&bytes.len().to_le_bytes());
    file.extend(xxh3_128(&file).to_le_bytes());
    Some(file)
}

fn open(bytes: &[u8]) {
    let bundle = match BundleFile::from_bytes(bytes) {
        Ok(bundle) => bundle,
        Err(error) => return assert_eq!(error.code(), Errc::Invalid),
    };
    assert_eq!(bundle.to_bytes(), bytes);
    assert!(!format!("{bundle:?}{:?}", bundle.kernels()).is_empty());
    if let Ok(target) = bundle.target_for(Architecture::NVIDIA_GPU_SM_90) {
        assert!(bundle.images().any(|image| image.target() == Some(target)));
    }
    // A control character could end a literal or a comment.
    let header = sycl::header::of_bundle(&bundle, "kernels").unwrap();
    assert!(!header.contains(|c: char| c.is_control() && c != '\n'), "{header}");
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    open(bytes);
    mended(bytes).as_deref().map(open);
});

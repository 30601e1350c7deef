//! The format of a bundle file. These tests spell out its bytes, which must never change.

use std::fs;
use std::os::unix::fs::symlink;

use sycl::{BundleFile, Errc, ParamKind, Target};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_128;

use super::{build, mark, saxpy};
use crate::harness::{Outcome, expect_error};

tests! {
    once:
        a_file_of_version_1_opens_with_what_a_later_release_may_add,
        a_bundle_comes_back_from_the_disk_unchanged,
        every_truncation_and_every_flipped_bit_is_refused,
        a_newer_format_asks_for_an_update,
        a_malformed_file_with_a_right_checksum_is_refused,
        a_file_past_a_limit_is_refused,
        a_failed_write_leaves_nothing_behind,
        a_write_goes_through_links;
}

fn block(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [&(bytes.as_ref().len() as u32).to_le_bytes(), bytes.as_ref()].concat()
}

fn record(tag: u32, fields: &[Vec<u8>]) -> Vec<u8> {
    [u32s(&[tag]), block(fields.concat())].concat()
}

fn u32s(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn u64s(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn header(version: u32, len: u64) -> Vec<u8> {
    [b"\x89SYCLAOT".to_vec(), u32s(&[version]), u64s(&[len])].concat()
}

fn file(version: u32, records: &[Vec<u8>]) -> Vec<u8> {
    let records = records.concat();
    let checked = [header(version, 36 + records.len() as u64), records].concat();
    [&checked[..], &xxh3_128(&checked).to_le_bytes()].concat()
}

fn kernel(symbol: &str) -> Vec<u8> {
    let param = |kind| block([block("x"), block(kind), u64s(&[8, 16, 4]), block("later")].concat());
    let names = [symbol, "a::k", "a::k<f32>", "src/a.rs"].map(block).concat();
    let item = [u32s(&[7, 9]), u64s(&[2]), u32s(&[1])].concat();
    let sizes = [u64s(&[32]), u32s(&[2]), u64s(&[4, 8])].concat();
    let aspects = [u32s(&[2]), block("fp64"), block("fp128")].concat();
    let params = [u32s(&[2]), param("element_mut"), param("texture")].concat();
    record(1, &[names, item, sizes, aspects, params, block("later")])
}

fn image(symbol: &str, target: &str) -> Vec<u8> {
    record(2, &[block(symbol), block(target), u64s(&[5, 0]), block("code"), block("later")])
}

fn a_file_of_version_1_opens_with_what_a_later_release_may_add() -> Outcome {
    let targets = ["intel_gpu_12_60_0", "nvidia_gpu_sm_130", "riscv_npu", "nvidia_gpu_sm_90a"];
    let images = targets.map(|target| image("k", target)).concat();
    let bytes = file(1, &[record(77, &[block("later")]), kernel("k"), images]);
    let bundle = BundleFile::from_bytes(&bytes)?;
    assert_eq!(bundle.to_bytes(), bytes);

    let [kernel] = bundle.kernels() else { panic!("{bundle:?}") };
    let names = [kernel.symbol(), kernel.name(), kernel.instance(), kernel.file()];
    assert_eq!(names, ["k", "a::k", "a::k<f32>", "src/a.rs"]);
    assert_eq!((kernel.line(), kernel.column()), (7, 9));
    assert_eq!((kernel.dimensions(), kernel.has_groups()), (Some(2), true));
    assert_eq!(kernel.reqd_sub_group_size(), Some(32));
    assert_eq!(kernel.reqd_work_group_size(), Some(&[4, 8][..]));
    assert_eq!(Vec::from_iter(kernel.device_has()), ["fp64", "fp128"]);
    let [known, unknown] = kernel.params() else { panic!("{kernel:?}") };
    assert_eq!((known.name(), known.kind()), ("x", Some(ParamKind::ElementMut)));
    assert_eq!((known.size(), known.offset(), known.element_size()), (8, 16, 4));
    assert_eq!((unknown.kind(), unknown.kind_name()), (None, "texture"));

    assert_eq!(bundle.targets(), ["intel_gpu_pvc".parse::<Target>()?, "sm_130".parse()?]);
    let last = bundle.images().last().unwrap();
    assert_eq!((last.target(), &*last.target_name()), (None, "nvidia_gpu_sm_90a"));
    assert_eq!((last.kernel(), last.fingerprint(), last.bytes()), (kernel, 5, &b"code"[..]));
    Ok(())
}

fn a_bundle_comes_back_from_the_disk_unchanged() -> Outcome {
    let folder = TempDir::new()?;
    let (path, link) = (folder.path().join("kernels é.sycl"), folder.path().join("link"));
    build(&[mark::ID], "spir64")?.write(&path)?;
    std::os::unix::fs::symlink(&path, &link)?;
    build(&[saxpy::ID], "spir64")?.write(&link)?;
    // Building again gives the same bytes.
    assert_eq!(BundleFile::read(&path)?.to_bytes(), build(&[saxpy::ID], "spir64")?.to_bytes());
    assert!(link.is_symlink() && fs::read_dir(&folder)?.count() == 2);
    Ok(())
}

fn every_truncation_and_every_flipped_bit_is_refused() -> Outcome {
    let bytes = build(&[mark::ID], "spir64")?.to_bytes();
    for len in 0..bytes.len() {
        expect_error(BundleFile::from_bytes(&bytes[..len]), Errc::Invalid, &["truncated", "again"]);
    }
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let word = match bit / 8 {
            0..8 => "not a bundle",
            8..12 if bit > 64 => "newer",
            8..20 => "Build or copy it again",
            _ => "checksum",
        };
        expect_error(BundleFile::from_bytes(&flipped), Errc::Invalid, &[word]);
    }
    let longer = tempfile::NamedTempFile::new()?;
    fs::write(&longer, [&bytes[..], b"\n"].concat())?;
    expect_error(BundleFile::read(&longer), Errc::Invalid, &["goes on after"]);
    Ok(())
}

fn a_newer_format_asks_for_an_update() -> Outcome {
    let opened = BundleFile::from_bytes(&file(2, &[kernel("k")]));
    expect_error(opened, Errc::Invalid, &["format version 2", "newer", "Update sycl"]);
    Ok(())
}

fn a_malformed_file_with_a_right_checksum_is_refused() -> Outcome {
    for (records, why) in [
        ([kernel("k"), kernel("k")], "one symbol"),
        ([kernel("k"), image("other", "spir64")], "no kernel"),
        ([kernel("k"), kernel("k; int x")], "not a C identifier"),
        ([kernel("k"), record(1, &[block([0xff])])], "not UTF-8"),
        ([kernel("k"), u32s(&[2, u32::MAX])], "past the end"),
    ] {
        expect_error(
            BundleFile::from_bytes(&file(1, &records)),
            Errc::Invalid,
            &["malformed", why],
        );
    }
    // Whatever a length or count says, the reader returns.
    let records = [kernel("k"), image("k", "spir64")].concat();
    let refusals = (0..records.len()).filter(|&at| {
        let mut changed = records.clone();
        changed[at] = 0xff;
        BundleFile::from_bytes(&file(1, &[changed])).is_err()
    });
    assert!(refusals.count() > 100);
    Ok(())
}

fn a_file_past_a_limit_is_refused() -> Outcome {
    let with_targets = |count: usize| {
        let images = (0..20_000).flat_map(|it| image("k", &format!("npu{}", it % count)));
        BundleFile::from_bytes(&file(1, &[kernel("k"), images.collect()]))
    };
    assert_eq!(with_targets(1024)?.images().len(), 20_000);
    expect_error(with_targets(1025), Errc::Invalid, &["limit of 1024 targets"]);
    let open = |records: &[Vec<u8>]| BundleFile::from_bytes(&file(1, records));
    open(&[kernel(&"k".repeat(65536))])?;
    expect_error(open(&[kernel(&"k".repeat(65537))]), Errc::Invalid, &["limit of 65536 bytes"]);
    let kernels = Vec::from_iter((0..=65536).map(|number| kernel(&format!("k{number}"))));
    expect_error(open(&kernels), Errc::Invalid, &["limit of 65536 kernels"]);
    let long_list = record(1, &[["k"; 4].map(block).concat(), vec![0; 28], u32s(&[u32::MAX])]);
    expect_error(open(&[long_list]), Errc::Invalid, &["limit of 1024 items"]);

    // A sparse file, of which only the header is read.
    let huge = tempfile::NamedTempFile::new()?;
    fs::write(&huge, header(1, 1 << 32))?;
    huge.as_file().set_len(1 << 32)?;
    expect_error(BundleFile::read(&huge), Errc::Invalid, &["limit of 1073741824"]);
    Ok(())
}

fn a_failed_write_leaves_nothing_behind() -> Outcome {
    let (folder, bundle) = (TempDir::new()?, build(&[mark::ID], "spir64")?);
    let (absent, inner) = (folder.path().join("absent/k.sycl"), folder.path().join("inner"));
    fs::create_dir(&inner)?;
    expect_error(bundle.write(&absent), Errc::Invalid, &["absent/k.sycl", "No such file"]);
    expect_error(bundle.write(&inner), Errc::Invalid, &["not a regular file"]);
    expect_error(BundleFile::read(&absent), Errc::Invalid, &["absent/k.sycl", "No such file"]);
    assert_eq!(fs::read_dir(&folder)?.count(), 1);
    Ok(())
}

fn a_write_goes_through_links() -> Outcome {
    let (folder, bundle) = (TempDir::new()?, build(&[mark::ID], "spir64")?);
    let path = |name| folder.path().join(name);
    for (link, target) in [("first", "second"), ("second", "file"), ("loop", "loop")] {
        symlink(target, path(link))?;
    }
    // The file is there only the second time.
    for _ in 0..2 {
        bundle.write(path("first"))?;
        assert_eq!(fs::read(path("file"))?, bundle.to_bytes());
    }
    expect_error(bundle.write(path("loop")), Errc::Invalid, &["loop`"]);
    assert!(["first", "second", "loop"].map(path).iter().all(|link| link.is_symlink()));
    Ok(())
}

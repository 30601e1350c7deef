//! `ONEAPI_DEVICE_SELECTOR`, on a machine with the CUDA stand-in's two devices and the native CPU.

#![cfg(all(feature = "cuda", target_os = "linux"))]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use serde_json::Value;
use sycl_tests::process::{Finished, SELECTOR, finish};
use sycl_tests::stand_in::{Installed, NO_DRIVERS};

const ALL: &str = "cuda:0 cuda:1 native_cpu:0";

fn sycl(arguments: &[&str], selector: impl AsRef<OsStr>) -> Finished {
    let driver = Installed::cuda();
    let mut command = Command::new(env!("CARGO_BIN_EXE_sycl"));
    command.args(arguments).envs(NO_DRIVERS).env(SELECTOR, selector);
    finish(command.env("SYCL_CUDA_LIBRARY", driver.path()).env("SYCL_NVRTC_LIBRARY", driver.path()))
}

#[track_caller]
fn expect_selection(selectors: &[&str], labels: &str) {
    for selector in selectors {
        let listing = sycl(&["ls"], selector).expect_success().stdout;
        let listed = listing.lines().map(|line| line.split(['[', ']']).nth(3).unwrap());
        assert_eq!(Vec::from_iter(listed).join(" "), labels, "{selector:?}");
    }
}

#[track_caller]
fn expect_refusal(selector: impl AsRef<OsStr>, words: &[&str]) {
    let Finished { status, stdout, stderr } = sycl(&["ls"], &selector);
    assert_eq!((status.code(), &*stdout), (Some(1), ""), "{:?}", selector.as_ref());
    for word in words.iter().chain([&SELECTOR]) {
        assert!(stderr.contains(word), "`{word}` is not in: {stderr}");
    }
}

#[test]
fn terms_select_by_backend_type_and_index() {
    expect_selection(&["*:*", "*:cpu,gpu", "native_cpu:*;cuda:1,0", "cuda:*;*:*"], ALL);
    expect_selection(&["cuda:*", "*:gpu", "cuda:0,1", "cuda:0;cuda:1,1"], "cuda:0 cuda:1");
    expect_selection(&["cuda:1", "*:1", "cuda:1;hip:*;opencl:fpga"], "cuda:1");
    expect_selection(&["*:0"], "cuda:0 native_cpu:0");
}

#[test]
fn a_discard_beats_any_accept_and_alone_implies_all() {
    expect_selection(&["!cuda:0", "*:*;!cuda:0", "cuda:0,1;*:cpu;!cuda:0"], "cuda:1 native_cpu:0");
    expect_selection(&["!*:gpu", "!cuda:0;!cuda:1", "cuda:0;*:cpu;!cuda:*"], "native_cpu:0");
    expect_selection(&["!hip:0", "!opencl:*"], ALL);
}

#[test]
fn what_people_type_is_understood() {
    expect_selection(&["", " ", ";", " ; ;", "\"\"", "*"], ALL);
    expect_selection(&["cuda", "CUDA:GPU", "gpu", "ext_oneapi_cuda", "! cpu"], "cuda:0 cuda:1");
    let second =
        [" Cuda : 1 ", "cuda:1\r", ";cuda:,1,;", "\"cuda:1\"", "'cuda:01'", "cuda:\u{a0}1"];
    expect_selection(&second, "cuda:1");
    let cpu = ["native_cpu", "Native-CPU:cpu", "native cpu:0", "EXT-ONEAPI-NATIVE-CPU:*", "cpu"];
    expect_selection(&cpu, "native_cpu:0");
    expect_selection(&["level-zero;LevelZero:gpu;ext_oneapi_hip;OpenCL;cpu"], "native_cpu:0");
}

#[test]
fn a_malformed_selector_is_refused_with_its_bad_part() {
    for (selector, part) in [
        ("cdua:0", "`cdua` is not a backend"),
        ("cuda:*;opencl:gpus", "`gpus` in `opencl:gpus` is not a device"),
        ("0", "`0` is not a backend"),
        ("cuda,hip", "`;` between terms"),
        ("!!cuda:0", "`!cuda` is not a backend"),
        ("cuda:gpu:0", "`cuda:gpu:0` has an extra colon"),
        ("cuda::0", "`cuda::0` has an extra colon"),
        ("cuda:0,hip:0", "`;` between terms"),
        ("cuda:", "`cuda:` names no device"),
        ("cuda:,", "`cuda:,` names no device"),
        (":0", "`:0` names no backend"),
        ("!", "`!` names no backend"),
        ("!hip:*;cuda:0", "`cuda:0` follows a term with `!`"),
        ("cuda:\x1b[0m", "`\\u{1b}[0m`"),
    ] {
        expect_refusal(selector, &[part]);
    }
    for device in ["-1", "+1", "0 1", "0x1", "gpu.0", "gpu.*", "*.1", "0.", ".0", "0.0.0.0", "１"]
    {
        expect_refusal(format!("cuda:{device}"), &[&format!("`{device}` in"), "not a device"]);
    }
    expect_refusal(OsStr::from_bytes(b"cu\xffda:0"), &["not a backend"]);
}

#[test]
fn sub_devices_are_not_supported() {
    for device in ["0.1", "0.*", "*.*", "0.1.*", "*.*.*"] {
        let words = [&format!("`{device}`"), "sub-devices, which are not supported"];
        expect_refusal(format!("level_zero:*,{device}"), &words);
    }
}

#[test]
fn an_index_out_of_range_never_gives_another_device() {
    for selector in ["cuda:2", "cuda:0,2", "native_cpu;cuda:2", "!cuda:2"] {
        expect_refusal(selector, &["`cuda:2` is out of range", "[cuda:1] Stand-in 1"]);
    }
    expect_refusal("*:2", &["`*:2` is out of range", "[native_cpu:0]"]);
    expect_refusal("hip:0;cuda", &["`hip:0` is out of range", "ext_oneapi_hip: "]);
    expect_refusal("cuda:18446744073709551616", &["`18446744073709551616`", "out of range"]);
}

#[test]
fn a_selector_that_leaves_no_device_says_why() {
    expect_refusal("hip", &["`hip` selects no device", "ext_oneapi_hip: "]);
    expect_refusal("cuda:0;!cuda:0", &["selects no device", "[cuda:1]"]);
    expect_refusal("!*", &["selects no device"]);
}

#[test]
fn the_length_has_a_limit() {
    expect_selection(&[&format!("{:;<4096}", "cuda:1")], "cuda:1");
    expect_refusal(format!("{:;<4097}", "cuda:1"), &["4097 bytes, and the limit is 4096"]);
}

#[test]
fn ls_and_check_mention_a_selector_and_fail_on_a_bad_one() {
    for arguments in [&["ls"][..], &["ls", "--verbose"], &["check"]] {
        let Finished { stdout, stderr, .. } = sycl(arguments, "cpu").expect_success();
        assert!(stderr.contains("ONEAPI_DEVICE_SELECTOR=`cpu` is in force"), "{stderr}");
        assert!(stdout.contains("native_cpu:0") && !stdout.contains("cuda:0"), "{stdout}");
    }
    assert_eq!(sycl(&["ls"], " ").stderr, "");
    for arguments in [&["ls", "--json"][..], &["check"]] {
        let Finished { status, stdout, stderr } = sycl(arguments, "cuda:9");
        assert_eq!((status.code(), &*stdout), (Some(1), ""));
        assert!(stderr.contains("`cuda:9` is out of range"), "{stderr}");
    }
}

#[test]
fn a_listing_has_the_index_the_identity_and_the_free_memory() {
    let (selector, uuid) = ("cuda:1;cpu", "a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf");
    let listing = sycl(&["ls", "--json"], selector).expect_success().stdout;
    let listing: Value = serde_json::from_str(&listing).unwrap();
    assert_eq!(listing["selector"], selector);
    let [gpu, cpu] = &listing["devices"].as_array().unwrap()[..] else { panic!("{listing}") };
    assert_eq!((&gpu["index"], &gpu["default"]), (&1.into(), &true.into()));
    assert_eq!((&gpu["uuid"], &gpu["pci_address"]), (&uuid.into(), &"0000:3b:00.0".into()));
    assert_eq!(gpu["free_memory"], 1 << 30);
    assert!(cpu["uuid"].is_null() && cpu["free_memory"].is_u64(), "{cpu}");

    let verbose = sycl(&["ls", "--verbose"], selector).expect_success().stdout;
    for line in [uuid, "pci address    0000:3b:00.0", "free memory    1024 MiB", "leaves it out"] {
        assert!(verbose.contains(line), "{verbose}");
    }
}

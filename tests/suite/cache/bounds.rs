//! The limits on size and age.

use std::fs;

use super::{Cache, HOUR, backdate};
use crate::harness::Outcome;

tests! {
    once:
        the_least_recently_used_entry_makes_room,
        one_process_stays_within_the_limit,
        an_entry_goes_once_it_has_not_been_used_for_the_threshold,
        zero_or_the_switch_lifts_the_limits,
        only_our_own_files_are_deleted,
        binaries_outside_the_size_limits_are_not_kept,
        a_value_that_makes_no_sense_gets_one_notice_and_the_default;
}

const MAX_SIZE: &str = "SYCL_CACHE_MAX_SIZE";
const THRESHOLD: &str = "SYCL_CACHE_THRESHOLD";

fn the_least_recently_used_entry_makes_room() -> Outcome {
    let cache = Cache::new()?;
    let entries = [cache.add("0")?, cache.add("1")?, cache.add("2")?];
    for (entry, hours) in entries.iter().zip([3, 2, 1]) {
        backdate(entry, hours * HOUR)?;
    }
    let megabytes = 3.5 * fs::metadata(&entries[0])?.len() as f64 / f64::from(1 << 20);
    assert_eq!(cache.run("03", &[(MAX_SIZE, &megabytes.to_string())])?, "hit miss");
    assert_eq!(cache.run("0123", &[])?, "hit miss hit hit");
    Ok(())
}

fn one_process_stays_within_the_limit() -> Outcome {
    let cache = Cache::new()?;
    let limit = format!("{} bytes", fs::metadata(cache.add("0")?)?.len() * 5 / 2);
    cache.run("123", &[(MAX_SIZE, &limit)])?;
    assert_eq!((cache.files().len(), &*cache.run("3", &[])?), (2, "hit"));
    // What can never fit evicts nothing.
    assert_eq!(cache.run("0", &[(MAX_SIZE, "10 B")])?, "miss");
    assert_eq!(cache.files().len(), 2);
    Ok(())
}

fn an_entry_goes_once_it_has_not_been_used_for_the_threshold() -> Outcome {
    let cache = Cache::new()?;
    let [old, recent] = [cache.add("0")?, cache.add("1")?];
    backdate(&old, 8 * 24 * HOUR).and(backdate(&recent, 6 * 24 * HOUR))?;
    cache.run("2", &[])?;
    assert_eq!([old.exists(), recent.exists()], [false, true]);
    cache.run("3", &[(THRESHOLD, "5")])?;
    assert_eq!(cache.run("123", &[])?, "miss hit hit");
    Ok(())
}

fn zero_or_the_switch_lifts_the_limits() -> Outcome {
    let cache = Cache::new()?;
    backdate(&cache.add("0")?, 1000 * HOUR)?;
    cache.run("1", &[(MAX_SIZE, "0"), (THRESHOLD, "0")])?;
    cache.run("2", &[(MAX_SIZE, "1b"), ("SYCL_CACHE_EVICTION_DISABLE", "1")])?;
    assert_eq!(cache.run("012", &[])?, "hit hit hit");
    Ok(())
}

fn only_our_own_files_are_deleted() -> Outcome {
    let cache = Cache::new()?;
    let entry = cache.add("0")?;
    let (abandoned, unfinished) = (entry.with_extension("partial"), format!("{:032}.partial", 0));
    let mut kept =
        ["notes.txt", "0.kernel", &unfinished].map(|it| entry.with_file_name(it)).to_vec();
    // As DPC++ names its entries.
    kept.push(cache.root.path().join("0.bin"));
    for file in kept.iter().chain([&abandoned]) {
        fs::write(file, "text")?;
        backdate(file, if file.ends_with(&unfinished) { HOUR / 60 } else { 1000 * HOUR })?;
    }
    backdate(&entry, 1000 * HOUR)?;
    cache.run("1", &[])?;
    assert!(!entry.exists() && !abandoned.exists() && kept.iter().all(|file| file.exists()));
    Ok(())
}

fn binaries_outside_the_size_limits_are_not_kept() -> Outcome {
    const MIN: &str = "SYCL_CACHE_MIN_DEVICE_IMAGE_SIZE";
    const MAX: &str = "SYCL_CACHE_MAX_DEVICE_IMAGE_SIZE";
    let cache = Cache::new()?;
    assert_eq!([cache.run("0", &[(MIN, "1 MB")])?, cache.run("0", &[(MAX, "10")])?], ["miss"; 2]);
    assert_eq!(cache.files().len(), 0);
    cache.run("0", &[(MIN, "10"), (MAX, "1000000")])?;
    cache.run("1", &[(MAX, "0")])?;
    assert_eq!(cache.run("01", &[])?, "hit hit");
    Ok(())
}

fn a_value_that_makes_no_sense_gets_one_notice_and_the_default() -> Outcome {
    for (name, value, default) in [
        ("SYCL_CACHE_PERSISTENT", "maybe", "default of 1 "),
        (MAX_SIZE, "-5", "default of 8192 "),
        (THRESHOLD, "7 MB", "default of 7 "),
        ("SYCL_CACHE_MIN_DEVICE_IMAGE_SIZE", "small", "default of 0 "),
        ("SYCL_CACHE_MAX_DEVICE_IMAGE_SIZE", "1,5", "default of 1 GB "),
        ("SYCL_CACHE_EVICTION_DISABLE", "2", "default of 0 "),
    ] {
        let cache = Cache::new()?;
        let notice = cache.start("01", |child| child.env(name, value))?.stderr;
        assert_eq!(notice.lines().count(), 1, "{notice}");
        assert!([name, value, default].iter().all(|word| notice.contains(word)), "{notice}");
        assert_eq!(cache.run("01", &[])?, "hit hit");
    }
    Ok(())
}

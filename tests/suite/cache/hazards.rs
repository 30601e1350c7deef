//! Damage, other users, and disks that take nothing.

use std::ffi::CString;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::{env, io};

use super::{Cache, REJECT, build, files_in};
use crate::harness::{Outcome, in_child, need};

tests! {
    once:
        a_damaged_entry_is_rebuilt,
        an_entry_that_the_driver_rejects_is_rebuilt,
        the_folder_and_its_entries_are_private,
        what_others_can_write_is_not_read,
        what_another_user_owns_is_not_read,
        a_folder_that_cannot_be_made_only_costs_time,
        a_full_or_read_only_disk_only_costs_time,
        a_limit_on_file_sizes_only_costs_time;
}

fn expect_rebuilt(cache: &Cache) -> Outcome {
    assert_eq!([cache.run("0", &[])?, cache.run("0", &[])?], ["miss", "hit"]);
    Ok(())
}

fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_encoded_bytes()).unwrap()
}

fn a_damaged_entry_is_rebuilt() -> Outcome {
    let cache = Cache::new()?;
    let (entry, other) = (cache.add("0")?, cache.add("1")?);
    let whole = fs::read(&entry)?;
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [vec![], flipped, [&whole[..], b"more"].concat(), fs::read(other)?] {
        fs::write(&entry, damaged)?;
        expect_rebuilt(&cache)?;
    }
    fs::remove_file(&entry)?;
    // SAFETY: the path ends in a zero.
    assert_eq!(unsafe { libc::mkfifo(c_path(&entry).as_ptr(), 0o600) }, 0);
    expect_rebuilt(&cache)
}

fn an_entry_that_the_driver_rejects_is_rebuilt() -> Outcome {
    let cache = Cache::new()?;
    let entry = cache.add("0")?;
    let rejected = fs::metadata(&entry)?.ino();
    assert_eq!(cache.run("0", &[(REJECT, "1")])?, "miss");
    assert_ne!(fs::metadata(&entry)?.ino(), rejected);
    assert_eq!(cache.run("0", &[])?, "hit");
    Ok(())
}

fn the_folder_and_its_entries_are_private() -> Outcome {
    let cache = Cache::new()?;
    let entry = cache.add("0")?;
    let mode = |path| fs::metadata(path).map(|it| it.mode() & 0o777);
    assert_eq!([mode(&*entry)?, mode(entry.parent().unwrap())?], [0o600, 0o700]);
    Ok(())
}

/// The run must neither read nor write the folder, and say so once.
fn expect_shunned(cache: &Cache, folder: &Path) -> Outcome {
    let finished = cache.start("01", |child| child)?;
    assert_eq!((&*finished.stdout, files_in(folder).len()), ("miss miss", 1));
    assert_eq!(finished.stderr.matches(&*folder.to_string_lossy()).count(), 1, "{finished:?}");
    Ok(())
}

fn what_others_can_write_is_not_read() -> Outcome {
    let cache = Cache::new()?;
    let entry = cache.add("0")?;
    let (folder, moved) = (entry.parent().unwrap(), cache.root.path().join("moved"));
    for bit in [0o020, 0o002] {
        fs::set_permissions(&entry, Permissions::from_mode(0o600 | bit))?;
        expect_rebuilt(&cache)?;
        fs::set_permissions(folder, Permissions::from_mode(0o700 | bit))?;
        expect_shunned(&cache, folder)?;
        fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    }
    // Whoever can write the root can put a link there.
    fs::rename(folder, &moved).and_then(|()| symlink(&moved, folder))?;
    expect_shunned(&cache, folder)
}

fn what_another_user_owns_is_not_read() -> Outcome {
    const NOBODY: Option<u32> = Some(65534);
    let cache = Cache::new()?;
    let entry = cache.add("0")?;
    need(chown(&entry, NOBODY, None).is_ok(), "the right to give a file away")?;
    expect_rebuilt(&cache)?;
    let folder = entry.parent().unwrap();
    chown(folder, NOBODY, None)?;
    expect_shunned(&cache, folder)
}

fn a_folder_that_cannot_be_made_only_costs_time() -> Outcome {
    let cache = Cache::new()?;
    let below_a_file = cache.driver.path().join("cache");
    assert_eq!(cache.run("0", &[("SYCL_CACHE_DIR", &below_a_file.to_string_lossy())])?, "miss");
    Ok(())
}

fn checked(status: i32) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Mounts a disk of one page, which only this process sees. Root ignores permissions, but not this.
fn mount_small_disk(folder: &Path) -> io::Result<()> {
    // SAFETY: the calls take no pointer.
    let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
    // SAFETY: as above.
    checked(unsafe { libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS) })?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    mount(folder, 0)
}

fn mount(folder: &Path, flags: libc::c_ulong) -> io::Result<()> {
    let (folder, kind, size) = (c_path(folder), c"tmpfs".as_ptr(), c"nr_blocks=1".as_ptr());
    // SAFETY: every string ends in a zero.
    checked(unsafe { libc::mount(kind, folder.as_ptr(), kind, flags, size.cast()) })
}

fn a_full_or_read_only_disk_only_costs_time() -> Outcome {
    let cache = Cache::new()?;
    let body = || {
        let root = PathBuf::from(env::var("SYCL_CACHE_DIR")?);
        need(mount_small_disk(&root).is_ok(), "the right to mount a private tmpfs")?;
        assert_eq!([build("01")?, build("01")?], ["miss miss", "hit miss"]);
        assert_eq!(files_in(&root).len(), 1);
        mount(&root, libc::MS_REMOUNT | libc::MS_RDONLY)?;
        assert_eq!(build("01")?, "hit miss");
        Ok(())
    };
    assert_eq!(in_child(|child| cache.prepare(child), body)?.stderr, "");
    Ok(())
}

/// As after `ulimit -f`, where a write past the limit ends the process.
fn a_limit_on_file_sizes_only_costs_time() -> Outcome {
    let cache = Cache::new()?;
    let body = || {
        let limit = libc::rlimit { rlim_cur: 100, rlim_max: 100 };
        // SAFETY: the call only reads the limit.
        checked(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &raw const limit) })?;
        assert_eq!(build("0")?, "miss");
        Ok(())
    };
    in_child(|child| cache.prepare(child), body)?;
    assert_eq!(cache.files().len(), 0);
    Ok(())
}

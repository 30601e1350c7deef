//! What is reused, what is not, and where it is kept.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::{env, thread};

use sycl::prelude::*;
use sycl::{CodeOrigin, KernelId};
use tempfile::TempDir;

use super::{Cache, files_in, is_cached};
use crate::harness::{Outcome, in_child, is_child};
use crate::kernels::{divide, editions};

tests! {
    once:
        a_warm_run_compiles_nothing,
        another_build_of_the_compiler_shares_no_entry,
        other_options_share_no_entry,
        the_switch_is_read_as_people_type_it,
        the_folder_follows_the_variables_in_order;
    on_each_device(is_cached):
        sixteen_processes_share_a_cold_cache_that_outlives_damage_and_an_edit,
        a_cached_kernel_has_the_same_limits_and_still_reports_faults;
}

const EDITION: &str = "SYCL_TEST_EDITION";

fn sixteen_processes_share_a_cold_cache_that_outlives_damage_and_an_edit(queue: &Queue) -> Outcome {
    let cache = TempDir::new()?;
    let body = || {
        let edition = &editions()[env::var(EDITION)?.parse::<usize>()?];
        edition.expect_its_result(queue)?;
        print!("{:?}", queue.kernel_device_info(edition.id)?.origin());
        Ok(())
    };
    let run = |edition| {
        in_child(|child| child.env("SYCL_CACHE_DIR", cache.path()).env(EDITION, edition), body)
            .map(|finished| finished.stdout)
    };
    if is_child() {
        return run("").map(drop);
    }
    let named = || thread::Builder::new().name(thread::current().name().unwrap().into());
    let cold = thread::scope(|scope| {
        let runs = [(); 16].map(|()| named().spawn_scoped(scope, || run("0")).unwrap());
        runs.into_iter().map(|run| run.join().unwrap()).collect::<Outcome<Vec<_>>>()
    })?;
    assert!(cold.contains(&"OnlineCompiler".into()), "{cold:?}");
    let [entry] = &files_in(cache.path())[..] else { panic!("{:?}", files_in(cache.path())) };
    assert_eq!(run("0")?, "Cache");

    File::options().write(true).open(entry)?.set_len(fs::metadata(entry)?.len() / 2)?;
    assert_eq!([run("0")?, run("0")?], ["OnlineCompiler", "Cache"]);
    assert_eq!([run("1")?, run("1")?, run("0")?], ["OnlineCompiler", "Cache", "Cache"]);
    Ok(())
}

fn a_cached_kernel_has_the_same_limits_and_still_reports_faults(queue: &Queue) -> Outcome {
    let body = || {
        let device = queue.device();
        let second = Queue::with_context(&Context::new(device)?, device)?;
        let [cold, warm] = [queue, &second].map(|it| it.kernel_device_info(divide::ID).unwrap());
        assert_eq!([cold.origin(), warm.origin()], [CodeOrigin::OnlineCompiler, CodeOrigin::Cache]);
        assert_eq!(cold.work_group_size(), warm.work_group_size());
        let mut numbers = Buffer::from_slice(&second, &[6, 9])?;
        second.parallel_for(2, divide::bind(3, &mut numbers))?;
        assert_eq!(numbers.to_vec()?, [2, 3]);
        second.parallel_for(2, divide::bind(0, &mut numbers))?;
        assert_eq!(second.wait().unwrap_err().code(), Errc::Kernel);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

fn a_warm_run_compiles_nothing() -> Outcome {
    let cache = Cache::new()?;
    assert_eq!(cache.run("01", &[])?, "miss miss");
    assert_eq!(cache.run("012", &[])?, "hit hit miss");
    Ok(())
}

fn another_build_of_the_compiler_shares_no_entry() -> Outcome {
    let cache = Cache::new()?;
    cache.add("0")?;
    File::options().append(true).open(cache.driver.path())?.write_all(b"a patch")?;
    assert_eq!([cache.run("0", &[])?, cache.run("0", &[])?], ["miss", "hit"]);
    Ok(())
}

/// In CUDA `fast_math` changes an option, and not the code.
fn other_options_share_no_entry() -> Outcome {
    let kernels: [KernelId; 2] = [
        {
            #[kernel]
            fn square(x: &mut f32) {
                *x *= *x;
            }
            square::ID
        },
        {
            #[kernel(fast_math)]
            fn square(x: &mut f32) {
                *x *= *x;
            }
            square::ID
        },
    ];
    crate::stand_in::run(|books| {
        let queue = Queue::new(&sycl::default_device()?)?;
        kernels.into_iter().try_for_each(|kernel| queue.kernel_device_info(kernel).map(drop))?;
        assert_eq!(books.calls("nvrtcCompileProgram"), 2);
        Ok(())
    })
}

fn the_switch_is_read_as_people_type_it() -> Outcome {
    let cache = Cache::new()?;
    cache.add("0")?;
    for off in ["0", "off", "False", " NO\r\n"] {
        assert_eq!(cache.run("01", &[("SYCL_CACHE_PERSISTENT", off)])?, "miss miss", "{off}");
        assert_eq!(cache.files().len(), 1);
    }
    for on in [" 1 ", "ON", "true", ""] {
        assert_eq!(cache.run("0", &[("SYCL_CACHE_PERSISTENT", on)])?, "hit", "{on}");
    }
    Ok(())
}

fn the_folder_follows_the_variables_in_order() -> Outcome {
    for (variables, expected) in [
        (&[("SYCL_CACHE_DIR", " @/a b/c "), ("XDG_CACHE_HOME", "@/xdg")][..], "a b/c"),
        (&[("SYCL_CACHE_DIR", "relative")], "relative"),
        (&[("SYCL_CACHE_DIR", "~/kernels")], "home/kernels"),
        (&[("SYCL_CACHE_DIR", ""), ("XDG_CACHE_HOME", "@/xdg")], "xdg/libsycl_cache"),
        (&[("SYCL_CACHE_DIR", ""), ("XDG_CACHE_HOME", "relative")], "home/.cache/libsycl_cache"),
    ] {
        let cache = Cache::new()?;
        let root = cache.root.path();
        let inside =
            |&(name, value): &(_, &str)| (name, value.replace('@', &root.to_string_lossy()));
        cache.start("0", |child| {
            child
                .current_dir(root)
                .env("HOME", root.join("home"))
                .envs(variables.iter().map(inside))
        })?;
        let [entry] = &cache.files()[..] else { panic!("{variables:?}") };
        assert_eq!(entry.parent().and_then(Path::parent), Some(&*root.join(expected)));
    }
    Ok(())
}

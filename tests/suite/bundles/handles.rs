//! Bundles and kernels in and out.

use std::sync::Arc;

use sycl::prelude::*;

use super::sources::{binary, bundle};
use super::{advance, step_of};
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::{beside, has_gates, has_handles};

tests! {
    on_each_device(has_handles):
        a_foreign_module_is_imported_and_gives_its_handle_back,
        an_exported_kernel_is_launched_natively_and_comes_back,
        null_modules_and_kernels_are_refused;
    on_each_device(has_gates): guards_outlast_the_last_launch;
}

fn a_foreign_module_is_imported_and_gives_its_handle_back(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let module = foreign.load_module(&binary(queue)?);
    // Keeping it must leave it whole for the transfer.
    for ownership in [Ownership::Keep, Ownership::Transfer] {
        let bundle = foreign.make_bundle(module, ownership)?;
        assert_eq!(foreign.native_bundle(&bundle)?, module);
        let kernel = bundle.kernel("advance")?;
        drop(bundle);
        assert_eq!(step_of(queue, &kernel)?, 1);
    }
    Ok(())
}

fn an_exported_kernel_is_launched_natively_and_comes_back(queue: &Queue) -> Outcome {
    let (foreign, bundle) = (beside(queue), bundle(queue)?);
    let (kernel, mut numbers) = (bundle.kernel("advance")?, Buffer::filled(queue, 3, 10)?);
    let (handle, memory) =
        (foreign.native_kernel(&kernel)?, foreign.native_memory(&numbers, queue)?);
    foreign.launch(foreign.native_queue(queue)?, handle, 2, memory);

    let imported = foreign.make_kernel(handle, &bundle, Ownership::Keep)?;
    assert_eq!(foreign.native_kernel(&imported)?, handle);
    assert!(["advance", &format!("{handle:#x}")].contains(&imported.name()), "{imported:?}");
    advance(queue, &imported, &mut numbers)?;
    assert_eq!(numbers.to_vec()?, [12, 12, 11]);
    drop(imported);
    assert_eq!(step_of(queue, &kernel)?, 1);
    Ok(())
}

fn null_modules_and_kernels_are_refused(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    expect_error(foreign.make_bundle(0, Ownership::Transfer), Errc::Invalid, &["null"]);
    expect_error(
        foreign.make_kernel(0, &bundle(queue)?, Ownership::Keep),
        Errc::Invalid,
        &["null"],
    );
    Ok(())
}

fn guards_outlast_the_last_launch(queue: &Queue) -> Outcome {
    let (foreign, original) = (beside(queue), bundle(queue)?);
    let owners = Arc::new((original.kernel("advance")?, original));
    let guard = || Ownership::guard(owners.clone());
    let bundle = foreign.make_bundle(foreign.native_bundle(&owners.1)?, guard())?;
    let imported = foreign.make_kernel(foreign.native_kernel(&owners.0)?, &bundle, guard())?;
    let (found, mut numbers) = (bundle.kernel("advance")?, Buffer::zeroed(queue, 2)?);

    let gate = foreign.close_gate(foreign.native_queue(queue)?);
    advance(queue, &imported, &mut numbers)?;
    advance(queue, &found, &mut numbers)?;
    drop((bundle, imported, found));
    assert_eq!(Arc::strong_count(&owners), 3);
    drop(gate);
    assert_eq!(numbers.to_vec()?, [2, 2]);
    queue.wait()?;
    assert_eq!(Arc::strong_count(&owners), 1);
    Ok(())
}

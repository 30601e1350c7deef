//! `device_has`, `reqd_work_group_size` and `reqd_sub_group_size`.

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        device_has_refuses_a_device_that_lacks_a_listed_aspect,
        device_has_must_list_what_the_code_cannot_do_without,
        a_required_work_group_size_is_the_only_one_allowed,
        a_required_work_group_size_holds_for_a_reduction_over_nothing,
        a_required_work_group_size_must_fit_the_device,
        a_required_sub_group_size_is_met_or_refused;
}

fn device_has_refuses_a_device_that_lacks_a_listed_aspect(queue: &Queue) -> Outcome {
    #[kernel(device_has(Aspect::Native))]
    fn natively(x: &mut u32) {
        *x += 1;
    }
    #[kernel(device_has(offload))]
    fn offloaded(x: &mut u32) {
        *x += 10;
    }
    let mut x = Buffer::zeroed(queue, 1)?;
    let launches =
        [queue.single_task(natively::bind(&mut x)), queue.single_task(offloaded::bind(&mut x))];
    let (refused, aspect, sum) = match launches {
        [Ok(_), refused] => (refused, "`offload`", 1),
        [refused, _] => (refused, "`native`", 10),
    };
    expect_error(refused, Errc::KernelNotSupported, &["`device_has`", aspect, file!()]);
    assert_eq!((x.to_vec()?, queue.device().has(Aspect::Native)), (vec![sum], sum == 1));
    Ok(())
}

fn device_has_must_list_what_the_code_cannot_do_without(queue: &Queue) -> Outcome {
    #[kernel(device_has())]
    fn unlisted(x: &mut f32) {
        *x = (f64::from(*x) / 3.0) as f32;
    }
    #[kernel(device_has())]
    fn guarded(x: &mut f32) {
        *x = if sycl::this_device_has(Aspect::Fp64) {
            (f64::from(*x) / 2.0) as f32
        } else {
            *x / 2.0
        };
    }
    #[kernel(device_has(Fp64))]
    fn listed(x: &mut f32) {
        *x = (f64::from(*x) / 4.0) as f32;
    }
    #[kernel(device_has(Offload))]
    fn never_native(x: &mut f32) {
        if sycl::this_device_has(Aspect::Native) {
            *x = f64::from(*x).sqrt() as f32;
        }
    }
    let mut x = Buffer::filled(queue, 1, 24.0)?;
    let offloaded = queue.single_task(never_native::bind(&mut x));
    assert_eq!(offloaded.is_ok(), queue.device().has(Aspect::Offload), "{offloaded:?}");
    let place = place_of!("/ 3.0");
    expect_error(queue.single_task(unlisted::bind(&mut x)), Errc::Build, &["`fp64`", &place]);
    queue.single_task(guarded::bind(&mut x))?;
    let has_f64 = queue.single_task(listed::bind(&mut x)).is_ok();
    assert_eq!(has_f64, queue.device().has(Aspect::Fp64));
    assert_eq!(x.to_vec()?, [if has_f64 { 3.0 } else { 12.0 }]);
    Ok(())
}

fn a_required_work_group_size_is_the_only_one_allowed(queue: &Queue) -> Outcome {
    #[kernel(reqd_work_group_size(2, COLUMNS))]
    fn tiled<const COLUMNS: usize>(item: NdItem<2>, out: &mut usize) {
        *out = item.group().reduce(item.local_linear_id(), Plus);
    }
    let mut out = Buffer::zeroed(queue, 64)?;
    for wrong in [[8, 2], [2, 4]] {
        let launched = queue.parallel_for(NdRange::new([8, 8], wrong), tiled::<8>::bind(&mut out));
        expect_error(launched, Errc::NdRange, &["[2, 8]", &format!("{wrong:?}")]);
    }
    queue.parallel_for(NdRange::new([8, 8], [2, 8]), tiled::<8>::bind(&mut out))?;
    assert_eq!(out.to_vec()?, [120; 64]);
    Ok(())
}

fn a_required_work_group_size_holds_for_a_reduction_over_nothing(queue: &Queue) -> Outcome {
    #[kernel(reqd_work_group_size(16))]
    fn count(_: NdItem<1>, total: &mut Reducer<u32, Plus>) {
        total.combine(1);
    }
    let mut total = Buffer::filled(queue, 1, 9)?;
    for len in [48, 0] {
        queue.parallel_for(NdRange::new(len, 16), count::bind(sycl::overwrite(&mut total)))?;
        assert_eq!(total.to_vec()?, [len as u32]);
    }
    Ok(())
}

fn a_required_work_group_size_must_fit_the_device(queue: &Queue) -> Outcome {
    const HUGE: usize = 1 << 20;
    #[kernel(reqd_work_group_size(HUGE))]
    fn huge(_: NdItem<1>) {}
    let most = format!("at most {}", queue.device().max_work_group_size());
    let launched = queue.parallel_for(NdRange::new(HUGE, HUGE), huge::bind());
    expect_error(launched, Errc::KernelNotSupported, &["`reqd_work_group_size`", &most]);
    Ok(())
}

fn a_required_sub_group_size_is_met_or_refused(queue: &Queue) -> Outcome {
    #[kernel(reqd_sub_group_size(SIZE))]
    fn measure<const SIZE: usize>(item: NdItem<1>, out: &mut usize) {
        *out = item.sub_group().reduce(1, Plus);
    }
    fn try_size<const SIZE: usize>(queue: &Queue) -> Outcome<bool> {
        let mut out = Buffer::zeroed(queue, 128)?;
        let launched = queue.parallel_for(NdRange::new(128, 64), measure::<SIZE>::bind(&mut out));
        if !queue.device().sub_group_sizes().contains(&SIZE) {
            let words =
                ["`reqd_sub_group_size`", &format!("{:?}", queue.device().sub_group_sizes())];
            expect_error(launched, Errc::KernelNotSupported, &words);
            return Ok(false);
        }
        assert_eq!(launched.and(out.to_vec())?, [SIZE; 128]);
        Ok(true)
    }
    let tries = [try_size::<1>, try_size::<8>, try_size::<16>, try_size::<32>, try_size::<64>];
    let met = tries.iter().map(|size| size(queue)).collect::<Outcome<Vec<_>>>()?;
    assert!(met.contains(&true) && met.contains(&false), "{met:?}");
    Ok(())
}

use sycl_abi::plan::Variant;
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_compiler::interpreter::{Launch, Memory};
use sycl_compiler::passes::{fix_shape, fold_group_size, loop_over_groups, simplify, zero_locals};
use sycl_compiler::{CompileError, compile, ir};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{ALIGNED, linked, native_ir_of, statements};
use crate::output::looping_target;

/// The elements of the slice `x`.
const LEN: u64 = 100;

/// Two groups with these extents, of a kernel with the parameters of [`rows`]. The tile has an element for each work-item.
fn launch(n: u64, group: &[u64]) -> Launch {
    let size = group.iter().product::<u64>();
    let local_bytes = (16 + 4 * size).next_multiple_of(8);
    let params = [n, ALIGNED, LEN, ALIGNED, 16, size, 2 * group[0]];
    Launch {
        words: [&params, &group[1..], group, &[local_bytes]].concat(),
        buffers: vec![Memory::new(0, 4 * LEN, 3), Memory::new(0, 8 * size, 5)],
        groups: 2,
        group_size: size,
        local_bytes,
        fuel: 100_000,
        ..Launch::default()
    }
}

/// The form that knows the group's extents and nothing else of a launch, or else the general one.
fn form<K: Kernel>(group: Option<&[u64]>, target: &TargetInfo) -> ir::Kernel {
    let mut kernel = native_ir_of::<K>();
    if let Some(group) = group {
        fix_shape(&mut kernel, &launch(0, group).words);
    }
    for pass in [fold_group_size, simplify, zero_locals, fold_group_size, simplify] {
        kernel.apply("preparation", pass);
    }
    kernel.apply("the pass under test", |it| *it = loop_over_groups(it.clone(), target).unwrap());
    kernel
}

/// The statements of the form for this `group`. First it asserts that the form and the general one, in one thread, do
/// what the group's work-items do.
#[track_caller]
fn looped<K: Kernel>(group: &[u64]) -> Text {
    let (elaborated, target) = (native_ir_of::<K>(), &looping_target(Dialect::OpenClC));
    let forms = [Some(group), None].map(|it| form::<K>(it, target));
    for n in [0, 1, 7, 20, 37, 69, 99, 120, 250, u64::from(u32::MAX) - 9, u64::MAX - 9] {
        let mut expected = Launch { zeroes_local_memory: true, ..launch(n, group) };
        expected.run(&elaborated).expect("the elaborated kernel is defined");
        for form in &forms {
            let mut got = Launch { group_size: 1, ..launch(n, group) };
            got.run(form).unwrap_or_else(|stop| panic!("{stop:?} for {n}, in\n{form}"));
            assert_eq!(got.faults, expected.faults, "for {n}, in\n{form}");
            let is_same = got.buffers[1].changes().eq(expected.buffers[1].changes());
            assert!(is_same || !got.faults.is_empty(), "the results differ for {n}, in\n{form}");
        }
    }
    Text(forms[0].to_string())
}

struct Text(String);

impl Text {
    /// For each statement that has `text`, what is around it from the outside in. `g` is the loop over the runs of a
    /// group, `w` a loop over work-items, `l` a loop of the kernel's own, and `?` a branch.
    #[track_caller]
    fn assert_places(&self, text: &str, expected: &[&str]) {
        let (lines, mut around, mut found) =
            (Vec::from_iter(statements(&self.0)), Vec::new(), Vec::new());
        for (at, line) in lines.iter().enumerate() {
            let (statement, indent) = (line.trim_start(), line.len() - line.trim_start().len());
            around.retain(|&(own, _)| own < indent);
            if line.contains(text) {
                found.push(String::from_iter(around.iter().map(|&(_, kind)| kind)));
            }
            let kind = match statement.split([' ', ',']).next() {
                Some("loop") if lines[at + 1].contains("= $run.") => 'g',
                Some("loop") if lines[at + 1].contains("= $lane.") => 'w',
                Some("loop") => 'l',
                Some("if" | "else") => '?',
                _ => continue,
            };
            around.push((indent, kind));
        }
        assert_eq!(found, expected, "the places of `{text}` in\n{}", self.0);
    }

    #[track_caller]
    fn assert_has(&self, text: &str, is_expected: bool) {
        assert_eq!(self.0.contains(text), is_expected, "`{text}` in\n{}", self.0);
    }
}

#[kernel]
fn rows(item: NdItem<2>, _n: usize, _x: &[u32], out: &mut u32, _tile: Local<u32>) {
    let [row, column] = item.local_id();
    *out = (1000 * row + column) as u32;
}

#[test]
fn the_runs_of_a_tile_are_its_rows_unless_those_are_short() {
    let long = looped::<rows>(&[3, 12]);
    long.assert_places("u32 = Div(", &["g"]);
    long.assert_places("Select(", &[]);
    looped::<rows>(&[9, 4]).assert_places("u32 = Div(", &["w"]);
}

#[kernel]
fn bounded(item: NdItem<1>, n: usize, _x: &[u32], out: &mut u32, _tile: Local<u32>) {
    if item.local_linear_id() < n {
        *out = 1;
    }
}

#[kernel]
fn bounded_by_data(item: NdItem<1>, _n: usize, _x: &[u32], out: &mut u32, _tile: Local<u32>) {
    if item.local_linear_id() < *out as usize % 32 {
        *out = 1;
    }
}

#[test]
fn a_run_is_cut_at_a_bound_that_all_share() {
    looped::<bounded>(&[37]).assert_places("] = 1", &["g?w"]);
    looped::<bounded_by_data>(&[37]).assert_places("] = 1", &["w?"]);
}

/// Whether the first loop over work-items ends at a count that is mixed with a hidden zero, for Intel's driver.
fn hides_count<K: Kernel>(group: &[u64]) -> bool {
    let intel = TargetInfo { has_sub_groups: true, ..looping_target(Dialect::OpenClC) };
    let text = form::<K>(Some(group), &intel.with_usual_faults()).to_string();
    let test = text.lines().skip_while(|it| !it.contains("= $lane.")).nth(1).unwrap();
    let count = test.rsplit(", ").next().unwrap().trim_end_matches(')');
    text.contains(&format!(" {count}: u64 = Xor("))
}

#[test]
fn intels_vectoriser_sees_only_a_count_of_whole_vectors() {
    assert!(!hides_count::<rows>(&[3, 16]));
    assert!(hides_count::<rows>(&[3, 12]));
    assert!(hides_count::<bounded_by_data>(&[37]));
    assert!(hides_count::<bounded>(&[32]));
}

#[kernel]
fn wraps(item: NdItem<1>, n: usize, _x: &[u32], out: &mut u32, _tile: Local<u32>) {
    let id = item.local_linear_id().wrapping_add(n);
    *out = id as u8 as u32 + 3 * (id as i8 >> 4) as u8 as u32 + 5 * (id as u32 % 12);
    if id as i8 > 100 {
        *out += 1000;
    }
    if id as u32 <= 9 {
        *out += 2000;
    }
}

#[test]
fn a_run_is_cut_where_an_integer_wraps() {
    let text = looped::<wraps>(&[37]);
    text.assert_places("Gt(", &["g"]);
    text.assert_places("Shr(", &["g"]);
}

#[kernel]
fn strided(item: NdItem<1>, n: usize, _x: &[u32], out: &mut u32, _tile: Local<u32>) {
    for at in (item.local_linear_id()..n % 128).step_by(item.group().size()) {
        *out ^= at as u32;
    }
}

#[test]
fn a_run_shares_a_strided_loop_if_the_step_keeps_enough_low_bits() {
    looped::<strided>(&[32]).assert_places("Xor(", &["glw"]);
    looped::<strided>(&[37]).assert_places("Xor(", &["wl"]);
}

#[kernel]
fn consecutive(item: NdItem<1>, n: usize, x: &[u32], out: &mut u32, _tile: Local<u32>) {
    *out = x[item.local_linear_id().wrapping_add(n)];
}

#[kernel]
fn spaced(item: NdItem<1>, n: usize, x: &[u32], out: &mut u32, _tile: Local<u32>) {
    *out = x[(2 * item.local_linear_id()).wrapping_add(n)];
}

#[test]
fn consecutive_indices_have_one_check() {
    looped::<consecutive>(&[32]).assert_places("fault", &["?"]);
    looped::<spaced>(&[32]).assert_places("fault", &["w?"]);
}

#[kernel]
fn leader(item: NdItem<1>, n: usize, _x: &[u32], out: &mut u32, _tile: Local<u32>) {
    if item.local_linear_id() == n {
        *out = 1;
    }
}

#[test]
fn a_branch_for_one_work_item_has_no_loop() {
    looped::<leader>(&[37]).assert_places("] = 1", &["??"]);
}

#[kernel]
fn outlives(item: NdItem<1>, _n: usize, _x: &[u32], out: &mut u32, tile: Local<u32>) {
    let (computed, loaded) = (item.local_linear_id() ^ 5, *out);
    tile.set(item.local_linear_id(), loaded ^ computed as u32);
    item.barrier();
    *out = tile.get(computed).wrapping_sub(loaded);
}

#[test]
fn a_value_that_outlives_a_barrier_is_computed_again_or_else_spilled() {
    let text = looped::<outlives>(&[32]);
    text.assert_places(", 5)", &["w", "w"]);
    assert_eq!(text.0.matches("; 32]").count(), 1, "{}", text.0);
    text.assert_places("barrier", &[]);
}

#[kernel]
fn leaves(item: NdItem<1>, n: usize, x: &[u32], out: &mut u32, _tile: Local<u32>) {
    let mut own = [0; 3];
    'rounds: for round in 0..n % 5 {
        item.barrier();
        'work: {
            if x[round] % 3 < 2 {
                if *out % 2 == 1 {
                    break 'work;
                }
                own[*out as usize % 3] += 1;
            }
            *out /= 2;
        }
        if x[round] % 7 == 1 {
            break 'rounds;
        }
    }
    *out ^= own[item.local_linear_id() % 3];
}

#[test]
fn each_work_item_keeps_its_own_jumps_and_arrays() {
    looped::<leaves>(&[9]).assert_has("[u32; 27]", true);
}

#[kernel]
fn counts(item: NdItem<1>, _n: usize, _x: &[u32], out: &mut u32, tile: Local<u32>) {
    tile.atomic(*out as usize % 8).fetch_add(1, Ordering::Relaxed);
    item.barrier();
    *out = tile.get(item.local_linear_id());
}

#[test]
fn a_local_atomic_becomes_a_load_and_a_store() {
    looped::<counts>(&[32]).assert_has("Atomic", false);
}

/// The kernel's C for the host, or why it has none.
fn host_c<K: Kernel>() -> Result<String, &'static str> {
    match compile(linked::<K>().kernel, &looping_target(Dialect::HostC), Variant::PLAIN) {
        Ok(compiled) => Ok(String::from_utf8(compiled.code).unwrap()),
        Err(CompileError::NeedsFibers(why)) => Err(why.0),
        Err(other) => panic!("{other:?}"),
    }
}

#[kernel]
fn swap_lock(_item: NdItem<1>, lock: &[Atomic<u32>], total: Scatter<u32>) {
    while lock[0].swap(1, Ordering::Acquire) == 1 {}
    total.set(0, total.get(0) + 1);
    lock[0].store(0, Ordering::Release);
}

/// Its loop expects what it last saw, as an update's does, but may go on after an exchange that succeeds.
#[kernel]
fn bit_lock(_item: NdItem<1>, lock: &[Atomic<u32>], total: Scatter<u32>) {
    let mut old = 0;
    loop {
        match lock[0].compare_exchange(old, old | 1, Ordering::Acquire, Ordering::Relaxed) {
            Ok(seen) if seen & 1 == 0 => break,
            Ok(seen) | Err(seen) => old = seen,
        }
    }
    total.set(0, total.get(0) + 1);
    lock[0].fetch_and(!1, Ordering::Release);
}

#[kernel]
fn updates(_item: NdItem<1>, value: &f32, sums: &[Atomic<f32>], products: &[Atomic<u32>]) {
    sums[0].fetch_add(*value, Ordering::Relaxed);
    let mut old = 0;
    while let Err(seen) =
        products[0].compare_exchange(old, old * 3, Ordering::Relaxed, Ordering::Relaxed)
    {
        old = seen;
    }
}

#[test]
fn a_lock_is_refused_but_an_update_is_not() {
    let refusal = Some("its work-items may wait for each other on an atomic");
    assert_eq!(host_c::<swap_lock>().err(), refusal);
    assert_eq!(host_c::<bit_lock>().err(), refusal);
    assert_eq!(host_c::<updates>().err(), None);
}

#[kernel]
fn scatters(item: NdItem<1>, data: Scatter<u32>) {
    data.set(item.global_linear_id(), 1);
}

#[kernel]
fn publishes(item: NdItem<1>, data: Scatter<u32>, done: &[Atomic<u32>]) {
    data.set(item.global_linear_id(), 1);
    done[0].fetch_add(1, Ordering::Release);
}

/// A C compiler may move an access through a `restrict` pointer across a fence.
#[test]
fn a_shared_buffer_is_restrict_only_without_fences() {
    assert!(host_c::<scatters>().unwrap().contains("restrict b0_data"));
    assert!(host_c::<publishes>().unwrap().contains("* b0_data"));
}

#[kernel]
fn hoards(item: NdItem<1>, out: &mut u32) {
    let mut own = [0; 300];
    own[*out as usize % 300] = 1;
    item.barrier();
    *out = own[item.local_linear_id()];
}

#[test]
fn arrays_that_would_not_fit_the_stack_are_refused() {
    assert_eq!(host_c::<hoards>().err(), Some("its work-items' arrays are very large"));
}

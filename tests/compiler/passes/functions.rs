use sycl_abi::target::{Dialect, TargetInfo};
use sycl_compiler::passes::{inlined_depth, lower_functions};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{ir_of, linked, run};

type State = [u32; 4];

/// It unrolls to several hundred operations.
#[device]
fn stir(mut state: State) -> State {
    for i in 0..48 {
        state[i % 4] = (state[i % 4] ^ state[(i + 1) % 4] >> 7) * 0x9e37_79b1 + i as u32;
    }
    for i in 0..48 {
        state[i % 4] = (state[i % 4] ^ state[(i + 3) % 4] >> 11) * 0x85eb_ca6b - i as u32;
    }
    for i in 0..48 {
        state[i % 4] = (state[i % 4] ^ state[(i + 2) % 4] >> 13) * 0xc2b2_ae35 + 7;
    }
    state
}

/// Defines a function that has twelve copies of one statement.
macro_rules! repeating {
    (fn $name:ident($($parameter:tt)*) -> $result:ty { $step:expr; $last:expr }) => {
        #[device]
        fn $name($($parameter)*) -> $result {
            $step; $step; $step; $step; $step; $step;
            $step; $step; $step; $step; $step; $step;
            $last
        }
    };
}

/// The names of the functions that `K` keeps, callees first.
fn kept<K: Kernel>() -> Vec<String> {
    let ir = ir_of::<K>().to_string();
    let names = ir.lines().filter_map(|line| line.strip_prefix("function ")?.split('.').next());
    names.map(String::from).collect()
}

fn code<K: Kernel>(dialect: Dialect) -> Vec<u8> {
    let (kernel, plain) = (linked::<K>().kernel, sycl_abi::plan::Variant::PLAIN);
    sycl_compiler::compile(kernel, &TargetInfo::new(dialect), plain).unwrap().code
}

repeating!(
    fn stir_12(mut state: State) -> State {
        state = stir(state);
        state
    }
);

#[kernel]
fn large(state: &mut State) {
    *state = stir_12(stir_12(stir_12(*state)));
}

#[test]
fn a_large_function_with_many_copies_is_kept() {
    assert_eq!(kept::<large>(), ["stir"]);
    for (dialect, attribute) in [
        (Dialect::Cuda, "__noinline__"),
        (Dialect::Hip, "((noinline))"),
        (Dialect::OpenClC, "((noinline))"),
    ] {
        let code = String::from_utf8(code::<large>(dialect)).unwrap();
        assert_eq!((code.matches(attribute).count(), code.matches("_stir(").count()), (1, 37));
    }
    let module = rspirv::dr::load_bytes(code::<large>(Dialect::Spirv)).unwrap();
    let text = rspirv::binary::Disassemble::disassemble(&module);
    assert_eq!(
        (text.matches("DontInline").count(), text.matches("OpFunctionCall").count()),
        (1, 36)
    );
}

#[test]
fn a_kernel_of_moderate_size_keeps_none() {
    #[kernel]
    fn moderate(state: &mut State) {
        *state = stir_12(*state);
    }
    #[kernel]
    fn in_a_loop(state: &mut State) {
        for _ in 0..100 {
            *state = stir(stir(stir(*state)));
        }
    }
    assert!(kept::<moderate>().is_empty() && kept::<in_a_loop>().is_empty());
}

#[test]
fn a_function_that_is_small_or_is_called_twice_is_inlined_among_those_that_are_kept() {
    #[device]
    fn flip([a, b, c, d]: State) -> State {
        [d, c, b, !a]
    }
    #[device]
    fn twice(mut state: State) -> State {
        for i in 0..64 {
            state[i % 4] = ((state[i % 4] ^ state[(i + 1) % 4] >> 3) * 77 + i as u32)
                ^ state[(i + 2) % 4] << 5;
        }
        state
    }
    #[kernel]
    fn mixed(state: &mut State) {
        *state = twice(flip(stir_12(flip(stir_12(flip(stir_12(twice(*state))))))));
    }
    assert_eq!(kept::<mixed>(), ["stir"]);
}

repeating!(
    fn level_2(mut state: State) -> State {
        state = stir_12(state);
        state
    }
);
repeating!(
    fn level_3(mut state: State) -> State {
        state = level_2(state);
        state
    }
);
repeating!(
    fn level_4(mut state: State) -> State {
        state = level_3(state);
        state
    }
);
repeating!(
    fn level_5(mut state: State) -> State {
        state = level_4(state);
        state
    }
);
repeating!(
    fn level_6(mut state: State) -> State {
        state = level_5(state);
        state
    }
);

/// Inlined, this kernel would have three million copies of `stir`.
#[test]
fn nested_functions_grow_as_their_source_does() {
    #[kernel]
    fn nested(state: &mut State) {
        *state = level_6(*state);
    }
    assert_eq!(kept::<nested>(), ["stir", "level_2", "level_4"]);
    assert!(ir_of::<nested>().to_string().lines().count() < 20_000);
}

#[test]
fn at_most_twelve_kept_functions_nest() {
    /// Defines a large function of each name, which calls the one before it three times.
    macro_rules! chain {
        ($last:ident) => {};
        ($callee:ident $caller:ident $($rest:ident)*) => {
            #[device]
            fn $caller(mut state: State) -> State {
                for i in 0..48 {
                    state[i % 4] = (state[i % 4] ^ state[(i + 1) % 4] >> 7) * 77 + i as u32;
                }
                for i in 0..48 {
                    state[i % 4] = (state[i % 4] ^ state[(i + 3) % 4] >> 9) * 91 - i as u32;
                }
                $callee($callee($callee(state)))
            }
            chain!($caller $($rest)*);
        };
    }
    chain!(stir f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14);
    #[kernel]
    fn deep(state: &mut State) {
        *state = f14(*state);
    }
    assert_eq!(kept::<deep>().len(), 12);
}

#[device]
fn divide(state: State, by: u32) -> State {
    stir([state[0] / by, state[1] % state[3], state[2], state[3]])
}

repeating!(
    fn divide_12(mut state: State, by: u32) -> State {
        state = divide(state, by);
        state
    }
);
repeating!(
    fn divide_144(mut state: State, by: u32) -> State {
        state = divide_12(state, by);
        state
    }
);

#[kernel]
fn faulting(by: u32, state: &mut State) {
    *state = divide_144(divide_144(divide_144(*state, by), by), by);
}

#[test]
fn a_fault_becomes_a_result_that_each_caller_tests_once() {
    let change =
        run(ir_of::<faulting>(), |it| lower_functions(it, &TargetInfo::new(Dialect::Cuda)));
    assert!(change.before.contains("fault \"attempt to divide by zero\""));
    assert!(
        !change.after.contains("fault \"") && change.after.contains("@local[0] = "),
        "{change}"
    );
    let (kernel, _) = change.after.split_once("\nfunction ").unwrap();
    let counts = ["= call ", "result 0 of", "@fault_codes.1[", "abandon"]
        .map(|it| kernel.matches(it).count());
    assert_eq!(counts, [3; 4], "{kernel}");
}

#[test]
fn calls_of_a_function_whose_checks_all_pass_are_not_tested() {
    let change = run(ir_of::<large>(), |it| lower_functions(it, &TargetInfo::new(Dialect::Cuda)));
    change.assert_count("result 0 of", 36, 0);
}

#[test]
fn the_depth_of_a_kernel_includes_its_functions() {
    let mut kernel = ir_of::<faulting>();
    lower_functions(&mut kernel, &TargetInfo::new(Dialect::OpenClC));
    assert!(inlined_depth(&kernel) > 144, "each remainder has a check");
}

#[test]
fn a_function_that_uses_shared_memory_is_inlined_around_the_calls_that_it_makes() {
    repeating!(
        fn record(mut state: State, log: Scatter<u32>) -> State {
            {
                log.set(state[0] as usize, 1);
                state = stir(state)
            };
            state
        }
    );
    #[kernel]
    fn recording(log: Scatter<u32>, state: &mut State) {
        *state = record(record(record(*state, log), log), log);
    }
    assert_eq!(kept::<recording>(), ["stir"]);
}

#[test]
fn a_function_adds_no_need_of_doubles() {
    #[device]
    fn scaled(state: State, settings: &(u32, f64), bits: u32) -> State {
        let first = if bits == 64 { (state[0] as f64 * 0.3) as u32 } else { settings.0 };
        stir([first ^ state[0], state[1], state[2], state[3]])
    }
    repeating!(
        fn scaled_12(mut state: State, settings: &(u32, f64), bits: u32) -> State {
            state = scaled(state, settings, bits);
            state
        }
    );
    #[kernel]
    fn single(seed: u32, unused: f64, state: &mut State) {
        let settings = &(seed, unused);
        *state = scaled_12(scaled_12(scaled_12(*state, settings, 32), settings, 32), settings, 32);
    }
    assert_eq!(kept::<single>(), ["stir"]);
    assert_eq!(linked::<single>().elaborated.asked_aspects(), []);
}

#[test]
fn an_unused_field_is_not_passed() {
    repeating!(
        fn seeded(mut state: State, settings: &(u32, f64)) -> State {
            state = stir([settings.0, state[0], state[1] ^ state[2], state[3]]);
            state
        }
    );
    repeating!(
        fn seeded_144(mut state: State, settings: &(u32, f64)) -> State {
            state = seeded(state, settings);
            state
        }
    );
    #[kernel]
    fn unused(seed: u32, unused: f64, state: &mut State) {
        let settings = &(seed, unused);
        *state = seeded_144(seeded_144(seeded_144(*state, settings), settings), settings);
    }
    assert_eq!(kept::<unused>(), ["stir", "seeded_144"]);
    assert_eq!(linked::<unused>().elaborated.asked_aspects(), []);
}

#[test]
fn a_function_that_is_given_doubles_needs_them() {
    #[device]
    fn weighted(state: State, weight: f64) -> State {
        stir([(state[0] as f64 * weight) as u32, state[1], state[2], state[3]])
    }
    repeating!(
        fn weighted_12(mut state: State, weight: f64) -> State {
            state = weighted(state, weight);
            state
        }
    );
    repeating!(
        fn weighted_144(mut state: State, weight: f64) -> State {
            state = weighted_12(state, weight);
            state
        }
    );
    #[kernel]
    fn double(weight: f64, state: &mut State) {
        *state = weighted_144(weighted_144(weighted_144(*state, weight), weight), weight);
    }
    assert_eq!(kept::<double>(), ["stir", "weighted_144"]);
    assert_eq!(linked::<double>().elaborated.asked_aspects(), [Aspect::Fp64]);
}

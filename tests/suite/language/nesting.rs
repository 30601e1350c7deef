//! Kernels that nest deeper than the 256 levels of brackets at which C compilers stop.

use sycl::local;
use sycl::prelude::*;

use super::oracle::{all_pairs, equal, subject};
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_long_else_if_chain_agrees,
        a_long_else_if_let_chain_agrees,
        a_chain_in_a_loop_keeps_an_earlier_turns_result,
        long_conditions_and_matches_agree,
        a_long_closure_agrees,
        nested_calls_with_early_returns_agree_in_a_loop,
        calls_nest_256_deep_and_no_deeper,
        a_barrier_and_a_fault_may_end_a_long_chain;
}

/// Calls the macro with 300 different literals, the least of which is 100 and the greatest 399.
macro_rules! with_300_numbers {
    ($callback:ident) => {
        $callback!(
            100 101 102 103 104 105 106 107 108 109 110 111 112 113 114 115 116 117 118 119
            120 121 122 123 124 125 126 127 128 129 130 131 132 133 134 135 136 137 138 139
            140 141 142 143 144 145 146 147 148 149 150 151 152 153 154 155 156 157 158 159
            160 161 162 163 164 165 166 167 168 169 170 171 172 173 174 175 176 177 178 179
            180 181 182 183 184 185 186 187 188 189 190 191 192 193 194 195 196 197 198 199
            200 201 202 203 204 205 206 207 208 209 210 211 212 213 214 215 216 217 218 219
            220 221 222 223 224 225 226 227 228 229 230 231 232 233 234 235 236 237 238 239
            240 241 242 243 244 245 246 247 248 249 250 251 252 253 254 255 256 257 258 259
            260 261 262 263 264 265 266 267 268 269 270 271 272 273 274 275 276 277 278 279
            280 281 282 283 284 285 286 287 288 289 290 291 292 293 294 295 296 297 298 299
            300 301 302 303 304 305 306 307 308 309 310 311 312 313 314 315 316 317 318 319
            320 321 322 323 324 325 326 327 328 329 330 331 332 333 334 335 336 337 338 339
            340 341 342 343 344 345 346 347 348 349 350 351 352 353 354 355 356 357 358 359
            360 361 362 363 364 365 366 367 368 369 370 371 372 373 374 375 376 377 378 379
            380 381 382 383 384 385 386 387 388 389 390 391 392 393 394 395 396 397 398 399
        );
    };
}

/// They choose no arm, the first ones, one in the middle and the last ones.
const VALUES: [u32; 7] = [0, 1, 100, 101, 250, 398, 399];

fn a_long_else_if_chain_agrees(queue: &Queue) -> Outcome {
    macro_rules! chain {
        ($($n:literal)*) => {
            #[kernel]
            fn else_ifs(_operation: u32, a: &u32, b: &u32, out: &mut u32) {
                let (a, b) = (*a, *b);
                // The last condition and the last arm can fault.
                *out = $(if a == $n { b ^ $n } else)* if 7 / b == 7 { 9 / a } else { 5 };
            }
        };
    }
    with_300_numbers!(chain);
    subject!(else_ifs).compare(queue, &["else if"], &all_pairs(&VALUES), equal)
}

fn a_long_else_if_let_chain_agrees(queue: &Queue) -> Outcome {
    macro_rules! chain {
        ($($n:literal)*) => {
            #[kernel]
            fn else_if_lets(_operation: u32, a: &u32, b: &u32, out: &mut u32) {
                let pair = (*a, *b);
                $(if let ($n, second) = pair { *out = second ^ $n; } else)* { *out = 9 / *b; }
            }
        };
    }
    with_300_numbers!(chain);
    subject!(else_if_lets).compare(queue, &["else if let"], &all_pairs(&VALUES), equal)
}

fn a_chain_in_a_loop_keeps_an_earlier_turns_result(queue: &Queue) -> Outcome {
    macro_rules! chain {
        ($($n:literal)*) => {
            #[kernel]
            fn remember(_operation: u32, a: &u32, b: &u32, out: &mut u32) {
                let (a, b, mut found, mut seen) = (*a, *b, None, None);
                for turn in 0..b % 4 {
                    *out = out.rotate_left(9) ^ seen.unwrap_or(1);
                    if turn != 1 {
                        found = $(if a ^ turn == $n { Some($n) } else)* { None };
                    }
                    seen = found;
                }
            }
        };
    }
    with_300_numbers!(chain);
    subject!(remember).compare(queue, &["loop"], &all_pairs(&VALUES), equal)
}

fn long_conditions_and_matches_agree(queue: &Queue) -> Outcome {
    macro_rules! lists {
        ($($n:literal)*) => {
            #[kernel]
            #[allow(clippy::manual_range_patterns)]
            fn long_lists(operation: u32, a: &u32, b: &u32, out: &mut u32) {
                let (a, b) = (*a, *b);
                *out = match operation {
                    0 => ($(a == $n ||)* 7 / b == 7) as u32,
                    1 => match a { $($n => b ^ $n,)* _ => 5 },
                    _ => matches!(Some(a), Some($($n)|*)) as u32,
                };
            }
        };
    }
    with_300_numbers!(lists);
    subject!(long_lists).compare(queue, &["||", "arms", "|"], &all_pairs(&VALUES), equal)
}

/// The twin declares the slots of so many statements in several bundles. Those of the closure's result and of
/// a pattern's constant are needed outside their statements.
fn a_long_closure_agrees(queue: &Queue) -> Outcome {
    const LAST: u32 = 399;
    macro_rules! long {
        ($($n:literal)*) => {
            #[kernel]
            #[allow(clippy::needless_borrow, clippy::identity_op)]
            fn long_closure(_operation: u32, a: &u32, b: &u32, out: &mut u32) {
                let pick = |mut key: u32| -> &u32 {
                    $(
                        key = key.rotate_left($n).rotate_right($n);
                        if let LAST = key + $n {
                            return &a;
                        }
                    )*
                    b
                };
                *out = *pick(*a);
            }
        };
    }
    long!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 149);
    subject!(long_closure).compare(queue, &["closure"], &all_pairs(&VALUES), equal)
}

/// Defines a function of each name. Each calls the next from inside several branches.
macro_rules! call_each_other {
    ($last:ident) => {
        #[device]
        fn $last(a: u32, b: u32) -> u32 {
            a / (b & 1)
        }
    };
    ($caller:ident $callee:ident $($rest:ident)*) => {
        #[device]
        fn $caller(a: u32, b: u32) -> u32 {
            if a == b {
                return 77;
            } else if a == 0 {
                return b;
            } else if let 1.. = b {
                if a == 1000 {
                    return 5;
                } else if b != 1000 {
                    return $callee(a - 1, b) ^ a;
                }
            }
            a
        }
        call_each_other!($callee $($rest)*);
    };
}

call_each_other!(
    c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11 c12 c13 c14 c15 c16 c17 c18 c19 c20 c21 c22 c23 c24 c25
    c26 c27 c28 c29 c30 c31 c32 c33 c34 c35 c36 c37 c38 c39 c40 c41 c42 c43 c44
);

fn nested_calls_with_early_returns_agree_in_a_loop(queue: &Queue) -> Outcome {
    #[kernel]
    fn nested_calls(_operation: u32, a: &u32, b: &u32, out: &mut u32) {
        for turn in 0..*a % 5 {
            if turn == 1 {
                continue;
            }
            *out = out.rotate_left(7) ^ c0(*a + turn, *b);
        }
    }
    let values = [0, 1, 2, 33, 58, 104, 1000];
    subject!(nested_calls).compare(queue, &["calls"], &all_pairs(&values), equal)
}

/// Defines a function of each name in the first list, which calls the one in its place in the second.
macro_rules! links {
    ([$($caller:ident)*] [$($callee:ident)*]) => {$(
        #[device]
        pub fn $caller(x: u32) -> u32 {
            $callee(x) + 1
        }
    )*};
}

/// Defines a module of each name, whose `a` calls through 16 functions and then the next one's.
macro_rules! sixteens {
    ($($module:ident then $next:ident,)*) => {$(
        mod $module {
            use super::device;
            use super::$next::a as next;
            links!([a b c d e f g h i j k l m n o p] [b c d e f g h i j k l m n o p next]);
        }
    )*};
}

sixteens! {
    m0 then m1, m1 then m2, m2 then m3, m3 then m4, m4 then m5, m5 then m6, m6 then m7, m7 then m8,
    m8 then m9, m9 then m10, m10 then m11, m11 then m12, m12 then m13, m13 then m14, m14 then m15,
    m15 then last,
}

mod last {
    #[sycl::device]
    pub fn a(x: u32) -> u32 {
        x
    }
}

fn calls_nest_256_deep_and_no_deeper(queue: &Queue) -> Outcome {
    #[kernel]
    fn deepest(x: &mut u32) {
        *x = m0::b(*x);
    }
    #[kernel]
    fn too_deep(x: &mut u32) {
        *x = m0::a(*x);
    }
    let mut x = Buffer::filled(queue, 1, 1000)?;
    expect_error(queue.parallel_for(1, too_deep::bind(&mut x)), Errc::Build, &["over 256 deep"]);
    queue.parallel_for(1, deepest::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [1255]);
    Ok(())
}

fn a_barrier_and_a_fault_may_end_a_long_chain(queue: &Queue) -> Outcome {
    macro_rules! chain {
        ($($n:literal)*) => {
            #[kernel]
            fn deep_barrier(item: NdItem<1>, way: usize, ring: Local<u32>, out: &mut u32) {
                let own = item.local_linear_id();
                *out = $(if way == $n { $n } else)* {
                    ring.set(own + way, own as u32);
                    item.barrier();
                    ring.get(own ^ 1)
                };
            }
        };
    }
    with_300_numbers!(chain);
    let run = |way| {
        let mut out = Buffer::zeroed(queue, 4)?;
        queue.parallel_for(NdRange::new(4, 4), deep_barrier::bind(way, local(4), &mut out))?;
        queue.wait().and_then(|()| out.to_vec())
    };
    assert_eq!([run(100)?, run(399)?, run(0)?], [[100; 4], [399; 4], [1, 0, 3, 2]]);
    // Only the last work-item is out of bounds, while the others wait at the barrier.
    expect_error(run(1), Errc::Kernel, &["index out of bounds"]);
    Ok(())
}

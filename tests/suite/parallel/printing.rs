//! A kernel prints what the host would.

use sycl::f16;
use sycl::prelude::*;

use crate::harness::{Outcome, expect_error, in_child, need};

tests! {
    on_each_device:
        each_format_gives_the_text_of_the_host,
        each_item_prints_whole_lines_in_its_own_order_until_it_faults,
        a_flood_is_printed_whole_or_said_to_be_cut;
}

#[device]
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "the fields are only printed")]
struct Sample {
    at: (i8, bool),
    weights: [f32; 2],
    shape: Shape,
}

#[device]
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "the fields are only printed")]
enum Shape {
    Point,
    Line(i32),
    Disc { radius: f32 },
}

#[device]
fn sample(n: i32, x: f32) -> Sample {
    let shape = match n {
        0 => Shape::Point,
        1.. => Shape::Line(n),
        _ => Shape::Disc { radius: x },
    };
    Sample { at: (n as i8, n < 0), weights: [x, -x], shape }
}

/// Defines a kernel that prints the lines, and a function that formats them.
macro_rules! lines {
    (($($name:ident: $ty:ty),*) $(($($line:tt)*))*) => {
        #[kernel]
        fn show($($name: $ty),*) {
            $(println!($($line)*);)*
            print!("no ");
            print!("break");
            println!();
            eprintln!("{:?}", ($($name),*));
        }

        fn shown($($name: $ty),*) -> [String; 2] {
            let lines = [$(format!($($line)*)),*].join("\n");
            [lines + "\nno break\n", format!("{:?}\n", ($($name),*))]
        }
    };
}

lines! {
    (n: i32, x: f32, wide: u64)
    ("plain, {{braces}}, 100%d, \"quotes\", \\ and größe")
    ("{} {} {} {} {}", n, x, wide, n < 0, wide as i64)
    ("{n} {x} {wide} {x:?} {n:?}")
    ("{1} {0} {1} {named}", n, x, named = wide as u8)
    ("[{n:6}] [{n:<6}] [{n:*^7}] [{n:+}] [{n:06}]")
    ("{x:.3} {x:10.1} {x:<+9.0}| {x:e} {x:.2E}")
    ("{n:x} {n:#010X} {wide:#x} {:b} {:o} {:x}", n as i8, n as u16, n as i16)
    ("{} {:>6} {:?}", if n < 0 { 1_usize } else { 2 }, stringify!(text), stringify!(text))
    ("{} {:.1?}", f16::from_f32(x).to_f32(), f16::from_f32(x))
    ("{:?} {:?} {:?} {:02x?}", (n, (x, true)), (n,), (), [[n as u8; 2], [1, 2]])
    ("{:?} {:5.1?}", n.checked_add(1), if n > 0 { Some((x, Some(n))) } else { None })
    ("{:?}", sample(n, x))
    ("{:#.2?}", sample(n, x))
}

fn each_format_gives_the_text_of_the_host(queue: &Queue) -> Outcome {
    let inputs = [
        (0, -0.0, 0),
        (42, 1234.5679, 1 << 40),
        (-7, 1e-40, u64::MAX),
        (i32::MAX, f32::NAN, 255),
        (i32::MIN, f32::NEG_INFINITY, 1 << 63),
    ];
    let body = || {
        for (n, x, wide) in inputs {
            queue.single_task(show::bind(n, x, wide))?;
        }
        Ok(queue.wait()?)
    };
    let finished = in_child(|child| child, body)?;
    let expected = inputs.map(|(n, x, wide)| shown(n, x, wide));
    assert_eq!(finished.stdout, String::from_iter(expected.iter().map(|[out, _]| &**out)));
    assert_eq!(finished.stderr, String::from_iter(expected.iter().map(|[_, error]| &**error)));
    Ok(())
}

#[kernel]
fn count_aloud(item: Item<1>, lines: usize, fails: u32) {
    for line in 0..lines {
        println!("{} {line} {:?}", item.linear_id(), [7_u8; 12]);
        assert!(fails == 0);
    }
}

/// How many lines each item printed. They must be whole, and in order.
fn lines_of_each(items: usize, text: &str) -> Vec<usize> {
    let mut counts = vec![0; items];
    for line in text.lines() {
        let id: usize = line.split(' ').next().unwrap().parse().unwrap();
        assert_eq!(line, format!("{id} {} {:?}", counts[id], [7; 12]));
        counts[id] += 1;
    }
    counts
}

fn each_item_prints_whole_lines_in_its_own_order_until_it_faults(queue: &Queue) -> Outcome {
    let body = || {
        queue.parallel_for(70, count_aloud::bind(3, 0))?.wait()?;
        println!("waited");
        queue.single_task(count_aloud::bind(3, 1))?;
        expect_error(queue.wait(), Errc::Kernel, &["fails == 0"]);
        Ok(())
    };
    let finished = in_child(|child| child, body)?;
    let (sound, faulty) = finished.stdout.split_once("waited\n").unwrap();
    assert_eq!((lines_of_each(70, sound), lines_of_each(1, faulty)), (vec![3; 70], vec![1]));
    assert_eq!(finished.stderr, "");
    Ok(())
}

fn a_flood_is_printed_whole_or_said_to_be_cut(queue: &Queue) -> Outcome {
    need(!queue.device().has(Aspect::Emulated), "a real device")?;
    let body = || {
        queue.parallel_for(400, count_aloud::bind(100, 0))?.wait()?;
        println!("waited");
        Ok(queue.parallel_for(2, count_aloud::bind(2, 0))?.wait()?)
    };
    let finished = in_child(|child| child, body)?;
    let (flood, later) = finished.stdout.split_once("waited\n").unwrap();
    let printed: usize = lines_of_each(400, flood).iter().sum();
    if queue.device().has(Aspect::Native) {
        assert_eq!((printed, &*finished.stderr), (40_000, ""));
    } else {
        assert!((30_000..40_000).contains(&printed), "{printed} lines");
        let notices = Vec::from_iter(finished.stderr.lines());
        assert!(matches!(notices[..], [only] if only.contains("the rest is lost")), "{notices:?}");
    }
    assert_eq!(lines_of_each(2, later), [2, 2]);
    Ok(())
}

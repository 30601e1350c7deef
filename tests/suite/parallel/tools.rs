//! What a programmer tunes and inspects a kernel with.

use std::fs;

use sycl::prelude::*;
use tempfile::TempDir;

use crate::harness::{Outcome, in_child};

tests! {
    on_each_device:
        fast_math_gives_the_fused_or_the_separate_result,
        a_dump_has_the_names_of_the_source,
        a_dump_that_cannot_be_written_stops_no_launch;
}

#[kernel(fast_math)]
fn amplify(gain: f32, offsets: &[f32], signal: &mut f32) {
    let mut running_level = *signal;
    for offset in offsets {
        running_level = running_level * gain + offset;
    }
    *signal = running_level;
}

fn fast_math_gives_the_fused_or_the_separate_result(queue: &Queue) -> Outcome {
    let (gain, inputs) = (1.1_f32, Vec::from_iter((0..50_u8).map(|i| f32::from(i) / 7.0)));
    let mut signal = Buffer::from_slice(queue, &inputs)?;
    queue.parallel_for(50, amplify::bind(gain, &Buffer::filled(queue, 1, -3.0)?, &mut signal))?;
    for (input, result) in inputs.into_iter().zip(signal.to_vec()?) {
        let allowed = [input * gain - 3.0, input.mul_add(gain, -3.0)];
        assert!(allowed.contains(&result), "{input} gave {result}, not one of {allowed:?}");
    }
    Ok(())
}

fn amplify_once(queue: &Queue) -> Outcome {
    let (offsets, mut signal) = (Buffer::filled(queue, 2, 1.0)?, Buffer::filled(queue, 1, 3.0)?);
    queue.single_task(amplify::bind(2.0, &offsets, &mut signal))?;
    assert_eq!(signal.to_vec()?, [15.0]);
    Ok(())
}

fn a_dump_has_the_names_of_the_source(queue: &Queue) -> Outcome {
    let parent = TempDir::new()?;
    let folder = parent.path().join("not yet made");
    in_child(|child| child.env("SYCL_DUMP", &folder), || amplify_once(queue))?;
    for extension in ["ir", "cl", "cpu.cl", "cu", "hip"] {
        let name = format!("suite.parallel.tools.amplify-{}.{extension}", amplify::INFO.line());
        let text = fs::read_to_string(folder.join(name))?;
        for name in ["amplify", "gain", "offsets", "signal", "running_level"] {
            assert!(text.contains(name), "`{name}` is not in the .{extension} file:\n{text}");
        }
    }
    Ok(())
}

fn a_dump_that_cannot_be_written_stops_no_launch(queue: &Queue) -> Outcome {
    let file = tempfile::NamedTempFile::new()?;
    let finished = in_child(|child| child.env("SYCL_DUMP", file.path()), || amplify_once(queue))?;
    for words in ["cannot dump kernel `amplify`", "writable folder"] {
        assert!(finished.stderr.contains(words), "{}", finished.stderr);
    }
    Ok(())
}

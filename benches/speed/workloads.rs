//! Kernels against a baseline's, on the same data, with the results compared.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use sycl::prelude::*;
use sycl::{Number, f16, local, overwrite};

use crate::Result;
use crate::baselines::Baseline;
use crate::kernels::*;
use crate::measure::{compare, fastest};
use crate::report::{Report, Unit};

/// The bytes in each array of the workloads that stream.
const ARRAY: usize = 256 << 20;
const ITERATIONS: usize = 20;

type Workload = fn(&mut Contest<'_>, &str) -> Result;

/// The workloads that do not stream.
const OTHERS: [(&str, Workload); 7] = [
    ("sum", |it, name| it.reduce(name)),
    ("dot", |it, name| it.reduce(name)),
    ("matmul", |it, name| it.matmul(name)),
    ("nbody", |it, name| it.nbody(name)),
    ("stencil", |it, name| it.stencil(name)),
    ("histogram", |it, name| it.histogram(name)),
    ("conjugate_gradient", |it, name| it.conjugate_gradient(name)),
];

fn stream_names(ty: &str) -> [String; 4] {
    ["copy", "mul", "add", "triad"].map(|operation| format!("{operation}_{ty}"))
}

/// Whether a filter selects any row of this baseline, which takes long to compile.
pub fn is_any_wanted(report: &Report, backends: &[&str], baseline: &str) -> bool {
    let streams = ["u8", "f16", "f32", "f64"].into_iter().flat_map(stream_names);
    let mut titles = streams.chain(OTHERS.map(|it| it.0.into())).chain(["launch and wait".into()]);
    titles.any(|title| backends.iter().any(|backend| report.wants_on(backend, &title, baseline)))
}

/// One device against one baseline.
pub struct Contest<'a> {
    pub queue: Queue,
    pub baseline: Baseline,
    /// The starts of the workloads' names, or none for all.
    pub only: &'a [&'a str],
    pub report: &'a mut Report,
}

/// One workload. The first array is its result.
struct Work<'a> {
    name: &'a str,
    size: usize,
    arrays: &'a [&'a [u8]],
    /// What one run does.
    unit: Unit,
    /// As for [`expect_alike`].
    tolerance: Option<f32>,
}

/// Small whole numbers, so that sums and products are exact in every type.
pub fn pattern<T: Copy>(len: usize, seed: usize, convert: impl Fn(u8) -> T) -> Vec<T> {
    let period =
        Vec::from_iter((0..251).map(|at| convert(((at * at + seed * at) % 251 % 8) as u8)));
    let mut elements = period.repeat(len.div_ceil(period.len()));
    elements.truncate(len);
    elements
}

impl Contest<'_> {
    fn is_on_a_gpu(&self) -> bool {
        self.queue.device().has(Aspect::Gpu)
    }

    fn wants(&self, name: &str) -> bool {
        let is_chosen =
            self.only.is_empty() || self.only.iter().any(|start| name.starts_with(start));
        is_chosen && self.report.wants(self.queue.device(), name, self.baseline.name())
    }

    fn buffer<T: Pod>(&self, elements: &[T]) -> Result<Buffer<T>> {
        Ok(Buffer::from_slice(&self.queue, elements)?)
    }

    /// `launch` starts one run, which leaves its result in the buffer.
    fn race<T: Pod>(
        &mut self,
        work: Work<'_>,
        mut launch: impl FnMut(&Queue, &mut Buffer<T>) -> sycl::Result<Event>,
    ) -> Result {
        let Work { name, size, arrays, unit, tolerance } = work;
        let mut result = self.buffer(&pod_collect_to_vec::<u8, T>(arrays[0]))?;
        let arrays = Vec::from_iter(arrays.iter().map(|bytes| self.baseline.array(bytes)));
        // SAFETY: each workload below gives the arrays that the baselines expect.
        let (start, wait) =
            (unsafe { self.baseline.starter(name, &arrays, size) }, self.baseline.waiter());
        // A tiny launch is timed with its wait. A GPU needs several others, to hide the first one's latency.
        let (waits, runs) = match unit {
            Unit::Microseconds(count) if count > 1 => (count, 1),
            _ => (1, if self.is_on_a_gpu() { 8 } else { 1 }),
        };
        let theirs = |variant| {
            (0..waits).try_for_each(|_| {
                (0..runs).for_each(|_| start(variant));
                wait()
            })
        };
        let best = fastest(self.baseline.variants(), theirs)?;
        let ours = || {
            (0..waits).try_for_each(|_| {
                (0..runs).try_for_each(|_| launch(&self.queue, &mut result).map(drop))?;
                Ok(self.queue.wait()?)
            })
        };
        let medians = compare(ours, || theirs(best))?;
        expect_alike(name, cast_slice(&result.to_vec()?), &arrays[0].to_bytes(), tolerance)?;
        let title = if waits > 1 { "launch and wait" } else { name };
        self.report.add(
            self.queue.device(),
            title,
            self.baseline.name(),
            unit.times(runs),
            medians,
        );
        Ok(())
    }

    fn stream<T: Number>(&mut self, ty: &str, convert: impl Fn(u8) -> T + Copy) -> Result {
        let names = stream_names(ty);
        if !names.iter().any(|name| self.wants(name)) {
            return Ok(());
        }
        let (size, scale) = (ARRAY / size_of::<T>(), convert(3));
        let (zeros, host_b, host_c) =
            (vec![0; ARRAY], pattern(size, 1, convert), pattern(size, 2, convert));
        let (arrays, b, c) = (
            &[&zeros, cast_slice(&host_b), cast_slice(&host_c)],
            self.buffer(&host_b)?,
            self.buffer(&host_c)?,
        );
        for (index, name) in names.iter().enumerate() {
            let work = Work {
                name,
                size,
                arrays,
                unit: Unit::Bytes((2 + index / 2) * ARRAY),
                tolerance: None,
            };
            if self.wants(name) {
                self.race(work, |queue, a| match index {
                    0 => queue.parallel_for(size, copy::<T>::bind(&b, a)),
                    1 => queue.parallel_for(size, mul::<T>::bind(scale, &b, a)),
                    2 => queue.parallel_for(size, add::<T>::bind(&b, &c, a)),
                    _ => queue.parallel_for(size, triad::<T>::bind(scale, &b, &c, a)),
                })?;
            }
        }
        Ok(())
    }

    pub fn tiny_launch(&mut self) -> Result {
        let (size, host) = (crate::TINY, pattern(crate::TINY, 1, f64::from));
        let (b, c, arrays) = (self.buffer(&host)?, self.buffer(&host)?, &[cast_slice(&host); 3]);
        let work = Work {
            name: "triad_f64",
            size,
            arrays,
            unit: Unit::Microseconds(500),
            tolerance: None,
        };
        if !self.report.wants(self.queue.device(), "launch and wait", self.baseline.name()) {
            return Ok(());
        }
        self.race(work, |queue, a| queue.parallel_for(size, triad::<f64>::bind(3.0, &b, &c, a)))
    }

    fn reduce(&mut self, name: &str) -> Result {
        let size = ARRAY / 4;
        let (host_b, host_c) = (pattern(size, 1, f32::from), pattern(size, 2, f32::from));
        let (b, c, is_sum) = (self.buffer(&host_b)?, self.buffer(&host_c)?, name == "sum");
        let (arrays, unit) = (
            &[&[0; 4], cast_slice(&host_b), cast_slice(&host_c)],
            Unit::Bytes(if is_sum { ARRAY } else { 2 * ARRAY }),
        );
        self.race(Work { name, size, arrays, unit, tolerance: Some(2e-3) }, |queue, total| {
            match is_sum {
                true => queue.parallel_for(size, sum::bind(&b, overwrite(total))),
                false => queue.parallel_for(size, dot::bind(&b, &c, overwrite(total))),
            }
        })
    }

    fn matmul(&mut self, name: &str) -> Result {
        let n = 2048;
        let (host_a, host_b) = (pattern(n * n, 1, f32::from), pattern(n * n, 2, f32::from));
        let (a, b, tile) = (self.buffer(&host_a)?, self.buffer(&host_b)?, local(TILE * TILE));
        let arrays = &[&vec![0; 4 * n * n], cast_slice(&host_a), cast_slice(&host_b)];
        self.race(
            Work { name, size: n, arrays, unit: Unit::Microseconds(1), tolerance: None },
            |queue, c| {
                queue.parallel_for(
                    NdRange::new([n, n], [TILE, TILE]),
                    matmul::bind(n, &a, &b, c, tile, tile),
                )
            },
        )
    }

    fn nbody(&mut self, name: &str) -> Result {
        let size = if self.is_on_a_gpu() { 1 << 16 } else { 1 << 12 };
        let on_spiral = |t: f32| Body {
            x: t * (40.0 * t).cos(),
            y: t * (40.0 * t).sin(),
            z: 0.2 * t,
            mass: 2.0 - t,
        };
        let host = Vec::from_iter((0..size).map(|at| on_spiral(at as f32 / size as f32)));
        let (bodies, arrays) = (self.buffer(&host)?, &[&vec![0; 12 * size], cast_slice(&host)]);
        self.race(
            Work { name, size, arrays, unit: Unit::Microseconds(1), tolerance: Some(1e-3) },
            |queue, pulls| queue.parallel_for(size, nbody::bind(&bodies, &bodies, pulls)),
        )
    }

    fn stencil(&mut self, name: &str) -> Result {
        let n = (ARRAY / 4).isqrt();
        let host = pattern(n * n, 1, f32::from);
        let (plate, arrays) = (self.buffer(&host)?, &[cast_slice(&host); 2]);
        self.race(
            Work { name, size: n, arrays, unit: Unit::Bytes(2 * ARRAY), tolerance: None },
            |queue, next| {
                let interior = next.view_mut(n, 1..n - 1, 1..n - 1)?;
                queue.parallel_for(interior.extents(), stencil::bind(n, &plate, interior))
            },
        )
    }

    fn histogram(&mut self, name: &str) -> Result {
        let size = ARRAY / 4;
        let host = Vec::from_iter((0..size as u32).map(|at| at.wrapping_mul(0x9E37_79B9) >> 11));
        let (values, arrays) = (self.buffer(&host)?, &[&[0; 4 * BINS], cast_slice(&host)]);
        let range = NdRange::new(8 * BINS * self.queue.device().max_compute_units() as usize, BINS);
        self.race(
            Work { name, size, arrays, unit: Unit::Bytes(4 * size), tolerance: None },
            |queue, bins| {
                queue.fill(bins, 0)?;
                queue.parallel_for(range, histogram::bind(&values, bins, local(BINS)))
            },
        )
    }

    fn conjugate_gradient(&mut self, name: &str) -> Result {
        let side = if self.is_on_a_gpu() { 2048 } else { 512 };
        let (n, (starts, columns, values)) = (side * side, laplacian(side));
        let (b, zeros) = (pattern(n, 1, |it| f32::from(it) - 3.0), &*vec![0; 4 * n]);
        let arrays = &[
            zeros,
            cast_slice(&b),
            cast_slice(&starts),
            cast_slice(&columns),
            cast_slice(&values),
            zeros,
            zeros,
            zeros,
            &[0; 16],
        ];
        let (starts, columns) = (self.buffer(&starts)?, self.buffer(&columns)?);
        let (values, mut r, mut p, mut q) =
            (self.buffer(&values)?, self.buffer(&b)?, self.buffer(&b)?, self.buffer(&b)?);
        let (b, scalar) = (self.buffer(&b)?, || self.buffer(&[0.0_f32]));
        let (mut r_dot_r, mut next, mut p_dot_q, mut ratio) =
            (scalar()?, scalar()?, scalar()?, scalar()?);
        self.race(
            Work { name, size: n, arrays, unit: Unit::Microseconds(1), tolerance: Some(1e-2) },
            |queue, x| {
                queue.fill(x, 0.0)?;
                queue.copy(&b, &mut r)?;
                queue.copy(&b, &mut p)?;
                queue.parallel_for(n, dot::bind(&b, &b, overwrite(&mut r_dot_r)))?;
                for _ in 0..ITERATIONS {
                    queue.parallel_for(
                        n,
                        apply::bind(
                            &starts,
                            &columns,
                            &values,
                            &p,
                            &mut q,
                            overwrite(&mut p_dot_q),
                        ),
                    )?;
                    queue.single_task(divide::bind(&r_dot_r, &p_dot_q, &mut ratio))?;
                    queue.parallel_for(
                        n,
                        descend::bind(&ratio, &p, &q, &mut *x, &mut r, overwrite(&mut next)),
                    )?;
                    queue.single_task(divide::bind(&next, &r_dot_r, &mut ratio))?;
                    queue.parallel_for(n, turn::bind(&ratio, &r, &mut p))?;
                    std::mem::swap(&mut r_dot_r, &mut next);
                }
                queue.marker()
            },
        )
    }

    pub fn run(&mut self) -> Result {
        self.stream("u8", u8::from)?;
        self.stream("f16", f16::from)?;
        self.stream("f32", f32::from)?;
        self.stream("f64", f64::from)?;
        for (name, workload) in OTHERS {
            if self.wants(name) {
                workload(self, name)?;
            }
        }
        Ok(())
    }
}

/// The five-point Laplacian of a square grid, as compressed sparse rows.
fn laplacian(side: usize) -> (Vec<u32>, Vec<u32>, Vec<f32>) {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..side * side {
        let (y, x) = (row / side, row % side);
        let near = [(y.wrapping_sub(1), x), (y, x.wrapping_sub(1)), (y, x), (y, x + 1), (y + 1, x)];
        for column in
            near.into_iter().filter(|&(y, x)| y < side && x < side).map(|(y, x)| y * side + x)
        {
            columns.push(column as u32);
            values.push(if column == row { 4.0 } else { -1.0 });
        }
        starts.push(columns.len() as u32);
    }
    (starts, columns, values)
}

/// Floats may differ by `tolerance`, as a part of the largest. With none the bytes must be equal.
pub fn expect_alike(name: &str, ours: &[u8], theirs: &[u8], tolerance: Option<f32>) -> Result {
    let is_alike = tolerance.map_or(ours == theirs, |tolerance| {
        let [ours, theirs] = [ours, theirs].map(pod_collect_to_vec::<u8, f32>);
        let slack = tolerance * theirs.iter().fold(0.0, |most: f32, it| most.max(it.abs()));
        ours.iter().zip(theirs).all(|(ours, theirs)| (ours - theirs).abs() <= slack)
    });
    let is_right = is_alike && ours.iter().any(|&byte| byte != 0);
    if is_right {
        Ok(())
    } else {
        Err(format!("the results of {name} differ, or are all zero").into())
    }
}

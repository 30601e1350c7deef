//! The saxpy example in CubeCL, to compare build times.

use cubecl::cuda::CudaRuntime;
use cubecl::prelude::*;

#[cube(launch)]
fn saxpy(a: f32, x: &Array<f32>, y: &mut Array<f32>) {
    y[ABSOLUTE_POS] += a * x[ABSOLUTE_POS];
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = CudaRuntime::client(&Default::default());
    let [x, y] = [[1.0, 2.0, 3.0], [10.0, 20.0, 30.0]]
        .map(|it| client.create_from_slice(f32::as_bytes(&it)));
    // SAFETY: each has three such elements.
    let [of_x, of_y] = [x, y.clone()].map(|it| unsafe { ArrayArg::from_raw_parts(it, 3) });
    let (groups, size) = (CubeCount::new_single(), CubeDim::new_1d(3));
    saxpy::launch::<CudaRuntime>(&client, groups, size, 2.0, of_x, of_y);
    assert_eq!(f32::from_bytes(&client.read_one(y)?), [12.0, 24.0, 36.0]);
    Ok(())
}

use sycl::{Group, device};

#[device(cuda = "return x;")]
fn without_unsafe(x: u32) -> u32 {
    x
}

#[device(unsafe(cuda = "x + 1;"))]
fn without_return(x: u32) -> u32 {
    x + 1
}

const BODY: &str = "return 1;";

#[device(unsafe(cuda = BODY))]
fn from_a_constant() -> u32 {
    1
}

#[device(unsafe(cuda = ""))]
fn with_a_pattern((_x, _y): (u32, u32)) {}

#[device(unsafe(cuda = "return 0;"))]
fn with_an_option(x: Option<u32>) -> u32 {
    x.unwrap_or(0)
}

#[device(unsafe(cuda = "return x;"))]
fn returning_a_reference(x: &[u32]) -> &u32 {
    &x[0]
}

#[device(unsafe(opencl = "barrier(CLK_LOCAL_MEM_FENCE);"))]
fn with_a_group(group: Group) {
    group.barrier();
}

struct Owner;

#[device(unsafe(cuda = ""))]
impl Owner {}

fn main() {}

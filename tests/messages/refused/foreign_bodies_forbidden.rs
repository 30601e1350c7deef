#![forbid(unsafe_code)]

#[sycl::device(unsafe(cuda = "return x;"))]
fn same(x: u32) -> u32 {
    x
}

fn main() {
    same(1);
}

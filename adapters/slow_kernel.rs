// For the adapters' tests, which include this file.

/// Adds one after a delay, so that work that fails to wait for it goes first.
#[kernel]
fn slow_increment(x: &mut u32) {
    let mut noise = *x | 1;
    for _ in 0..20_000_000 {
        noise ^= noise << 13;
        noise ^= noise >> 17;
        noise ^= noise << 5;
    }
    // The noise is never zero, but no compiler knows.
    *x += (noise != 0) as u32;
}

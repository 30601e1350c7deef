//! The code of docs/tutorial.md. It calibrates a signal, summarises it and smooths it.

use sycl::prelude::*;

/// The number of samples. The work-groups do not divide it, as is usual with real data.
const LEN: usize = 100_000;

/// The number of neighbouring samples in one average.
const WINDOW: usize = 16;

/// The number of work-items in a work-group of the tiled kernel.
const GROUP: usize = 64;

#[kernel]
fn calibrate(gain: f32, raw: &u16, sample: &mut f32) {
    *sample = gain * f32::from(*raw);
}

#[kernel]
fn summarise(sample: &f32, sum: &mut Reducer<f32, Plus>, peak: &mut Reducer<f32, Maximum>) {
    sum.combine(*sample);
    peak.combine(*sample);
}

#[device]
fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

#[kernel]
fn smooth(item: Item<1>, signal: &[f32], average: &mut f32) {
    let start = item.linear_id();
    *average = mean(&signal[start..start + WINDOW]);
}

#[kernel]
fn find_overruns(item: Item<1>, signal: &[f32]) {
    let start = item.linear_id();
    if start + WINDOW > signal.len() {
        println!("the window at {start} passes the end, {}", signal.len());
    }
}

#[kernel]
fn smooth_tiled(item: NdItem<1>, signal: &[f32], averages: Scatter<f32>, tile: Local<f32>) {
    let first = item.group_linear_id() * GROUP;
    let local = item.local_linear_id();

    // The group loads the tile together. The tile is longer than the group, so some load twice.
    for i in (local..tile.len()).step_by(GROUP) {
        if first + i < signal.len() {
            tile.set(i, signal[first + i]);
        }
    }
    item.barrier();

    if first + local < averages.len() {
        let sum: f32 = (local..local + WINDOW).map(|i| tile.get(i)).sum();
        averages.set(first + local, sum / WINDOW as f32);
    }
}

fn main() -> sycl::Result<()> {
    let device = sycl::default_device()?;
    let queue = Queue::new(&device)?;
    println!("running on {} ({})", device.name(), device.backend());

    let signal = first_kernel(&queue)?;
    reduce(&queue, &signal)?;
    let averages = read_neighbours(&queue, &signal)?;
    test_without_a_device();
    test_against_the_host(&signal, &averages)?;
    debug(&queue, &signal)?;
    tile(&queue, &signal, &averages)?;
    time(&device, &signal)
}

fn first_kernel(queue: &Queue) -> sycl::Result<Buffer<f32>> {
    let readings: Vec<u16> = (0..LEN).map(|i| (i % 100) as u16).collect();
    let raw = Buffer::from_slice(queue, &readings)?;
    let mut signal = Buffer::zeroed(queue, LEN)?;
    queue.parallel_for(LEN, calibrate::bind(0.5, &raw, &mut signal))?;
    assert_eq!(signal.to_vec()?[..4], [0.0, 0.5, 1.0, 1.5]);
    Ok(signal)
}

fn reduce(queue: &Queue, signal: &Buffer<f32>) -> sycl::Result<()> {
    let mut sum = Buffer::zeroed(queue, 1)?;
    let mut peak = Buffer::zeroed(queue, 1)?;
    let kernel = summarise::bind(signal, &mut sum, sycl::overwrite(&mut peak));
    queue.parallel_for(LEN, kernel)?;
    let (sum, peak) = (sum.to_vec()?[0], peak.to_vec()?[0]);
    println!("mean {}, peak {peak}", sum / LEN as f32);
    assert_eq!((sum, peak), (24.75 * LEN as f32, 49.5));
    Ok(())
}

fn read_neighbours(queue: &Queue, signal: &Buffer<f32>) -> sycl::Result<Buffer<f32>> {
    let count = LEN - WINDOW + 1;
    let mut averages = Buffer::zeroed(queue, count)?;
    queue.parallel_for(count, smooth::bind(signal, &mut averages))?;
    Ok(averages)
}

fn test_without_a_device() {
    let ramp: Vec<f32> = (0..20).map(|i| i as f32).collect();
    let mut average = 0.0;
    smooth(Item::new([2], 5).unwrap(), &ramp, &mut average);
    assert_eq!(average, 9.5);
}

fn test_against_the_host(signal: &Buffer<f32>, averages: &Buffer<f32>) -> sycl::Result<()> {
    let expected: Vec<f32> = signal.to_vec()?.windows(WINDOW).map(mean).collect();
    assert_eq!(averages.to_vec()?, expected);
    Ok(())
}

fn debug(queue: &Queue, signal: &Buffer<f32>) -> sycl::Result<()> {
    let too_many = LEN - WINDOW + 2;
    let mut averages = Buffer::zeroed(queue, too_many)?;
    queue.parallel_for(too_many, smooth::bind(signal, &mut averages))?;
    let fault = queue.wait().unwrap_err();
    assert_eq!(fault.code(), Errc::Kernel);
    println!("{fault}");

    queue.parallel_for(too_many, find_overruns::bind(signal))?;
    queue.wait()
}

fn launch_tiled(
    queue: &Queue,
    signal: &Buffer<f32>,
    averages: &mut Buffer<f32>,
) -> sycl::Result<Event> {
    let range = NdRange::new(averages.len().next_multiple_of(GROUP), GROUP);
    let tile = sycl::local(GROUP + WINDOW - 1);
    queue.parallel_for(range, smooth_tiled::bind(signal, averages, tile))
}

fn tile(queue: &Queue, signal: &Buffer<f32>, averages: &Buffer<f32>) -> sycl::Result<()> {
    let mut tiled = Buffer::zeroed(queue, averages.len())?;
    launch_tiled(queue, signal, &mut tiled)?;
    assert_eq!(tiled.to_vec()?, averages.to_vec()?);
    Ok(())
}

fn time(device: &Device, signal: &Buffer<f32>) -> sycl::Result<()> {
    let count = LEN - WINDOW + 1;
    let queue = Queue::builder(device).profiling(true).build()?;
    let mut averages = Buffer::zeroed(&queue, count)?;
    let (mut plain, mut tiled) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        let event = queue.parallel_for(count, smooth::bind(signal, &mut averages))?;
        plain.push(event.profile()?.duration());
        let event = launch_tiled(&queue, signal, &mut averages)?;
        tiled.push(event.profile()?.duration());
    }
    plain.sort();
    tiled.sort();
    println!(
        "median of 5: plain {:.1?}, tiled {:.1?}",
        plain[2], tiled[2]
    );
    Ok(())
}

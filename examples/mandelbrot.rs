//! Draws the Mandelbrot set into a PNG file: `cargo run --example mandelbrot -- picture.png`.

use std::env;
use std::error::Error;
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};

use sycl::prelude::*;

const WIDTH: usize = 480;
const HEIGHT: usize = 360;
const MAX_STEPS: u32 = 100;

type Rgb = [u8; 3];

/// The step at which the orbit of `c` escapes, if it does.
#[device]
fn escape_time((c_re, c_im): (f32, f32)) -> Option<u32> {
    let (mut re, mut im) = (0.0, 0.0);
    for step in 0..MAX_STEPS {
        (re, im) = (re * re - im * im + c_re, 2.0 * re * im + c_im);
        if re * re + im * im > 4.0 {
            return Some(step);
        }
    }
    None
}

#[device]
fn colour_at([row, column]: [usize; 2]) -> Rgb {
    let scale = 3.2 / WIDTH as f32;
    let c = (column as f32 * scale - 2.3, 1.2 - row as f32 * scale);
    let Some(steps) = escape_time(c) else {
        return [0; 3];
    };
    let t = (steps as f32 / MAX_STEPS as f32).sqrt();
    // A cast saturates, as it does on the host.
    [2.0 * t * t, 1.4 * t, 0.3 + t].map(|channel| (255.0 * channel) as u8)
}

#[kernel]
fn paint(item: Item<2>, pixel: &mut Rgb) {
    *pixel = colour_at(item.id());
}

fn write_png(path: &Path, pixels: &[Rgb]) -> Result<(), png::EncodingError> {
    let file = BufWriter::new(File::create(path)?);
    let mut encoder = png::Encoder::new(file, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()
}

fn read_png(path: &Path) -> Result<Vec<Rgb>, png::DecodingError> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
    let mut pixels = vec![[0; 3]; WIDTH * HEIGHT];
    reader.next_frame(pixels.as_flattened_mut())?;
    Ok(pixels)
}

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo test` runs this too, with flags and filters that are no file's name.
    let given = env::args_os().nth(1).map(PathBuf::from);
    let path = given
        .filter(|path| path.extension().is_some_and(|extension| extension == "png"))
        .unwrap_or_else(|| env::temp_dir().join("mandelbrot.png"));

    let queue = Queue::new(&sycl::default_device()?)?;
    let mut pixels = Buffer::zeroed(&queue, WIDTH * HEIGHT)?;
    queue.parallel_for([HEIGHT, WIDTH], paint::bind(&mut pixels))?;
    write_png(&path, &pixels.to_vec()?)?;

    // Even the chaotic edge of the set is the same on every device as on the host.
    for (i, pixel) in read_png(&path)?.into_iter().enumerate() {
        assert_eq!(pixel, colour_at([i / WIDTH, i % WIDTH]), "pixel {i}");
    }
    println!("wrote {}", path.display());
    Ok(())
}

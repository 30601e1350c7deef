//! A bar for each time ratio, on a logarithmic axis.

use std::fmt::Write;

use super::{Figure, escaped};
use crate::Result;

const WIDTH: usize = 860;
const ROW: usize = 15;
/// The x of the ratio 1, where the bars start, and their length for each factor of two.
const EVEN: f64 = 590.0;
const DOUBLING: f64 = 100.0;
/// A bar of more doublings than this is cut off, and ends in a point.
const MAX_DOUBLINGS: f64 = 2.4;

pub fn draw(devices: &[Vec<Figure>]) -> Result<String> {
    let height = ROW * devices.iter().fold(4, |rows, figures| rows + figures.len() + 2);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="11">
<rect width="100%" height="100%" fill="white"/>
<text x="{EVEN}" y="{ROW}" text-anchor="middle">Our time over the baseline's. To the left is faster.</text>
"#
    );
    for doublings in -2..=2 {
        let (x, ratio) = (EVEN + f64::from(doublings) * DOUBLING, 2_f64.powi(doublings));
        let (label, top, bottom) = (2 * ROW + 4, 3 * ROW, height - ROW);
        writeln!(svg, r#"<text x="{x}" y="{label}" text-anchor="middle">{ratio}×</text>"#)?;
        writeln!(svg, r#"<path d="M{x} {top}V{bottom}" stroke="lightgray"/>"#)?;
    }
    let mut y = 2 * ROW;
    for figures in devices {
        y += 2 * ROW;
        let device = escaped(&figures[0].device);
        writeln!(svg, r#"<text x="8" y="{y}" font-weight="bold">{device}</text>"#)?;
        for figure in figures {
            y += ROW;
            let [work, baseline] = [&figure.work, &figure.baseline].map(|it| escaped(it));
            let baseline = format!(r#"<tspan fill="gray">/ {baseline}</tspan>"#);
            writeln!(svg, r#"<text x="20" y="{y}">{work} {baseline}</text>"#)?;
            writeln!(svg, "{}", bar(figure.time_ratio.log2(), y))?;
        }
    }
    Ok(svg + "</svg>\n")
}

fn bar(doublings: f64, bottom: usize) -> String {
    let shown = doublings.clamp(-MAX_DOUBLINGS, MAX_DOUBLINGS);
    let length = (shown.abs() * DOUBLING).max(1.0).copysign(shown);
    let point = if shown == doublings { 0.0 } else { 8_f64.copysign(shown) };
    let (colour, back) = (if doublings > 0.0 { "darkorange" } else { "steelblue" }, -point);
    format!(
        r#"<path d="M{EVEN} {bottom}h{length:.1}l{point} -5 {back} -5H{EVEN}z" fill="{colour}"/>"#
    )
}

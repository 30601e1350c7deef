//! Kernels that call collectives in nests of branches, loops and jumps. The argument `input` decides whether
//! the work-items agree, so one kernel faults in some launches and not in others.

use crate::random::Random;

/// A module with the `kernel`, and a function `launch` for it. With `SUB` its collectives are the sub-group's.
pub fn module(seed: u64) -> String {
    let mut generator = Generator { random: Random::new(seed), loops: 0 };
    let body = generator.statements(3) + &generator.statements(2);
    format!(
        "pub mod divergent_{seed} {{\nuse super::*;\n#[kernel]\n\
         fn kernel<const SUB: bool>(item: NdItem<1>, input: [u32; 4], out: &mut u32) {{\n\
         let own = item.local_linear_id() as u32;\nlet mut shared = input[0];\n*out = own;\n{body}}}\n\
         pub fn launch<const SUB: bool>(queue: &Queue, input: [u32; 4], out: &mut Buffer<u32>) \
         -> sycl::Result<Event> {{\n\
         queue.parallel_for(NdRange::new(out.len(), out.len()), kernel::<SUB>::bind(input, out))\n}}\n}}\n"
    )
}

struct Generator {
    random: Random,
    /// How many loops are around this point.
    loops: usize,
}

impl Generator {
    fn statements(&mut self, depth: usize) -> String {
        String::from_iter((0..1 + self.random.below(2)).map(|_| self.statement(depth) + "\n"))
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.random.below(10) {
            0..4 if depth > 0 => {
                let (condition, then) = (self.condition(), self.statements(depth - 1));
                let has_else = self.random.below(3) == 0;
                let otherwise = if has_else { self.statements(depth - 1) } else { String::new() };
                format!("if {condition} {{\n{then}}} else {{\n{otherwise}}}")
            }
            4 | 5 if depth > 0 => {
                let count = match self.random.below(2) {
                    0 => "2_u32".into(),
                    _ => format!("1 + {} % 2", self.number()),
                };
                self.loops += 1;
                let body = self.statements(depth - 1);
                self.loops -= 1;
                format!("for i{} in 0..{count} {{\n{body}}}", self.loops)
            }
            6 => {
                let jumps = &["return", "break", "continue"][..if self.loops > 0 { 3 } else { 1 }];
                format!("if {} {{ {}; }}", self.condition(), self.random.pick(jumps))
            }
            _ => self.collective(),
        }
    }

    /// Most are copies of one call, so that work-items on different paths often meet.
    fn collective(&mut self) -> String {
        let result = match self.random.below(12) {
            0 => return "if SUB { item.sub_group().all(true); } else { item.barrier(); }".into(),
            1 | 2 => return format!("wait::<SUB, {}>(item);", self.random.below(2)),
            3 => "total::<SUB, _>(item, *out, Maximum)",
            4 => {
                "if SUB { item.sub_group().broadcast(*out, 1) } else { item.group().broadcast(*out, 1) }"
            }
            _ => "total::<SUB, _>(item, *out, Plus)",
        };
        format!("shared = {result};\n*out = (*out * 31 + shared) % 1009;")
    }

    fn condition(&mut self) -> String {
        format!("{} % 2 == {}", self.number(), self.random.below(2))
    }

    fn number(&mut self) -> String {
        let input = format!("input[{}]", self.random.below(4));
        match self.random.below(6) {
            0 => input,
            1 => "shared".into(),
            2 | 3 if self.loops > 0 => {
                format!("(({input} >> own) + i{})", self.random.below(self.loops))
            }
            _ => format!("({input} >> own)"),
        }
    }
}

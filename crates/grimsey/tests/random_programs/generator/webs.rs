//! New objects that hold each other: cycles, chains, variable arguments, wrappers and streams.

use super::{Generator, Role, Type};

impl Generator {
    pub(super) fn web(&mut self, depth: u32) -> String {
        let body = match self.rng.u8(..10) {
            0..=4 => self.cycle(depth),
            5 | 6 => self.chain(),
            _ if self.frame.is_leaf || !self.afford(40) => self.chain(),
            7 => self.wrappers(),
            _ => self.stream(),
        };
        format!("{{\n{body}}}")
    }

    /// Each cell's `next` is one of the others, so any path of them can be followed.
    fn cycle(&mut self, depth: u32) -> String {
        let names: Vec<String> = (0..self.rng.u8(2..5)).map(|_| self.name("w")).collect();
        let path = |this: &mut Self| this.pick(&names) + &".next".repeat(this.rng.usize(..3));
        let mut text = String::new();
        for name in &names {
            text += &format!("Cell {name} = new Cell({}, {});\n", self.value(Type::Int, 0), self.value(Type::Long, 0));
        }
        for name in &names {
            text += &format!("{name}.next = {};\n", self.pick(&names));
        }
        for _ in 0..self.rng.u8(2..6) {
            let (a, b, k) = (path(self), path(self), self.name("k"));
            let step = match self.rng.u8(..10) {
                0 | 1 => format!("{a}.next = {b};"),
                2 => format!("add({a} == {b});"),
                3 => format!("synchronized ({a}) {{ if ({}) add({b}); {b}.s++; }}", self.rarely()),
                4 => format!("if ({}) escaped = {a};", self.rarely()),
                5 => format!("add(({} ? {a} : {b}).i);", self.condition(0)),
                6 => format!("add({a}.i + Long.toString(round).length() + {b}.i);"),
                _ => format!("{a}.{} += {b}.i + {};", self.word("i l b d"), self.value(Type::Int, 0)),
            };
            text += &match self.rng.u8(..8) {
                0 => format!("if ({}) {{ {step} }}\n", self.rarely()),
                1 => format!("if ({}) {{ {step} }}\n", self.condition(0)),
                2 | 3 if self.afford(4) => format!("for (int {k} = 0; {k} < (round & 3); {k}++) {{ {step} }}\n"),
                _ => step + "\n",
            };
        }
        let read = path(self) + ".i";
        self.declare(&read, Type::Int, Role::Place);
        let (middle, rare) = (self.statement(depth), self.rarely());
        format!("{text}{middle}if ({rare}) add({});\nadd({read} + {}.l);\n", path(self), path(self))
    }

    /// A loop whose turns an optimiser can count from the objects alone.
    fn chain(&mut self) -> String {
        let (each, count) = (self.name("c"), self.rng.u8(..5));
        let head = match self.rng.u8(..3) {
            0 => {
                let last = self.pick(&["(Cell) null", "(Cell) null", "new Cell()"]).to_owned();
                let first = (0..count).fold(last, |next, _| format!("new Cell({}, {next})", self.value(Type::Int, 0)));
                format!("for (Cell {each} = {first}; {each} != null; {each} = {each}.next)")
            }
            1 => {
                let cells: Vec<String> = (0..count).map(|_| self.cell(1)).collect();
                format!("for (Cell {each} : new Cell[] {{{}}})", cells.join(", "))
            }
            _ => {
                let values: Vec<String> = (0..count).map(|_| self.value(Type::Int, 0)).collect();
                return format!("add(java.util.Arrays.hashCode(new Object[] {{{}}}));\n", values.join(", "));
            }
        };
        self.declare(&format!("{each}.i"), Type::Int, Role::Place);
        let (leave, when) = (self.word("break continue si++"), self.condition(0));
        format!("{head} {{\nadd({each}.i);\nif ({when}) {leave};\nadd({});\n}}\n", self.value(Type::Int, 1))
    }

    fn wrappers(&mut self) -> String {
        let (name, k) = (self.name("both"), self.name("k"));
        let [a, b, c] = [(); 3].map(|()| self.lambda(None));
        let rewrite = if self.chance(40) { format!("{name}.rewrite(rare);\n") } else { String::new() };
        format!(
            "Both {name} = new Both({a}, new Both({b}, {c}));\n{rewrite}\
             for (int {k} = 0; {k} < (size & 7); {k}++) add({name}.applyAsInt({k} + round));\n"
        )
    }

    fn stream(&mut self) -> String {
        let captured = self.name("x");
        let mut text = format!("int {captured} = {};\n", self.value(Type::Int, 0));
        text += self.pick(&[
            "add(java.util.stream.IntStream.range(0, size & 7)",
            "add(java.util.Arrays.stream(FIXED, 2, 6)",
            "add(java.util.stream.Stream.of(1, round, skew).mapToInt(Integer::intValue)",
        ]);
        for _ in 0..self.rng.u8(..4) {
            text += &match self.rng.u8(..6) {
                0 => self.word(".limit(3) .skip(1) .sorted() .boxed().mapToInt(Integer::intValue)").into(),
                1 | 2 => format!(".filter({captured}f -> ({captured}f + {captured}) % divisor != 0)"),
                _ => format!(".map({})", self.lambda(Some(&captured))),
            };
        }
        format!("{text}{});\n", self.word(".sum() .sum() .max().orElse(-1) .findFirst().orElse(2) .toArray().length"))
    }
}

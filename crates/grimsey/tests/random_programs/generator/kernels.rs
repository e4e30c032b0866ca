//! Loops that may run in the lanes of vectors, over arrays that may be one.

use super::{Generator, Type};

const ELEMENTS: [Type; 7] = [Type::Byte, Type::Char, Type::Short, Type::Int, Type::Long, Type::Float, Type::Double];

/// The element types of the arrays `p`, `q` and `r`. The first two are alike.
type Arrays = [Type; 3];

impl Generator {
    /// The method `kernel<number>`, which runs such a loop on fresh arrays and adds up all that it has left.
    pub(super) fn kernel(&mut self, number: usize) -> String {
        let first = self.pick(&ELEMENTS);
        let arrays = [first, first, if self.rng.bool() { first } else { self.pick(&ELEMENTS) }];
        let [p, _, r] = arrays.map(Type::name);
        let [fresh_p, _, fresh_r] = arrays.map(|of| format!("Wide.{}.clone()", of.letter()));
        let gathered = self.pick(&[first, arrays[2], Type::Int, Type::Long]).promoted();
        let steps: String = (0..self.pick(&[1, 1, 2, 3])).map(|_| self.lane_statement(arrays, gathered)).collect();
        let header = self.pick(&[
            "int k = from; k < to; k++",
            "int k = from; k < to; k++",
            "int k = from; k <= to; k++",
            "int k = from; k != to; k++",
            "int k = to; k >= from; k--",
            "int k = to; k != from; k--",
        ]);
        let (start, size) = (self.constant(gathered), self.size());
        let (is_one, total) = (self.word("false round%3==0 round%3==0 round>70"), gathered.name());
        format!(
            "static {total} lanes{number}({p}[] p, {p}[] q, {r}[] r, int from, int to, int gap, int x) {{\n\
             {total} total = {start};\nfor ({header}) {{\n{steps}}}\nreturn total;\n}}\n\
             static void kernel{number}() {{\n\
             {p}[] p = {fresh_p}, q = {is_one} ? p : {fresh_p};\n{r}[] r = {fresh_r};\n\
             try {{\n\
             add(lanes{number}(p, q, r, 36 + round % 3, 2 + 3 * {size} + round * 29 % 77, round * 5 % 69 - 34, anInt(3)));\n\
             }} finally {{\nadd(java.util.Arrays.deepHashCode(new Object[] {{p, q, r}}));\n}}\n}}\n"
        )
    }

    fn lane_statement(&mut self, arrays: Arrays, gathered: Type) -> String {
        let depth = self.pick(&[0, 1, 1, 2, 2, 3]);
        if self.chance(65) {
            let (element, of) = self.lane_element(arrays, true);
            return format!("{element} = ({}) {};\n", of.name(), self.lane_value(arrays, of.promoted(), depth));
        }
        // Each turn has an element, so a loop that misses its limit ends by throwing.
        let (element, _) = self.lane_element(arrays, true);
        let mut value = format!("({}) {element}", gathered.name());
        if depth > 0 {
            value = format!("({value} {} {})", self.word("+ *"), self.lane_value(arrays, gathered, depth - 1));
        }
        let operator = self.word(if gathered.is_integer() { "+= += -= *= &= |= ^=" } else { "+=" });
        match self.rng.u8(..6) {
            0 | 1 => format!("total = Math.{}(total, {value});\n", self.word("min max")),
            2 => format!("if ({value} {} total) total = {value};\n", self.word("< > <= >=")),
            3 => format!("if ({element} > {}) total {operator} {value};\n", self.word("0 x k")),
            _ => format!("total {operator} {value};\n"),
        }
    }

    fn lane_element(&mut self, arrays: Arrays, must_move: bool) -> (String, Type) {
        let which = self.rng.usize(..3);
        let index = match self.rng.u8(..20) {
            0 if !must_move => self.word("40 from+gap"),
            1..=3 => "k + gap",
            4..=6 => self.word("k-1 k+1 k-3 k+4 k-8 k+8 k-16 k+31 k-32"),
            7 => "149 - k",
            _ => "k",
        };
        (format!("{}[{index}]", ["p", "q", "r"][which]), arrays[which])
    }

    fn lane_value(&mut self, arrays: Arrays, of: Type, depth: u32) -> String {
        let name = of.name();
        if depth == 0 {
            return match self.rng.u8(..10) {
                0 | 1 => self.constant(of),
                2 => format!("(({name}) {})", self.word("x x k (k*3)")),
                _ => format!("(({name}) {})", self.lane_element(arrays, false).0),
            };
        }
        let [a, b, c] = [depth - 1, depth - 1, 0].map(|depth| self.lane_value(arrays, of, depth));
        let text = match (of.is_integer(), self.rng.u8(..14)) {
            (_, 0) => format!("Math.{}({a}, {b})", self.word("min max")),
            (_, 1) => format!("{}({a})", self.word("Math.abs -")),
            (_, 2 | 3) => {
                let other = arrays[2].promoted();
                let [x, y] = [(); 2].map(|()| self.lane_value(arrays, other, 0));
                format!("{x} {} {y} ? {c} : {}", self.word("< <= == != > >="), self.word("0 1 x k"))
            }
            (_, 4) => {
                let other = self.pick(&ELEMENTS);
                format!("({}) {}", other.name(), self.lane_value(arrays, arrays[2].promoted(), depth - 1))
            }
            (true, 5 | 6) => format!("{a} {} {}", self.word("<< >> >>>"), self.word("1 7 8 15 31 33 x k")),
            (true, 7) => {
                let class = if of == Type::Int { "Integer" } else { "Long" };
                format!("{class}.rotate{}({a}, {})", self.word("Left Right"), self.word("0 5 32 x k"))
            }
            (true, _) => format!("{a} {} {b}", self.word("+ + - * & | ^")),
            (false, 5 | 6) => format!("Math.fma({a}, {b}, {c})"),
            (false, 7) => format!("Math.{}({a})", self.word("sqrt floor ceil rint")),
            (false, _) => format!("{a} {} {b}", self.word("+ - * /")),
        };
        format!("(({name}) ({text}))")
    }
}

//! Loops of every shape that an optimiser counts, and of some that it must not.

use super::{Generator, MAX_COST, Role, Type};

/// What a loop turns, roughly. Short ones are used where the method cannot afford that.
const TURNS: u32 = 14;
const SHORT_TURNS: u32 = 3;

/// `for (TYPE k = start; test; step)`.
struct Shape {
    counter: Type,
    start: String,
    test: String,
    step: String,
    indices: Vec<String>,
    /// Once upset, the counter can miss its limit.
    may_run_away: bool,
}

impl Generator {
    pub(super) fn counted_loop(&mut self, depth: u32) -> String {
        let room = MAX_COST.saturating_sub(self.frame.cost) / self.frame.turns;
        if room < 3 * SHORT_TURNS {
            return self.statement(0);
        }
        let (k, is_short) = (self.name("k"), room < 3 * TURNS || self.chance(15));
        let mut before = String::new();
        if self.chance(60) {
            let (name, element) = (self.name("a"), self.number());
            before += &format!("{}[] {name} = {};\n", element.name(), self.array(element));
            self.declare(&name, element.array(), Role::Variable);
        }
        let shape = if is_short { self.short_shape(&k) } else { self.shape(&k, &mut before) };
        self.declare(&format!("((int) {k})"), Type::Int, Role::Value);
        self.declare(&format!("{k}_"), Type::Int, Role::Label);
        for index in &shape.indices {
            self.declare(&format!("({index})"), Type::Int, Role::Index);
        }

        let turns = if is_short { SHORT_TURNS } else { TURNS };
        self.frame.turns *= turns;
        let mut body = String::new();
        if shape.may_run_away {
            before += &format!("int {k}fuel = 30;\n");
            body += &format!("if (--{k}fuel < 0) break;\n");
        }
        body += &self.block(depth);
        if self.chance(60) {
            let of = self.number();
            let total = self.target(of.promoted());
            body += &format!("{total} {} {}[{}];\n", self.word("+= -="), self.array(of), self.index());
        }
        if self.chance(25) {
            body += &format!("if ({}) {}\n{}", self.exit_condition(), self.jump(), self.statement(0));
        }
        self.frame.turns /= turns;

        let Shape { start, test, step, .. } = shape;
        let start = format!("{} {k} = {start}", shape.counter.name());
        match self.rng.u8(..8) {
            0 => format!(
                "{{\n{before}{start};\ndo {{\n{k}_: do {{\n{body}}} while (false);\n{step};\n}} while ({test}{});\nadd({k});\n}}",
                if shape.may_run_away { format!(" && {k}fuel >= 0") } else { String::new() }
            ),
            1 | 2 => format!("{{\n{before}{start};\n{k}_: for (; {test}; {step}) {{\n{body}}}\nadd({k});\n}}"),
            _ => format!("{{\n{before}{k}_: for ({start}; {test}; {step}) {{\n{body}}}\n}}"),
        }
    }

    fn short_shape(&mut self, k: &str) -> Shape {
        Shape {
            counter: Type::Int,
            start: "0".into(),
            test: format!("{k} < {}", self.word("1 2 3 4 (round&3)")),
            step: format!("{k}++"),
            indices: vec![k.into(), format!("{k} * 4 + 1")],
            may_run_away: false,
        }
    }

    /// At most 19 during warm-up, and small ever after.
    fn limit(&mut self, k: &str, before: &mut String) -> String {
        let limit = match self.rng.u8(..8) {
            0 => return self.word("7 8 16 17 19").into(),
            1 => {
                *before += &format!("int {k}end = {} & 15;\n", self.value(Type::Int, 0));
                return format!("{k}end");
            }
            2 | 3 => self.size(),
            _ => {
                let of = self.number();
                format!("{}.length", self.array(of))
            }
        };
        if self.rng.bool() {
            return limit;
        }
        *before += &format!("int {k}end = {limit};\n");
        format!("{k}end")
    }

    fn shape(&mut self, k: &str, before: &mut String) -> Shape {
        let (limit, stride) = (self.limit(k, before), self.pick(&[1, 1, 1, 1, 2, 3, 5]));
        let (up, down) = (format!("{k} += {stride}"), format!("{k} -= {stride}"));
        let mut indices = vec![k.to_owned()];
        let (mut counter, mut may_run_away) = (Type::Int, false);
        let (start, test, step) = match self.rng.u8(..18) {
            0..=2 => ("0".into(), format!("{k} < {limit}"), up),
            3 => {
                indices = vec![format!("18 - {k}"), format!("{limit} - 1 - {k}"), format!("{k} >> 1"), k.into()];
                ("0".into(), format!("{limit} > {k}"), up)
            }
            4 | 5 => {
                indices.extend([format!("{k} - 1"), format!("{k} + 1")]);
                (
                    "1".into(),
                    format!(
                        "{k} {}",
                        self.pick(&[format!("< {limit} - 1"), format!("<= {limit} - 2"), format!("+ 1 < {limit}")])
                    ),
                    up,
                )
            }
            6 | 7 => (format!("{limit} - 1"), format!("{k} {}", self.word(">=0 >0 >-1")), down),
            8 => {
                indices = vec![format!("{k} - 1")];
                (limit, format!("{k} > 0"), down)
            }
            9 => {
                may_run_away = true;
                if self.rng.bool() {
                    ("0".into(), format!("{k} != {limit}"), format!("{k}++"))
                } else {
                    (format!("{limit} - 1"), format!("{k} != -1"), format!("{k}--"))
                }
            }
            10 => {
                may_run_away = true;
                (self.skew(), format!("{k} <= {limit} - 1"), up)
            }
            // The last step overflows once the limit moves.
            11 | 12 => {
                let (edge, sign, test, step) =
                    if self.rng.bool() { ("0x7fffffff", "-", "<", up) } else { ("0x80000000", "+", ">", down) };
                *before += &format!("int {k}edge = {edge} {sign} ({} == 0 ? {stride} : 0);\n", self.skew());
                indices = vec![if sign == "-" { format!("{k} - 0x7ffffff2") } else { format!("{k} + 0x80000000") }];
                may_run_away = true;
                (format!("{edge} {sign} 13"), format!("{k} {test}{} {k}edge", self.pick(&["", "="])), step)
            }
            13 => {
                indices = vec![format!("2 * {k}"), format!("2 * {k} + 1")];
                ("0".into(), format!("{k} < {limit} / 2"), up)
            }
            14 => {
                counter = self.pick(&[Type::Long, Type::Long, Type::Byte, Type::Char, Type::Short]);
                indices = vec![format!("(int) {k}")];
                ("0".into(), format!("{k} < {limit}"), up)
            }
            15 => {
                may_run_away = true;
                let by = self.upset_by("divisor", &["divisor = 0;", "divisor = -1;"]);
                ("1".into(), format!("{k} < {limit}"), self.pick(&[format!("{k} += {by}"), format!("{k} <<= 1")]))
            }
            // Triangular, inside another loop.
            _ => match self.find(Type::Int, &[Role::Index]) {
                Some(outer) if self.rng.bool() => ("0".into(), format!("{k} < Math.min({outer}, 25)"), up),
                outer => {
                    may_run_away = outer.is_some();
                    (outer.unwrap_or("round & 7".into()), format!("{k} < {limit}"), up)
                }
            },
        };
        Shape { counter, start, test, step, indices, may_run_away }
    }
}

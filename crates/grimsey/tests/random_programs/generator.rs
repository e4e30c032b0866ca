//! Writes random Java programs that always end, and that fold all they compute into one sum.

use fastrand::Rng;

const METHODS: usize = 5;
const INTS: [&str; 16] = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "7",
    "10",
    "31",
    "32",
    "63",
    "-128",
    "255",
    "65536",
    "1000003",
    "0x7fffffff",
    "0x80000000",
];
const LONGS: [&str; 9] =
    ["0L", "1L", "-1L", "10L", "64L", "0xffffffffL", "-0x80000001L", "Long.MAX_VALUE", "Long.MIN_VALUE"];
const DOUBLES: [&str; 10] =
    ["0.0", "-0.0", "1.0", "-2.5", "0.1", "3e9", "-1e19", "1e-45", "Double.NaN", "Double.POSITIVE_INFINITY"];

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Int,
    Long,
    Float,
    Double,
}

const TYPES: [Type; 6] = [Type::Int, Type::Int, Type::Long, Type::Long, Type::Float, Type::Double];

impl Type {
    fn name(self) -> &'static str {
        ["int", "long", "float", "double"][self as usize]
    }
}

/// The class `Main`, which prints a line for each seed.
pub fn source(seeds: &[u64]) -> String {
    let programs: String =
        seeds.iter().map(|&seed| Generator { rng: Rng::with_seed(seed), method: 0 }.program(seed)).collect();
    let calls: String =
        seeds.iter().map(|seed| format!("System.out.println(\"seed {seed}: \" + P{seed}.run());\n")).collect();
    format!(
        "{}{programs}public class Main {{ public static void main(String[] args) {{\n{calls}}} }}\n",
        include_str!("Prelude.java")
    )
}

struct Generator {
    rng: Rng,
    /// It may call those with lower numbers.
    method: usize,
}

impl Generator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn program(&mut self, seed: u64) -> String {
        let mut text = format!("class P{seed} extends State {{\n");
        for method in 0..METHODS {
            self.method = method;
            let body: String = (0..6).map(|_| self.guarded(2)).collect();
            text += &format!(
                "static long m{method}(int i0, long l0, Node n0, float f0, double d0, int i1, Node n1) {{\n\
                 long l1 = l0 + 1; float f1 = -f0; double d1 = i0;\n{body}\
                 add(i0); add(i1); add(l1); add(f0); add(f1); add(d0); add(d1); add(n0); add(n1); return l0;\n}}\n"
            );
        }
        let tables = format!(
            "int[] is = {{{}}}; long[] ls = {{{}}}; double[] ds = {{{}}};",
            INTS.join(", "),
            LONGS.join(", "),
            DOUBLES.join(", ")
        );
        let arguments = "is[k % 16], ls[k % 9], nodes[k % 7], (float) ds[k % 10], ds[k / 3 % 10], k, nodes[k % 8]";
        let calls: String = (0..METHODS).map(|method| format!("add(m{method}({arguments})); ")).collect();
        text + &format!(
            "static long run() {{ reset(); {tables}\nfor (int k = 0; k < 90; k++) {{ {calls}}}\nreturn sum; }}\n}}\n"
        )
    }

    fn guarded(&mut self, depth: u32) -> String {
        format!("try {{ {} }} catch (RuntimeException e{depth}) {{ add(e{depth}); }}\n", self.statement(depth))
    }

    fn statement(&mut self, depth: u32) -> String {
        let kind = self.pick(&TYPES);
        match self.rng.usize(..if depth == 0 { 6 } else { 13 }) {
            0 | 1 => format!("{} = {};", self.local(kind), self.value(kind, 3)),
            2 => format!("{} {}= {};", self.place(kind), self.pick(&["+", "-", "*"]), self.value(kind, 2)),
            3 => format!("add({}); {}++;", self.value(kind, 3), self.place(kind)),
            4 => format!("{} = {};", self.pick(&["n0", "n1", "n0.next", "nodes[i1 & 3]"]), self.node()),
            5 => format!("{} = {};", self.pick(&["z", "n1.z", "za[i0 & 7]"]), self.condition(2)),
            6 | 7 => format!(
                "if ({}) {{ {} }} else {{ {} }}",
                self.condition(2),
                self.statement(depth - 1),
                self.statement(depth - 1)
            ),
            8 => format!(
                "for (int k{depth} = 0; k{depth} < 4; k{depth}++) {{ i1 += k{depth}; {} {} }}",
                self.guarded(depth - 1),
                self.statement(depth - 1)
            ),
            9 => {
                let (step, first) = (self.pick(&[1, 1, 2, 1000]), self.pick(&[0, -3, 5]));
                let case = |this: &mut Self, key: i32| {
                    format!("case {}: {} {} ", first + key * step, this.statement(0), this.pick(&["break;", ""]))
                };
                let cases: String = (0..self.rng.i32(1..8)).map(|key| case(self, key)).collect();
                format!(
                    "switch ({} % 9 * {step}) {{ {cases}default: {} }}",
                    self.value(Type::Int, 1),
                    self.statement(depth - 1)
                )
            }
            10 => format!("synchronized ({}) {{ {} }}", self.node(), self.statement(depth - 1)),
            11 => format!("try {{ {} }} finally {{ {} }}", self.statement(depth - 1), self.statement(0)),
            _ if self.method > 0 && depth == 2 => {
                let [int, long, float, double] =
                    [Type::Int, Type::Long, Type::Float, Type::Double].map(|kind| self.value(kind, 1));
                format!(
                    "l1 ^= m{}({int}, {long}, {}, {float}, {double}, i0, n0);",
                    self.rng.usize(..self.method),
                    self.node()
                )
            }
            _ => format!("((Object[]) new Node1[i0 % 5])[i1 & 1] = {};", self.node()),
        }
    }

    fn local(&mut self, kind: Type) -> String {
        format!("{}{}", &kind.name()[..1], self.rng.u8(..2))
    }

    /// A field or an element whose value has this type in an expression.
    fn place(&mut self, kind: Type) -> String {
        let letter = if kind == Type::Int { self.pick(&["b", "c", "s", "i"]) } else { &kind.name()[..1] };
        match self.rng.u8(..4) {
            0 => letter.into(),
            1 if kind == Type::Long => "n0.shared".into(),
            1 | 2 => format!("{}.{letter}", self.node()),
            _ => format!("{letter}a[{} & 7]", self.local(Type::Int)),
        }
    }

    fn node(&mut self) -> String {
        match self.rng.u8(..12) {
            0 => format!("new Node{}()", self.rng.u8(1..=5)),
            1 => format!("((Node{}) n0)", self.rng.u8(1..=3)),
            2 => "n0.next".into(),
            3 | 4 => format!("nodes[{} & 7]", self.local(Type::Int)),
            _ => format!("n{}", self.rng.u8(..2)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let kind = self.pick(&TYPES);
        match self.rng.u8(..8) {
            0 if depth > 0 => format!(
                "({} {} !{})",
                self.condition(depth - 1),
                self.pick(&["&&", "||", "^"]),
                self.condition(depth - 1)
            ),
            1 => format!(
                "((Object) {} instanceof {})",
                self.node(),
                self.pick(&["Node1", "Node3", "Cloneable", "Op", "Node[]"])
            ),
            2 => format!("((Object) {} == {})", self.node(), self.pick(&["null", "n1"])),
            3 => self.pick(&["z", "n0.z", "za[i1 & 7]"]).into(),
            _ => format!(
                "({} {} {})",
                self.value(kind, depth),
                self.pick(&["<", "<=", "==", "!=", ">", ">="]),
                self.value(kind, depth)
            ),
        }
    }

    fn value(&mut self, kind: Type, depth: u32) -> String {
        let is_integer = matches!(kind, Type::Int | Type::Long);
        let inner = depth.saturating_sub(1);
        let text = match self.rng.u8(..if depth == 0 { 5 } else { 17 }) {
            0..=2 => self.local(kind),
            3 => self.constant(kind),
            4 => format!("+{}", self.place(kind)),
            5..=8 => {
                let operator = self.pick(if is_integer {
                    &["+", "-", "*", "/", "%", "&", "|", "^"][..]
                } else {
                    &["+", "-", "*", "/", "%"]
                });
                let right = if self.rng.bool() { self.constant(kind) } else { self.value(kind, inner) };
                format!("{} {operator} ({right})", self.value(kind, inner))
            }
            9 if is_integer => format!(
                "{} {} {}",
                self.value(kind, inner),
                self.pick(&["<<", ">>", ">>>"]),
                self.value(Type::Int, inner)
            ),
            10 => {
                format!("{}{}", self.pick(if is_integer { &["-", "~"][..] } else { &["-"] }), self.value(kind, inner))
            }
            11 => format!("{} ? {} : {}", self.condition(inner), self.value(kind, inner), self.value(kind, inner)),
            12 => format!("{} = {}", self.local(kind), self.value(kind, inner)),
            13 | 14 => self.call(kind, inner),
            _ => {
                let (narrowing, from) = (
                    if kind == Type::Int { self.pick(&["", "(byte)", "(char)", "(short)"]) } else { "" },
                    self.pick(&TYPES),
                );
                format!("({}) {narrowing} {}", kind.name(), self.value(from, inner))
            }
        };
        format!("({text})")
    }

    fn constant(&mut self, kind: Type) -> String {
        match kind {
            Type::Int => self.pick(&INTS).into(),
            Type::Long => self.pick(&LONGS).into(),
            Type::Float => format!("(float) {}", self.pick(&DOUBLES)),
            Type::Double => self.pick(&DOUBLES).into(),
        }
    }

    fn call(&mut self, kind: Type, depth: u32) -> String {
        let [a, b, int] = [kind, kind, Type::Int].map(|kind| self.value(kind, depth));
        let class = if kind == Type::Int { "Integer" } else { "Long" };
        match (kind, self.rng.u8(..7)) {
            (_, 0) => format!("Math.{}({a}, {b})", self.pick(&["min", "max"])),
            (Type::Float | Type::Double, _) => format!("({}) Math.sqrt({a})", kind.name()),
            (_, 1) => format!("{class}.rotate{}({a}, {int})", self.pick(&["Left", "Right"])),
            (_, 2) => format!("({}) {class}.numberOf{}Zeros({a})", kind.name(), self.pick(&["Leading", "Trailing"])),
            (Type::Long, 3) => format!("Math.multiplyHigh({a}, {b})"),
            (Type::Long, _) => format!("{}.mix({a}, {int})", self.node()),
            (_, 3) => format!("{}.plain()", self.node()),
            (_, 4) => format!("((Op) {}).{}({a})", self.node(), self.pick(&["apply", "twice"])),
            _ => format!("{}.{}({a})", self.node(), self.pick(&["apply", "twice"])),
        }
    }
}

//! Arithmetic, conditions and calls. Each expression has exactly the type asked for, and needs no more brackets.

use super::{Generator, Method, Role, Type};

impl Generator {
    pub(super) fn value(&mut self, of: Type, depth: u32) -> String {
        match of {
            Type::Boolean => self.condition(depth),
            Type::Byte | Type::Char | Type::Short => {
                let from = self.number().promoted();
                format!("(({}) {})", of.name(), self.value(from, depth))
            }
            Type::Cell => self.cell(depth),
            Type::Node => self.node(),
            Type::Array(&element) => self.array(element),
            _ if depth == 0 => self.operand(of),
            _ => {
                let cost = self.frame.cost;
                let text = format!("({})", self.operation(of, depth - 1));
                if cost == self.frame.cost && text.len() < 50 && self.chance(30) {
                    self.declare(&text, of, Role::Value);
                }
                text
            }
        }
    }

    fn operand(&mut self, of: Type) -> String {
        let found = match self.rng.u8(..10) {
            0 => Some(self.constant(of)),
            1..=3 => None,
            _ => self.find(of, &[Role::Variable, Role::Value]),
        };
        found.unwrap_or_else(|| {
            let stored = Some(self.number()).filter(|stored| stored.promoted() == of).unwrap_or(of);
            let place = self.place(stored);
            if stored == of { place } else { format!("(+{place})") }
        })
    }

    fn operation(&mut self, of: Type, depth: u32) -> String {
        let (is_integer, name) = (of.is_integer(), of.name());
        match self.rng.u8(..22) {
            0 | 1 => return self.operand(of),
            2 if is_integer => return self.call(of, depth),
            _ => {}
        }
        let left = self.value(of, depth);
        match self.rng.u8(..20) {
            0..=6 => {
                let operator = self.word(if is_integer { "+ + - - * & | ^" } else { "+ - * /" });
                let right = if self.chance(35) { self.constant(of) } else { self.value(of, depth) };
                let [left, right] = if self.rng.bool() { [left, right] } else { [right, left] };
                format!("{left} {operator} {right}")
            }
            7 | 8 => format!("{left} {} {}", self.word("/ %"), self.divisor(of)),
            9 | 10 if is_integer => {
                let by = if self.chance(60) {
                    self.word("0 1 2 8 16 24 31 32 33 63 64 -1").into()
                } else {
                    self.operand(Type::Int)
                };
                let shifted = format!("{left} {} {by}", self.word("<< >> >>>"));
                match self.rng.u8(..5) {
                    0 => format!("({shifted}) {} {by}", self.word("<< >> >>>")),
                    1 => format!("({shifted}) | ({left} {} -({by}))", self.word("<< >>>")),
                    _ => shifted,
                }
            }
            11 => format!("{}{left}", self.word(if is_integer { "- ~" } else { "-" })),
            12 => format!("{} ? {left} : {}", self.condition(depth), self.value(of, depth)),
            // The shapes that become minimum, maximum and absolute value, or must not for NaN and -0.0.
            13 => {
                let other = self.operand(of);
                let otherwise = if self.chance(70) { other.clone() } else { format!("-{left}") };
                format!("{left} {} {other} ? {left} : {otherwise}", self.word("< <= > >= =="))
            }
            14 => match self.find(of, &[Role::Variable]) {
                Some(variable) if self.rng.bool() => format!("{variable}++ - {left}"),
                Some(variable) => format!("{variable} = {left}"),
                None => left,
            },
            15 | 16 => self.library_call(of, &left),
            17 => format!("({left} {0} {1}) {0} {2}", self.word("+ - *"), self.constant(of), self.constant(of)),
            18 => format!("({name}) ({}) {left}", self.pick(&Type::NUMBERS).name()),
            _ => {
                let from = self.number();
                format!("{left} + ({name}) {}", self.value(from, depth))
            }
        }
    }

    pub(super) fn divisor(&mut self, of: Type) -> String {
        match self.rng.u8(..8) {
            _ if self.is_wild() => self.operand(of),
            0 | 1 => self.upset_by("divisor", &["divisor = 0;", "divisor = -1;"]),
            2 if of.is_integer() => format!("({} | 1)", self.operand(of)),
            _ => Some(self.constant(of)).filter(|text| !["0", "0L"].contains(&text.as_str())).unwrap_or("(-1)".into()),
        }
    }

    fn library_call(&mut self, of: Type, a: &str) -> String {
        let (b, name) = (self.operand(of), of.name());
        let class = match of {
            Type::Int => "Integer",
            Type::Long => "Long",
            Type::Float => "Float",
            _ => "Double",
        };
        let call = match (of.is_integer(), self.rng.u8(..10)) {
            (_, 0 | 1) => format!("Math.{}({a}, {b})", self.word("min max")),
            (_, 2) => format!("Math.abs({a})"),
            (_, 3) => format!("{class}.compare({a}, {b})"),
            (_, 4) => format!("{class}.valueOf({a}).{}()", self.word("hashCode intValue longValue doubleValue")),
            (false, _) => format!("Math.{}({a})", self.word("sqrt floor ceil rint round signum")),
            (_, 5) => format!("{class}.rotate{}({a}, (int) {b})", self.word("Left Right")),
            (_, 6) => format!("Math.{}({a}, {})", self.word("floorDiv floorMod"), self.divisor(of)),
            (_, 7) if self.wildness > 0 => format!("Math.{}Exact({a}, {b})", self.word("add subtract multiply")),
            (_, 7) if of == Type::Long => format!("Math.multiplyHigh({a}, {b})"),
            _ => format!(
                "{class}.{}({a})",
                self.word("numberOfLeadingZeros numberOfTrailingZeros bitCount reverseBytes highestOneBit signum")
            ),
        };
        format!("({name}) {call}")
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        let of = self.number().promoted();
        let text = match self.rng.u8(..16) {
            0 | 1 if depth > 0 => {
                format!("{} {} !{}", self.condition(depth - 1), self.word("&& || ^ &"), self.condition(depth - 1))
            }
            2 => format!("{} instanceof {}", self.object(), self.word("A B C Op Cloneable Cell[]")),
            3 => format!(
                "{} {} {}",
                self.object(),
                self.word("== !="),
                if self.rng.bool() { "null".into() } else { self.cell(0) }
            ),
            4 => self.place(Type::Boolean),
            5 => self.rarely(),
            6 => format!("({} & {}) == 0", self.operand(Type::Int), self.word("1 3 8 0x80000000")),
            7 => format!("{0} >= 0 && {0} < {1}", self.operand(Type::Int), self.word("7 size i0s.length")),
            8 | 9 => self.find(Type::Boolean, &[Role::Variable, Role::Value]).unwrap_or("(round & 1) == 0".into()),
            10 | 11 => format!("{} {} {}", self.value(of, depth), self.word("< <= == != > >="), self.constant(of)),
            _ => format!("{} {} {}", self.value(of, depth), self.word("< <= == != > >="), self.operand(of)),
        };
        let text = format!("({text})");
        if depth == 0 && self.chance(40) {
            self.declare(&text, Type::Boolean, Role::Value);
        }
        text
    }

    /// A call whose result is cast to the numeric type `of`.
    pub(super) fn call(&mut self, of: Type, depth: u32) -> String {
        let choice = self.rng.u8(..12);
        let call = if self.frame.is_leaf || !self.afford(4) {
            format!("{}.plain()", self.cell(0))
        } else if choice < 6
            && let Some(method) = self.affordable_method()
        {
            self.call_of(&method, depth) + if method.result == Type::Cell { ".i" } else { "" }
        } else {
            let argument = self.value(Type::Int, depth);
            match choice {
                0 | 5 => format!("{}.mix({}, {argument})", self.node(), self.operand(Type::Long)),
                1 | 6 => format!("((Op) {}).{}({argument})", self.node(), self.word("apply twice")),
                7 => {
                    let upset = format!("op = {};", self.lambda(None));
                    format!("{}.{}({argument})", self.upset_by("op", &[&upset]), self.word("apply twice"))
                }
                8 => format!("{}.bump({argument})", self.cell(0)),
                9 => format!("{}.share({})", self.cell(0), self.divisor(Type::Int)),
                _ => format!("{}.{}({argument})", self.node(), self.word("apply apply twice")),
            }
        };
        format!("({}) {call}", of.name())
    }

    pub(super) fn affordable_method(&mut self) -> Option<Method> {
        let method = self.rng.choice(&self.methods)?.clone();
        (!self.frame.is_leaf && self.afford(method.cost)).then_some(method)
    }

    pub(super) fn call_of(&mut self, method: &Method, depth: u32) -> String {
        let mut arguments: Vec<_> = method.parameters.iter().map(|&of| self.value(of, depth)).collect();
        if method.is_recursive {
            arguments.push(self.word("1 3 round&3").into());
        }
        format!("{}({})", method.name, arguments.join(", "))
    }
}

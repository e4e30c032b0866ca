//! Statements. Each has a line of its own, so that stack traces tell them apart.

use super::{Generator, Role, Type};

#[derive(Clone, Copy)]
pub enum Kind {
    Assign,
    Store,
    Reload,
    Reference,
    Library,
    Call,
    Upset,
    Leave,
    Lambda,
    If,
    Thread,
    Switch,
    Loop,
    Try,
    Lock,
    ShortLife,
    Succession,
    Dynamic,
    Shortcut,
    Web,
}

impl Kind {
    pub const ALL: [Self; 26] = {
        use Kind::*;
        [
            Assign, Store, Reload, Reference, Library, Call, Upset, Upset, Leave, Lambda, If, If, Thread, Switch, Loop,
            Try, Try, Lock, ShortLife, ShortLife, Succession, Succession, Dynamic, Shortcut, Web, Web,
        ]
    };
}

impl Generator {
    pub(super) fn block(&mut self, depth: u32) -> String {
        self.scoped(|this| (0..this.rng.u8(1..=2)).map(|_| this.statement(depth)).collect())
    }

    pub(super) fn statement(&mut self, depth: u32) -> String {
        self.frame.cost += self.frame.turns;
        let (kind, of) = (self.kinds[self.rng.usize(..self.kinds.len())], self.number());
        // Every program needs what an optimiser mostly works on.
        let kind = match (depth, self.rng.u8(..10)) {
            (2.., 0 | 1) => Kind::Loop,
            (1.., 2) => Kind::ShortLife,
            (0, 0) if !self.frame.is_leaf => Kind::Call,
            _ => kind,
        };
        let inner = depth.saturating_sub(1);
        let text = match kind {
            Kind::If if depth > 0 => self.branch(inner),
            Kind::Thread if depth > 0 => self.scoped(|this| this.correlated_branches(inner)),
            Kind::Switch if depth > 0 => self.switch(),
            Kind::Loop if depth > 0 => self.scoped(|this| this.counted_loop(inner)),
            Kind::Try if depth > 0 => self.attempt(inner),
            Kind::Lock if depth > 0 => {
                let cell = self.cell(1);
                let check =
                    if self.chance(25) { format!("add(Thread.holdsLock({}));\n", self.cell(0)) } else { String::new() };
                format!("synchronized ({cell}) {{\n{}{check}}}", self.block(inner))
            }
            Kind::ShortLife if depth > 0 => self.scoped(|this| this.short_life(inner)),
            Kind::Lambda if !self.frame.is_leaf && self.afford(3) => {
                let (op, captured) = (self.name("op"), self.name("x"));
                let (value, lambda) = (self.value(Type::Int, 0), self.lambda(Some(&captured)));
                let call = format!("{op}.{}({})", self.word("apply twice"), self.value(Type::Int, 0));
                format!("{{\nint {captured} = {value};\nOp {op} = {lambda};\n{} += {call};\n}}", self.target(Type::Int))
            }
            Kind::Reference | Kind::ShortLife => self.reference_store(),
            Kind::Succession if depth > 0 => self.scoped(|this| this.succession(inner)),
            Kind::Dynamic if self.frame.result.is_some() && self.afford(10) => self.dynamic_call(),
            Kind::Web if depth > 0 => self.scoped(|this| this.web(inner)),
            Kind::Shortcut => self.shortcut(),
            Kind::Library => self.library_store(),
            Kind::Call => format!("{} += {};", self.target(of.promoted()), self.call(of.promoted(), 0)),
            Kind::Upset => self.upset_in_place(),
            Kind::Leave => format!("if ({}) {}", self.exit_condition(), self.jump()),
            Kind::Reload => self.reload(of),
            Kind::Store | Kind::Lock => self.store(of),
            _ => {
                let operator = self.word(if of.is_integer() { "= += -= ^=" } else { "= = += *=" });
                format!("{} {operator} {};", self.target(of.promoted()), self.value(of.promoted(), 2))
            }
        };
        text + "\n"
    }

    pub(super) fn target(&mut self, of: Type) -> String {
        self.find(of, &[Role::Variable]).unwrap_or_else(|| self.place(of))
    }

    fn store(&mut self, of: Type) -> String {
        match self.rng.u8(..10) {
            0 => format!("{} = {};", self.place(Type::Boolean), self.condition(1)),
            1 => format!("add({}{});", self.place(of), self.word("++ --")),
            2..=4 => {
                let operator = self.word(if of.is_integer() { "+= -= *= ^= |= >>>= <<=" } else { "+= -= *=" });
                format!("{} {operator} {};", self.place(of), self.value(of.promoted(), 1))
            }
            _ => format!("{} = {};", self.place(of), self.value(of, 1)),
        }
    }

    /// Reads a place on both sides of something that may write to it under another name.
    fn reload(&mut self, of: Type) -> String {
        let place = self.place(of);
        let first =
            if self.rng.bool() { format!("add({place});") } else { format!("{place} = {};", self.value(of, 0)) };
        let between = match self.rng.u8(..4) {
            0 => self.library_store(),
            1 => format!("add({});", self.call(Type::Int, 0)),
            _ if place.ends_with(']') => format!("{}[{}]++;", self.array(of), self.index()),
            _ => format!("{}.{}++;", self.cell(0), of.letter()),
        };
        format!("{first}\n{between}\n{} += {place};", self.target(of.promoted()))
    }

    pub(super) fn exit_condition(&mut self) -> String {
        if self.chance(60) { self.rarely() } else { self.condition(0) }
    }

    pub(super) fn jump(&mut self) -> String {
        match (self.rng.u8(..8), self.find(Type::Int, &[Role::Label]), self.frame.result) {
            (0..6, Some(label), _) => format!("{} {label};", self.word("break continue")),
            (0..3 | 6, _, Some(result)) => format!("return {};", self.value(result, 0)),
            (3, ..) => "trace(new Throwable());".into(),
            _ => format!("if ({}) throw new Oops({});", self.rarely(), self.value(Type::Int, 0)),
        }
    }

    fn branch(&mut self, depth: u32) -> String {
        let condition = if self.chance(35) { self.rarely() } else { self.condition(1) };
        let text = format!("if ({condition}) {{\n{}}}", self.block(depth));
        if self.rng.bool() { text } else { format!("{text} else {{\n{}}}", self.block(depth)) }
    }

    /// A branch whose outcome an earlier one decides, nearly always.
    fn correlated_branches(&mut self, depth: u32) -> String {
        let (flag, first) = (self.name("flag"), self.condition(0));
        let (set, other) = (self.statement(0), self.pick(&["0", "2", "round & 1"]));
        self.declare(&format!("({flag} == 1)"), Type::Boolean, Role::Value);
        let between = if self.rng.bool() { self.statement(0) } else { String::new() };
        format!(
            "{{\nint {flag} = {other};\nif ({first}) {{\n{flag} = 1;\n{set}}}\n{between}if ({flag} {}) {{\n{}}}\n}}",
            self.word("==1 !=0 >1 <=0"),
            self.block(depth)
        )
    }

    fn switch(&mut self) -> String {
        let (step, first) = (self.pick(&[1, 1, 1, 2, 1000]), self.pick(&[0, 0, -3, 5, i32::MAX - 2, i32::MIN]));
        let key = match self.rng.u8(..3) {
            0 => format!("({} ? 3 : round & 1)", self.rarely()),
            _ => format!("{} % 6", self.value(Type::Int, 0)),
        };
        let mut text = format!("switch ({key} * {step} + {first}) {{\n");
        for case in 0..self.rng.i32(2..6) {
            let body = if self.chance(25) { String::new() } else { self.statement(0) };
            text += &format!(
                "case {}: {body}{}",
                first.wrapping_add(case * step),
                self.pick(&["break;\n", "break;\n", ""])
            );
        }
        format!("{text}default: {}}}", self.statement(0))
    }

    pub(super) fn attempt(&mut self, depth: u32) -> String {
        let (mut text, e) = (format!("try {{\n{}}}", self.block(depth)), self.name("e"));
        let has_finally = self.chance(25);
        if !has_finally || self.rng.bool() {
            let class = self.word(
                "RuntimeException RuntimeException RuntimeException IndexOutOfBoundsException Oops \
                 NullPointerException ArithmeticException|ClassCastException|ArrayStoreException",
            );
            let handler = match self.rng.u8(..6) {
                _ if class == "Oops" => format!("add({e}.code);\n"),
                0 => self.statement(0),
                1 => format!("{}++;\nthrow {e};\n", self.target(Type::Int)),
                _ => format!("trace({e});\n"),
            };
            text += &format!(" catch ({class} {e}) {{\n{handler}}}");
        }
        if has_finally {
            text += &format!(" finally {{\n{}}}", self.statement(0));
        }
        text
    }
}

//! References, the fields and elements behind them, and objects that live briefly.

use super::{Generator, Role, Type};

impl Generator {
    /// A field or an element of exactly this type.
    pub(super) fn place(&mut self, of: Type) -> String {
        if self.chance(40)
            && let Some(place) = self.find(of, &[Role::Place])
        {
            return place;
        }
        let is_in_loop = self.frame.scope.iter().any(|item| item.role == Role::Index);
        let place = match self.rng.u8(..if is_in_loop { 20 } else { 10 }) {
            0 => format!("s{}", of.letter()),
            1 if matches!(of, Type::Int | Type::Long) && self.chance(40) => {
                format!("{}.v{}", self.cell(0), of.letter())
            }
            1..=6 => format!("{}.{}", self.cell(0), of.letter()),
            _ => format!("{}[{}]", self.array(of), self.index()),
        };
        self.declare(&place, of, Role::Place);
        place
    }

    fn int_variable(&mut self) -> String {
        self.find(Type::Int, &[Role::Variable]).unwrap_or("round".into())
    }

    pub(super) fn index(&mut self) -> String {
        let counted = if self.chance(85) { self.find(Type::Int, &[Role::Index]) } else { None };
        let index = counted.unwrap_or_else(|| match self.rng.u8(..6) {
            0 | 1 => self.word("0 1 2 18").into(),
            2 => format!("({} >>> 1) % 19", self.int_variable()),
            3 => format!("({} >>> 28)", self.int_variable()),
            _ => format!("({} & 15)", self.int_variable()),
        });
        match self.rng.u8(..10) {
            _ if self.is_wild() => format!("{} {}", self.int_variable(), self.word("%19 &31 >>27")),
            0 => format!("{index} + {}", self.skew()),
            _ => index,
        }
    }

    pub(super) fn array(&mut self, element: Type) -> String {
        if self.chance(65)
            && let Some(variable) = self.find(element.array(), &[Role::Variable])
        {
            return variable;
        }
        let (letter, which) = (element.letter(), self.rng.u8(..2));
        let (array, other) = (format!("{letter}{which}s"), format!("{letter}{}s", 1 - which));
        match self.rng.u8(..10) {
            0 if element == Type::Int => "FIXED".into(),
            1 if element == Type::Int => {
                let row = format!("grid[{} & 3]", self.index());
                self.upset_by(&row, &["grid[1] = null;", "grid[2] = new int[9];"])
            }
            _ => {
                let resized = format!("new {}[{}]", element.name(), self.word("0 1 11 18 18 20 33"));
                let replacement = self.pick(&[other.as_str(), &other, &resized, &resized, "null"]);
                self.upset_by(&array, &[&format!("{array} = {replacement};")])
            }
        }
    }

    pub(super) fn node(&mut self) -> String {
        let variable = if self.chance(60) { self.find(Type::Node, &[Role::Variable, Role::Value]) } else { None };
        let node = variable.unwrap_or_else(|| format!("nodes[{} & 3]", self.index()));
        if self.is_wild() { format!("((B) (A) {node})") } else { node }
    }

    pub(super) fn object(&mut self) -> String {
        match self.rng.u8(..5) {
            0 => format!("objects[{}]", self.index()),
            1 => self.thing(),
            2 => format!("(Object) {}", self.node()),
            _ => format!("(Object) {}{}", self.cell(0), self.pick(&["", "", ".next"])),
        }
    }

    fn thing(&mut self) -> String {
        self.upset_by("thing", &["thing = text;", "thing = null;", "thing = nodes;", "thing = nodes[1];"])
    }

    pub(super) fn cell(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 16 } else { 26 }) {
            _ if self.is_wild() => format!("{}.next", self.cell(0)),
            0 => self.word("ROOT escaped").into(),
            1 => self.upset_by("maybe", &["maybe = null;", "maybe = ROOT;", "maybe = nodes[0];"]),
            2 if self.rng.bool() => format!("((Cell) {})", self.thing()),
            2 | 3 => format!("{}.link()", self.cell(0)),
            4 | 5 => self.node(),
            6..16 => self.find(Type::Cell, &[Role::Variable]).unwrap_or_else(|| self.node()),
            16 | 17 => format!("({} ? {} : {})", self.condition(0), self.cell(depth - 1), self.cell(depth - 1)),
            18 | 19 => format!("{}.plus({})", self.cell(depth - 1), self.cell(0)),
            _ => self.new_cell(depth - 1),
        }
    }

    pub(super) fn new_cell(&mut self, depth: u32) -> String {
        match self.rng.u8(..7) {
            0 => format!("new {}()", self.word("Cell A")),
            1 | 2 => format!("new Cell({}, {})", self.value(Type::Int, 0), self.new_cell(0)),
            3 => format!("new Cell({}, {})", self.value(Type::Int, 0), self.cell(depth)),
            _ => format!("new Cell({}, {})", self.value(Type::Int, depth), self.value(Type::Long, 0)),
        }
    }

    /// Makes an object, works with it, and reads it after a point where compiled code may have to give up.
    pub(super) fn short_life(&mut self, depth: u32) -> String {
        let (name, of) = (self.name("t"), self.number());
        let (start, escape, end) = match self.rng.u8(..8) {
            0 | 1 => {
                let elements = [(); 3].map(|()| self.value(of, 0)).join(", ");
                let varying = format!("{} & 1", self.int_variable());
                let last = self.pick(&["2", "2", "2", &varying]);
                for index in ["0", "1", last] {
                    self.declare(&format!("{name}[{index}]"), of, Role::Place);
                }
                let skew = if self.chance(25) { self.skew() } else { "0".into() };
                (
                    format!("{}[] {name} = {{{elements}}};", of.name()),
                    format!("{}1s = {name};", of.letter()),
                    format!("add({name}[0] - {name}[1] + {name}[2 + {skew}] * {name}.length);"),
                )
            }
            2 => {
                let start = format!("Cell[] {name} = {{{}, {}}};", self.new_cell(0), self.cell(1));
                self.declare(&format!("{name}[0]"), Type::Cell, Role::Variable);
                self.declare(&format!("{name}[1]"), Type::Cell, Role::Variable);
                (
                    start,
                    format!("escaped = {name}[0];"),
                    format!("add({name}[0].i + {name}[1].l); add({name}[0] == {name}[1]);"),
                )
            }
            3 => {
                let value = self.value(Type::Int, 1);
                let start = format!("Integer {name} = {value} % 128, {name}w = {};", self.value(Type::Int, 0));
                self.declare(&format!("(+{name}w)"), Type::Int, Role::Value);
                (
                    start,
                    format!("thing = {name}w;"),
                    format!("add({name} == Integer.valueOf(+{name})); add({name}w + {name});"),
                )
            }
            _ => {
                let start = format!("Cell {name} = {};", self.new_cell(1));
                self.declare(&name, Type::Cell, Role::Variable);
                self.declare(&format!("{name}.i"), Type::Int, Role::Place);
                self.declare(&format!("{name}.{}", of.letter()), of, Role::Place);
                let end = format!("add({name}.{} + {name}.link().i); add({name} == escaped);", of.letter());
                (start, format!("{} = {name};", self.word("escaped escaped ROOT.next objects[3]")), end)
            }
        };
        let before = self.block(depth);
        let exit = if self.chance(60) { escape } else { "si++;".into() };
        let exit = format!("if ({}) {exit}", self.rarely());
        let exit = if start.starts_with("Cell t") && self.chance(30) {
            format!("synchronized ({name}) {{ {exit} }}")
        } else {
            exit
        };
        format!("{{\n{start}\n{before}{exit}\n{}{end}\n}}", self.statement(0))
    }

    pub(super) fn reference_store(&mut self) -> String {
        match self.rng.u8(..7) {
            0 | 1 => format!("{}.next = {};", self.cell(0), self.cell(1)),
            2 => {
                let objects = self
                    .upset_by("objects", &["objects = new A[19];", "objects = new Op[19];", "objects = new Cell[7];"]);
                format!("{objects}[{}] = {};", self.index(), self.cell(1))
            }
            3 => format!("nodes[{} & 3] = {};", self.index(), self.node()),
            4 => format!("{} = {};", self.find(Type::Node, &[Role::Variable]).unwrap_or("thing".into()), self.node()),
            _ => {
                format!("{} = {};", self.find(Type::Cell, &[Role::Variable]).unwrap_or("escaped".into()), self.cell(2))
            }
        }
    }

    /// Writes to the heap by other means than a store.
    pub(super) fn library_store(&mut self) -> String {
        let (of, int) = (self.number(), self.value(Type::Int, 0));
        match self.rng.u8(..10) {
            0 | 1 => {
                let (from, to) = (self.array(of), self.array(of));
                format!("System.arraycopy({from}, {int} & 3, {to}, {}, {});", self.word("0 1 4"), self.size())
            }
            2 => format!("java.util.Arrays.fill({}, 2, {}, {});", self.array(of), self.size(), self.value(of, 0)),
            3 => format!("{}1s = {}.clone();", of.letter(), self.array(of)),
            4 => format!("add((int) I.{}((Cell) {}, {int}));", self.word("getAndAdd getAndSet"), self.cell(0)),
            5 => format!("L.{}((Cell) {}, (long) {int});", self.word("set setRelease setVolatile"), self.cell(0)),
            6 => format!("add(ELEMENT.compareAndSet({}, {}, {int}, round));", self.array(Type::Int), self.index()),
            7 if self.frame.result.is_some() => {
                format!("add((int) SHARE.invokeExact((Cell) {}, {}));", self.cell(0), self.divisor(Type::Int))
            }
            8 => format!("add(new {}[{} - 3].length);", of.name(), self.size()),
            _ => {
                let text = self.upset_by("text", &["text = \"\\u0394 is not in Latin-1!\";", "text = \"short\";"]);
                format!("add({text}.charAt({}));", self.index())
            }
        }
    }
}

//! What an optimiser sees through: objects that replace each other, call sites that change, and calls that become nodes.

use super::{Generator, Role, Type};

impl Generator {
    /// Two variables get new objects, or each other's, in branches and loops. Sometimes one escapes.
    pub(super) fn succession(&mut self, depth: u32) -> String {
        let (a, b, k) = (self.name("u"), self.name("u"), self.name("k"));
        let (class, read) = self.pick(&[
            ("Cell", ".i"),
            ("Cell", ".i"),
            ("Pair", ".first()"),
            ("Integer", ".intValue()"),
            ("Long", ".intValue()"),
            ("Double", ".intValue()"),
        ]);
        let make = |this: &mut Self, from: &str| {
            let value = format!("{from} + {}", this.value(Type::Int, 0));
            match class {
                "Cell" | "Pair" => format!("new {class}({value}, {})", this.value(Type::Long, 0)),
                _ => format!("{class}.valueOf({value})"),
            }
        };
        let mut text = format!("{{\n{class} {a} = {}, {b} = {};\n", make(self, "1"), make(self, "2"));
        for name in [&a, &b] {
            self.declare(&format!("{name}{read}"), Type::Int, Role::Value);
        }
        let repeats = self.chance(60) && self.afford(12);
        if repeats {
            text += &format!("for (int {k} = 0; {k} < {}; {k}++) {{\n", self.word("3 (round&3) (size&3)+2"));
        }
        for _ in 0..self.rng.u8(1..4) {
            let (x, y) = if self.rng.bool() { (&a, &b) } else { (&b, &a) };
            let step = match self.rng.u8(..12) {
                0 => format!("{x} = {y};"),
                1 | 2 => format!("{{ {class} {k}old = {x}; {x} = {y}; {y} = {k}old; }}"),
                3 => format!("thing = {x};"),
                4 | 5 if class == "Cell" => format!("{x}.{} += {y}.i;", self.word("i l b d")),
                6 if class == "Cell" => format!("add({x}.bump(3)); add(thing == {x});"),
                4..=6 => format!("add({x}.equals({y}));"),
                _ => format!("{x} = {};", make(self, &format!("{y}{read}"))),
            };
            text += &match self.rng.u8(..5) {
                0 => format!("if ({}) {{ {step} }}\n", self.rarely()),
                1 => format!("if ({}) {{ {step} }}\n", self.condition(0)),
                2 => format!("if ((round + {x}{read}) % {} == 0) {{ {step} }}\n", self.word("2 3 11")),
                _ => step + "\n",
            };
        }
        if self.rng.bool() {
            text += &self.statement(if repeats { 0 } else { depth });
        }
        text += &format!("if ({}) si++;\n{}", self.rarely(), if repeats { "}\n" } else { "" });
        if class == "Cell" {
            text += &format!("if ({}) {{ add({a} == {b}); add({a}); add({b}); }}\n", self.rarely());
        }
        format!("{text}add({a}{read} * 31 + {b}{read});\n}}")
    }

    /// A call of the program's own call sites, which `sites` declares.
    pub(super) fn dynamic_call(&mut self) -> String {
        let change = match self.rng.u8(..5) {
            0 => "java.lang.invoke.SwitchPoint.invalidateAll(new java.lang.invoke.SwitchPoint[] {Sites.POINT});".into(),
            _ => format!("Sites.SITE.setTarget(Targets.ALL[{}]);", self.rng.u8(..4)),
        };
        let handle = self.word("Sites.CALL Sites.CALL Sites.GUARDED Sites.SITE.getTarget() Targets.ALL[round&3]");
        let handle = self.upset_by(handle, &[&change]);
        let call = format!("add((int) {handle}.invokeExact((Cell) {}, {}));", self.cell(0), self.value(Type::Int, 0));
        if self.chance(30) { format!("{call}\nif ({}) {change}\n{call}", self.rarely()) } else { call }
    }

    pub(super) fn sites(&mut self) -> String {
        format!(
            "static class Sites {{\n\
             static final java.lang.invoke.CallSite SITE = new java.lang.invoke.{}CallSite(Targets.ALL[{}]);\n\
             static final java.lang.invoke.SwitchPoint POINT = new java.lang.invoke.SwitchPoint();\n\
             static final java.lang.invoke.MethodHandle CALL = SITE.dynamicInvoker(), GUARDED = POINT.guardWithTest(CALL, SHARE);\n\
             }}\n",
            self.word("Mutable Mutable Volatile"),
            self.rng.u8(..4)
        )
    }

    pub(super) fn shortcut(&mut self) -> String {
        let (of, int) = (self.number(), self.value(Type::Int, 0));
        let class = |this: &mut Self| format!("Targets.CLASSES[(round + {}) % 11]", this.rng.u8(..11));
        match self.rng.u8(..8) {
            0..=2 => {
                let (from, to, skew) = (self.array(of), self.array(of), self.skew());
                let (start, count) = (self.word("0 1 3 12"), self.word("0 1 2 3 4 5 7"));
                format!("System.arraycopy({from}, ({int} & 3) + {skew}, {to}, {start}, {count});")
            }
            3 => {
                let (name, rows) = (self.name("m"), self.word("1 2 3"));
                format!(
                    "{{\n{0}[][] {name} = new {0}[{rows}][{1}];\n{name}[0][1]++;\n\
                     add({name}[{rows} - 1][1] + {name}[round % {rows}].length);\n}}",
                    of.name(),
                    self.size()
                )
            }
            4 => format!("add({}.isInstance({}));", class(self), self.object()),
            5 => format!("add({}.isAssignableFrom(Targets.CLASSES[({int} >>> 1) % 11]));", class(self)),
            6 if self.chance(30) => format!("add({}.getSuperclass() == {});", class(self), class(self)),
            6 => format!("add({}.{}());", class(self), self.word("isArray isInterface isPrimitive getModifiers")),
            7 if self.rng.bool() => {
                let (op, width) = (self.word("add subtract multiply"), self.word("int long"));
                format!("add(Math.{op}Exact(({width}) {int} >> {}, ({width}) {}));", self.word("0 9 20"), self.size())
            }
            _ => format!("add(Math.multiplyExact((long) {int}, {} * 0x100000001L + {}));", self.skew(), self.size()),
        }
    }
}

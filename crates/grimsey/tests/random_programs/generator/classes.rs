//! A program's methods, its class hierarchy, and the rounds that call them.

use super::{Frame, Generator, MAX_COST, Method, Role, Type};

impl Generator {
    pub(super) fn class(mut self) -> String {
        let mut members = self.hierarchy() + &self.sites();
        // Small methods to be inlined, and then the two that call them.
        for (statements, depth) in [(1, 1), (1, 2), (2, 2), (2, 3)] {
            members += &self.method(statements, depth);
        }
        let mut play = String::new();
        for call in 0..3 {
            let method = self.methods[call + 1].clone();
            let mut arguments: Vec<_> = method.parameters.iter().map(|&of| self.argument(of)).collect();
            if method.is_recursive {
                arguments.push("round & 3".into());
            }
            play += &format!("if (call == {call}) add({}({}));\n", method.name, arguments.join(", "));
        }
        for call in 0..3 {
            members += &self.kernel(call);
            play += &format!("if (call == {call} && round < 128) kernel{call}();\n");
        }
        let mut rounds: Vec<_> = (0..7).map(|_| self.late_round()).collect();
        rounds.sort_unstable();
        rounds.dedup();
        let upsets: String = rounds.iter().map(|round| format!("case {round}: {} break;\n", self.upset())).collect();
        let counters: String = (1..=self.counters).map(|counter| format!("static int count{counter};\n")).collect();
        let nodes = self.pick(&[
            "new A(), new A(), new A(), new A()",
            "new A(), new A(), new A(), new A()",
            "B.make(), B.make(), B.make(), B.make()",
            "new A(), B.make(), new A(), B.make()",
            "new A(), B.make(), C.make(), new A()",
        ]);
        let (seed, rounds, constant) = (self.seed, self.rounds, self.rng.i32(-9..99) | 1);
        format!(
            "class P{seed} extends State {{\n\
             static final int K = same({constant});\n\
             static final A[] nodes = {{{nodes}}};\n\
             static Op op = new A();\n\
             {counters}{members}\
             int rounds() {{ return {rounds}; }}\n\
             void restore() {{\n\
             for (int k = 0; k < 4; k++) {{ if (nodes[k] == null) nodes[k] = new A(); add(nodes[k]); nodes[k].d = nodes[k].f = k; }}\n\
             }}\n\
             static void upset() {{\nswitch (round) {{\n{upsets}}}\n}}\n\
             void play(int call) throws Throwable {{\nif (call == 0) upset();\n{play}}}\n}}\n"
        )
    }

    fn argument(&mut self, of: Type) -> String {
        let salt = self.rng.u8(..17);
        match of {
            Type::Int if self.chance(30) => "round".into(),
            Type::Long => format!("aLong({salt})"),
            Type::Float | Type::Double => format!("({}) aDouble({salt})", of.name()),
            Type::Cell | Type::Node => self.word("nodes[round&3] nodes[round&3] nodes[0] nodes[1]").into(),
            Type::Array(&element) => self.array(element),
            _ => format!("({}) anInt({salt})", of.name()),
        }
    }

    /// `Late` is loaded only by a change of phase, and in some programs so are `B` and `C`.
    fn hierarchy(&mut self) -> String {
        let mut text =
            "interface Op {\nint apply(int x);\ndefault int twice(int x) { return apply(apply(x)); }\n}\n".to_owned();
        text += &format!("static class A extends Cell implements Op {{\n{}{}}}\n", self.apply(false), self.mix(false));
        let late_parent = self.word("A A B");
        for (class, parent) in [("B", "A"), ("C", "B implements Cloneable"), ("Late", late_parent)] {
            // The factory's type keeps a verifier from loading the class early.
            text += &format!("static class {class} extends {parent} {{\nstatic A make() {{ return new {class}(); }}\n");
            if class == "Late" || self.chance(70) {
                text += &self.apply(true);
            }
            text += &match self.rng.u8(..6) {
                0 | 1 => self.mix(true),
                2 => "public int twice(int x) { return ~apply(x); }\n".into(),
                3 if class == "Late" => "Cell link() { return ROOT; }\n".into(),
                _ => String::new(),
            };
            text += "}\n";
        }
        text
    }

    fn leaf(&mut self, values: &[(&str, Type)], write: impl FnOnce(&mut Self) -> String) -> String {
        let frame = Frame { is_leaf: true, ..Frame::default() };
        let written = self.in_frame(frame, |this| {
            for &(name, of) in values {
                this.declare(name, of, Role::Value);
            }
            write(this)
        });
        written.0
    }

    fn apply(&mut self, overrides: bool) -> String {
        let lock = if self.chance(15) { "synchronized " } else { "" };
        self.leaf(&[("this", Type::Node), ("x", Type::Int)], |this| {
            let effect = if this.chance(35) { this.statement(0) } else { String::new() };
            let base = if overrides && this.chance(30) { "super.apply(x)" } else { "x" };
            format!("public {lock}int apply(int x) {{\n{effect}return {base} + {};\n}}\n", this.value(Type::Int, 1))
        })
    }

    fn mix(&mut self, overrides: bool) -> String {
        let base = if overrides && self.rng.bool() { "super.mix(y, x)" } else { "apply(x)" };
        let value = self.leaf(&[("this", Type::Node), ("y", Type::Long)], |this| this.value(Type::Long, 1));
        format!("long mix(long y, int x) {{\nreturn {base} ^ {value};\n}}\n")
    }

    pub(super) fn lambda(&mut self, captured: Option<&str>) -> String {
        let parameter = self.name("x");
        let values = [(captured.unwrap_or("K"), Type::Int), (&parameter, Type::Int)];
        format!("{parameter} -> {parameter} ^ {}", self.leaf(&values, |this| this.value(Type::Int, 1)))
    }

    fn any_type(&mut self) -> Type {
        match self.rng.u8(..8) {
            0 => Type::Cell,
            1 => Type::Node,
            2 => self.number().array(),
            _ => self.number(),
        }
    }

    fn method(&mut self, statements: u32, depth: u32) -> String {
        let mut parameters = vec![Type::Int, self.pick(&[Type::Cell, Type::Node])];
        parameters.extend((0..self.pick(&[0, 1, 1, 2, 3, 7])).map(|_| self.any_type()));
        self.rng.shuffle(&mut parameters);
        let result = if self.chance(20) { Type::Cell } else { self.number() };
        let (name, is_recursive) = (format!("m{}", self.methods.len()), statements == 1 && self.chance(20));
        let mut method = Method { name, parameters, result, cost: 0, is_recursive };
        let frame = Frame { result: Some(result), ..Frame::default() };
        // Recursion multiplies the cost, so it leaves less to spend.
        let spent = if is_recursive { MAX_COST * 3 / 4 } else { 0 };
        let (text, cost) =
            self.in_frame(Frame { cost: spent, ..frame }, |this| this.method_text(&method, statements, depth));
        method.cost = if is_recursive { 4 * (cost - spent) } else { cost };
        self.methods.push(method);
        text
    }

    fn method_text(&mut self, method: &Method, statements: u32, depth: u32) -> String {
        let mut variables: Vec<_> = method.parameters.iter().map(|&of| (self.name("p"), of)).collect();
        let mut declared: Vec<_> = variables.iter().map(|(name, of)| format!("{} {name}", of.name())).collect();
        if method.is_recursive {
            declared.push("int depth".into());
        }
        let lock = if self.chance(10) { "synchronized " } else { "" };
        let mut text = format!(
            "static {lock}{} {}({}) throws Throwable {{\n",
            method.result.name(),
            method.name,
            declared.join(", ")
        );
        for (name, of) in &variables {
            let (text, role) =
                if of.promoted() == *of { (name.clone(), Role::Variable) } else { (format!("(+{name})"), Role::Value) };
            self.declare(&text, of.promoted(), role);
        }
        for _ in 0..depth {
            let (name, of) = (self.name("v"), if self.chance(20) { Type::Cell } else { self.number().promoted() });
            let value = if of == Type::Cell { self.new_cell(0) } else { self.value(of, 0) };
            text += &format!("{} {name} = {value};\n", of.name());
            self.declare(&name, of, Role::Variable);
            variables.push((name, of));
        }
        for _ in 0..statements {
            text += &if depth > 1 && self.chance(25) { self.attempt(depth - 1) + "\n" } else { self.statement(depth) };
        }
        if method.is_recursive {
            let call = self.call_of(&Method { is_recursive: false, ..method.clone() }, 0);
            text += &format!("if (depth > 0) add({}, depth - 1));\n", &call[..call.len() - 1]);
        }
        // Some variables are left dead.
        for (name, of) in variables {
            match of {
                Type::Cell if self.chance(80) => text += &format!("add({name}.i + {name}.l);\n"),
                Type::Int | Type::Long | Type::Float | Type::Double if self.chance(85) => {
                    text += &format!("add({name});\n")
                }
                _ => {}
            }
        }
        format!("{text}return {};\n}}\n", self.value(method.result, 1))
    }
}

//! Writes random Java programs that always end, and that fold all they compute into one sum.
//!
//! A program behaves well while it warms up, so that an optimiser speculates on it, and then breaks those
//! speculations one by one. Each seed draws its own mix of types and statements: a narrow mix reaches cases that an
//! even one would dilute. `Prelude.java` holds what all programs share.

mod classes;
mod expressions;
mod kernels;
mod loops;
mod objects;
mod phases;
mod shortcuts;
mod statements;
mod types;
mod webs;

use fastrand::Rng;

use statements::Kind;
use types::Type;

/// About so many statements may run in one call of a method.
const MAX_COST: u32 = 700;

/// The source of the class `P<seed>`.
pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut numbers = vec![Type::Int, Type::Int];
    numbers.extend((0..3).map(|_| Type::NUMBERS[rng.usize(..Type::NUMBERS.len())]));
    let mut kinds = vec![Kind::Assign, Kind::Store, Kind::Loop, Kind::Call];
    kinds.extend((0..7).map(|_| Kind::ALL[rng.usize(..Kind::ALL.len())]));
    Generator {
        seed,
        // A few run long enough for a compiler in the background.
        rounds: if seed % 25 == 24 { 4800 } else { 128 },
        wildness: [0, 0, 1, 4][rng.usize(..4)],
        numbers,
        kinds,
        rng,
        methods: Vec::new(),
        upsets: Vec::new(),
        counters: 0,
        names: 0,
        frame: Frame::default(),
    }
    .class()
}

struct Generator {
    rng: Rng,
    seed: u64,
    rounds: u32,
    /// The percentage of operations that may fail from the first round on.
    wildness: u32,
    numbers: Vec<Type>,
    kinds: Vec<Kind>,
    /// Those written so far, which later ones may call.
    methods: Vec<Method>,
    /// Statements that would make some code written so far fail, or take a new path.
    upsets: Vec<String>,
    counters: u32,
    names: u32,
    frame: Frame,
}

#[derive(Clone)]
struct Method {
    name: String,
    parameters: Vec<Type>,
    result: Type,
    cost: u32,
    is_recursive: bool,
}

/// The method being written.
#[derive(Default)]
struct Frame {
    scope: Vec<Item>,
    /// `None` where `return` is not wanted.
    result: Option<Type>,
    /// Bodies of virtual methods and lambdas make no virtual calls, so that nothing recurses by chance.
    is_leaf: bool,
    /// How often the current statement runs in one call.
    turns: u32,
    cost: u32,
}

#[derive(Clone)]
struct Item {
    text: String,
    of: Type,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Variable,
    /// A field or element that was used before, to be used again.
    Place,
    /// A loop's counter, a captured value, or an expression that was used before.
    Value,
    /// Within the bounds of the shared arrays, until something is upset.
    Index,
    Label,
}

impl Generator {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn is_wild(&mut self) -> bool {
        self.chance(self.wildness)
    }

    /// One of this program's numeric types, which may be narrower than `int`.
    fn number(&mut self) -> Type {
        self.numbers[self.rng.usize(..self.numbers.len())]
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn declare(&mut self, text: &str, of: Type, role: Role) {
        self.frame.scope.push(Item { text: text.into(), of, role });
    }

    /// Something in scope, more likely a recent thing than an old one.
    fn find(&mut self, of: Type, roles: &[Role]) -> Option<String> {
        let found: Vec<_> =
            self.frame.scope.iter().filter(|item| item.of == of && roles.contains(&item.role)).collect();
        let count = found.len();
        (count > 0).then(|| found[self.rng.usize(..count).max(self.rng.usize(..count))].text.clone())
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.frame.scope.len();
        let text = write(self);
        self.frame.scope.truncate(outer);
        text
    }

    /// Writes the body of another method, and returns it with its cost.
    fn in_frame(&mut self, frame: Frame, write: impl FnOnce(&mut Self) -> String) -> (String, u32) {
        let outer = std::mem::replace(&mut self.frame, Frame { turns: 1, ..frame });
        let text = write(self);
        (text, std::mem::replace(&mut self.frame, outer).cost + 1)
    }

    /// Charges the method for work at the current statement, unless that would make it too slow.
    fn afford(&mut self, cost: u32) -> bool {
        let total = self.frame.cost + cost * self.frame.turns;
        if total <= MAX_COST {
            self.frame.cost = total;
        }
        total <= MAX_COST
    }
}

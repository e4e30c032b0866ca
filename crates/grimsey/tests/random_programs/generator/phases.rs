//! Changes of phase: what first happens after the code around it has been compiled.

use super::{Generator, Role, Type};

impl Generator {
    /// Returns `text`, and notes statements that would change what it does.
    pub(super) fn upset_by(&mut self, text: &str, upsets: &[&str]) -> String {
        let upset = self.pick(upsets);
        self.upsets.push(upset.into());
        text.into()
    }

    /// Zero during warm-up.
    pub(super) fn skew(&mut self) -> String {
        self.upset_by(
            "skew",
            &["skew = 1;", "skew = 1;", "skew = -1;", "skew = 8;", "skew = 0x7fffffff;", "skew = 0x80000000;"],
        )
    }

    /// Twelve during warm-up, and never large.
    pub(super) fn size(&mut self) -> String {
        self.upset_by("size", &["size = 0;", "size = 1;", "size = -3;", "size = 19;", "size = 20;", "size = 23;"])
    }

    pub(super) fn late_round(&mut self) -> u32 {
        self.rng.u32(self.rounds / 6..self.rounds - 2)
    }

    /// A condition that is false during warm-up.
    pub(super) fn rarely(&mut self) -> String {
        let round = self.late_round();
        match (self.rng.u8(..6), self.find(Type::Int, &[Role::Index])) {
            (0, _) => self.upset_by("rare", &["rare = true;"]),
            (1, _) => {
                self.counters += 1;
                format!("++count{} == {}", self.counters, self.rng.u32(..round * self.frame.turns) + 20)
            }
            (2, _) => format!("round > {round}"),
            (_, Some(index)) => format!("{index} == {} & round >= {round}", self.rng.u8(1..6)),
            _ => format!("round == {round}"),
        }
    }

    /// A statement that upsets something, or brings in a class.
    pub(super) fn upset(&mut self) -> String {
        if !self.upsets.is_empty() && self.chance(70) {
            return self.upsets.swap_remove(self.rng.usize(..self.upsets.len()));
        }
        let node = self.word("Late.make() Late.make() B.make() C.make() null nodes[0]");
        format!("nodes[{}] = {node};", self.rng.u8(..4))
    }

    /// Changes the phase while the method is running.
    pub(super) fn upset_in_place(&mut self) -> String {
        if self.chance(35) {
            let (round, class) = (self.late_round(), self.word("Late Late B C"));
            format!("arrive({round}, nodes, \"P{}${class}\");", self.seed)
        } else {
            format!("if ({}) {}", self.rarely(), self.upset())
        }
    }
}

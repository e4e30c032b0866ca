//! Lowers a DEX method to the register bytecode.
//!
//! 1. [`graph`] decodes the method and cuts it into blocks.
//! 2. [`types`] finds the reachable blocks, and what each register may be read as on entry to them.
//! 3. [`emit`] checks and translates each reachable instruction. A zero is written to both banks.
//! 4. [`prune`] drops the constants that nothing reads, which settles the bank of each zero.
//!
//! Only a value's bank and width are inferred. That an `int` is no `float` is not checked, and the classes of
//! references are left to [`crate::verify`].

mod emit;
mod frame;
mod graph;
mod linking;
mod locals;
mod prune;
mod shape;
mod symbols;
mod types;

use grimsey_dex::{DexFile, EncodedMethod, FieldIndex, Instruction, MethodIndex, Opcode};

use super::DexClasses;
use crate::{Body, Error, MemberRef, Result, access, descriptor};
use emit::Emitter;
use graph::Graph;
use shape::Category;
use types::EntryTypes;

pub(super) fn lower<'a>(
    classes: &'a DexClasses<'a>,
    method: &EncodedMethod,
    is_absent: Option<&dyn Fn(MemberRef) -> bool>,
    is_stepwise: bool,
) -> Result<Body<'a>> {
    let code = classes.dex.code(method)?.ok_or_else(|| refuse(0, "the method has no code"))?;
    let signature = classes.signature(classes.dex.method(method.method)?.proto)?;
    let has_receiver = method.flags as u16 & access::STATIC == 0;
    let categories = Category::of_arguments(has_receiver, signature);
    if code.ins > code.registers || categories.clone().map(Category::width).sum::<u32>() != code.ins.into() {
        return Err(refuse(0, "the argument registers do not fit the method's descriptor"));
    }
    let parameters = categories.scan(u32::from(code.registers - code.ins), |next, category| {
        Some((std::mem::replace(next, *next + category.width()), category))
    });

    let budget = &mut Budget::new();
    let must_throw =
        is_absent.map(|is_absent| |insn: &Instruction| uses(&classes.dex, insn, is_absent).unwrap_or(false));
    let graph = Graph::new(code, must_throw, budget)?;
    let types = EntryTypes::infer(&graph, parameters.clone(), budget)?;
    let mut draft =
        Emitter::new(classes, &graph, Category::of_letter(signature.result), is_stepwise).run(parameters, &types)?;
    draft.body.locals = locals::find(&graph.code, &draft, classes.is_release_build());
    prune::finish(draft, is_stepwise, budget)
}

/// Whether an instruction names a member that passes the test.
fn uses(dex: &DexFile, insn: &Instruction, test: &dyn Fn(MemberRef) -> bool) -> grimsey_dex::Result<bool> {
    let (class, name, descriptor) = if (Opcode::Iget..=Opcode::SputShort).contains(&insn.opcode) {
        let field = dex.field(FieldIndex(insn.index))?;
        (field.class, field.name, dex.descriptor(field.field_type)?.to_vec())
    } else if (Opcode::InvokeVirtual..=Opcode::InvokeInterfaceRange).contains(&insn.opcode) {
        let method = dex.method(MethodIndex(insn.index))?;
        (method.class, method.name, dex.method_descriptor(method.proto)?)
    } else {
        return Ok(false);
    };
    Ok(test(MemberRef {
        class: descriptor::class_name(dex.descriptor(class)?),
        name: dex.string(name)?,
        descriptor: &descriptor,
    }))
}

#[cold]
fn refuse(pc: u32, cause: impl ToString) -> Error {
    Error::Verify { pc, cause: cause.to_string() }
}

/// Bounds the work that can grow faster than a method does, in units of one register's type merged once.
struct Budget(usize);

impl Budget {
    /// What it costs to visit an instruction again.
    const VISIT: usize = 32;
    /// What it costs to keep a handler or a switch case, which instructions can share in the file.
    const TABLE_ENTRY: usize = 256;

    fn new() -> Self {
        Self(1 << 31)
    }

    fn spend(&mut self, units: usize) -> Result<()> {
        let left = self.0.checked_sub(units);
        self.0 = left.ok_or_else(|| refuse(0, "the method's control flow is too complex to analyse"))?;
        Ok(())
    }
}

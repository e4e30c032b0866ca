//! Calls of methods, routines and services, and the ways from them to handlers.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, AbiParam, BlockArg, ExceptionTableItem, InstBuilder};
use cranelift_codegen::isa::CallConv;
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{PoolEntry, Service};
use smallvec::SmallVec;

use super::references::{Form, Held};
use super::{Lowerer, MEMORY, machine_type, passed_type};
use crate::ir::*;

type Types = SmallVec<[clif::Type; 6]>;
type Words = SmallVec<[clif::Value; 8]>;

/// Of a signature.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape(CallConv, Types, Types);

impl Lowerer<'_> {
    pub fn signature(
        &mut self,
        convention: CallConv,
        arguments: &[clif::Value],
        results: &[clif::Type],
    ) -> clif::SigRef {
        let shape = Shape(
            convention,
            arguments.iter().map(|&argument| self.function.dfg.value_type(argument)).collect(),
            results.into(),
        );
        *self.signatures.entry(shape).or_insert_with_key(|Shape(call_conv, parameters, results)| {
            let [params, returns] =
                [parameters, results].map(|types| types.iter().copied().map(AbiParam::new).collect());
            self.function.import_signature(clif::Signature { params, returns, call_conv: *call_conv })
        })
    }

    pub fn helper(&mut self, thread: clif::Value, helper: Helper) -> clif::Value {
        self.ins().load(I64, MEMORY, thread, helper.offset())
    }

    /// Puts a request in the thread's buffer, and returns the helper's address.
    fn request(&mut self, helper: Helper, service: Service, operands: &[clif::Value]) -> clif::Value {
        let (thread, service) = (self.thread(), self.ins().iconst(I64, service as i64));
        self.write_buffer(thread, 0, &[service]);
        self.write_buffer(thread, 1, operands);
        self.helper(thread, helper)
    }

    /// Calls a helper that keeps all registers, and leaves its result in the buffer.
    pub fn ask(&mut self, helper: Helper, service: Service, operands: &[clif::Value]) -> clif::Inst {
        let target = self.request(helper, service, operands);
        self.call_bare(target)
    }

    pub fn call_bare(&mut self, target: clif::Value) -> clif::Inst {
        let signature = self.signature(CallConv::PreserveAll, &[], &[]);
        self.ins().call_indirect(signature, target, &[])
    }

    /// Returns the arguments that go in registers, after `first`.
    fn pass(&mut self, first: clif::Value, mut words: Words) -> Words {
        if words.len() > abi::REGISTER_ARGUMENTS {
            let thread = self.thread();
            self.write_buffer(thread, abi::REGISTER_ARGUMENTS, &words[abi::REGISTER_ARGUMENTS..]);
            words.truncate(abi::REGISTER_ARGUMENTS);
        }
        words.insert(0, first);
        words
    }

    pub fn call(&mut self, block: BlockId, value: Value) {
        let node = &self.graph[value];
        let words: Words = node.args.iter().map(|&argument| self.passed(argument)).collect();
        let results: Types = Some(node.ty).filter(|&ty| ty != Ty::Void).map(passed_type).into_iter().collect();
        if let Op::Routine(method, _) = node.op {
            let routine = self.context.vm.routine(method).expect("building has found the routine");
            let thread = self.thread();
            let (arguments, target) =
                (self.pass(thread, words), self.ins().load(I64, MEMORY, thread, routine.offset()));
            let signature = self.signature(CallConv::SystemV, &arguments, &[passed_type(node.ty), I64]);
            let call = self.ins().call_indirect(signature, target, &arguments);
            let &[result, declined] = self.function.dfg.inst_results(call) else {
                unreachable!("the signature has two results")
            };
            self.declined = Some(declined);
            return self.take_result(value, result);
        }
        let callee = match node.op {
            Op::Call(_, Route::Vtable(offset)) => {
                let receiver = self.address(node.args[0]);
                let class = self.class_address(receiver);
                Some(self.ins().uload32(MEMORY, class, offset as i32))
            }
            // A stub needs no id.
            Op::Call(_, Route::Stub(offset)) => {
                let holder = self.address(node.args[node.args.len() - 1]);
                Some(self.ins().load(I64, MEMORY, holder, offset as i32))
            }
            _ => None,
        };
        self.forget_dead(self.position + 1);
        let live = self.prepare_safepoint();
        let (target, arguments) = match node.op {
            Op::Call(method, route) => {
                let callee = callee.unwrap_or_else(|| self.pooled(PoolEntry::Method(method)));
                let arguments = self.pass(callee, words);
                let target = match route {
                    Route::Itable => {
                        let thread = self.thread();
                        self.helper(thread, Helper::InterfaceCall)
                    }
                    Route::Stub(_) => callee,
                    _ => self.ins().load(I64, MEMORY, callee, 0),
                };
                (target, arguments)
            }
            Op::Service(service) => (self.request(Helper::Service, service, &words), Words::new()),
            _ => unreachable!("the node is a call"),
        };
        let signature = self.signature(CallConv::SystemV, &arguments, &results);
        let Op::Catch(handlers) = self.graph[self.graph[block].nodes[self.position + 1]].op else {
            let call = self.ins().call_indirect(signature, target, &arguments);
            self.note_site(call, node.place, live, None);
            if let Some(&result) = self.function.dfg.inst_results(call).first() {
                self.take_result(value, result);
            }
            return;
        };

        let targets = self.start_successors(block);
        let returned = self.function.dfg.block_call(targets[0], &[BlockArg::TryCallRet(0)][..results.len()]);
        let landings = targets[1..].iter().zip(0..).map(|(&landing, tag)| {
            ExceptionTableItem::Tag(clif::ExceptionTag::from_u32(tag), self.function.dfg.block_call(landing, &[]))
        });
        let table = clif::ExceptionTableData::new(signature, returned, landings.collect::<Vec<_>>());
        let table = self.function.dfg.exception_tables.push(table);
        let call = self.ins().try_call_indirect(target, &arguments, table);
        self.note_site(call, node.place, live, Some(handlers));
        if let Some(&ty) = results.first() {
            let result = self.function.dfg.append_block_param(targets[0], ty);
            self.block = targets[0];
            match (node.ty, &mut self.starts[self.graph[block].successors[0].index()]) {
                (Ty::Ref, Some(start)) => start.held.push(Held::new(value, Form::Compressed, result)),
                _ => self.take_result(value, result),
            }
        }
    }

    fn take_result(&mut self, value: Value, result: clif::Value) {
        let result = self.reinterpret(result, machine_type(self.graph[value].ty));
        self.define(value, result);
    }

    pub fn take_exception(&mut self) -> clif::Value {
        let (thread, null) = (self.thread(), self.int(0));
        let exception = self.ins().uload32(MEMORY, thread, abi::EXCEPTION);
        self.ins().store(MEMORY, null, thread, abi::EXCEPTION);
        exception
    }
}

//! Hand-built graphs for what the test language leaves out: calls, slow paths and specialized predicates.

use crate::builder::{Compiled, Emitter};
use crate::language::{Instruction::*, Writer, boolean, show};
use crate::random::{BINARY, NUMBERS};
use crate::runtime::*;
use kickdown_backend::Options;
use kickdown_ir::tagged::{self, from_double, from_int32, from_number};
use kickdown_ir::*;

const CLASS: AliasClass = AliasClass::FIRST_FREE;

/// Compiles a function of arguments with these types.
fn function(runtime: &mut Runtime, types: &[Type], body: impl FnOnce(&mut Emitter, &[Value]) -> Value) -> usize {
    let mut e = Emitter::new();
    let arguments: Vec<_> = types.iter().enumerate().map(|(index, &ty)| e.argument(index as u16, ty)).collect();
    let result = body(&mut e, &arguments);
    runtime.install(&e.finish(result), &Options::default())
}

fn integers(count: i32) -> Vec<u64> {
    (0..count).map(from_int32).collect()
}

#[test]
fn calls_pass_any_number_of_arguments() {
    let mut runtime = Runtime::new();
    let callee = function(&mut runtime, &[Type::VALUE; 6], |e, arguments| {
        let null = e.constant(tagged::UNDEFINED);
        let inputs: Vec<_> = [null, null].into_iter().chain(arguments.iter().rev().copied()).collect();
        e.add(Op::CallScript(Callee::Unknown), &inputs)
    });
    let direct = callee + runtime.installed.as_ref().unwrap().0.direct_entry as usize;
    let code = runtime.cell(0, [0, callee as u64, direct as u64]);
    let closure = runtime.cell(header(0, CLOSURE), [code, 0, 0]);
    for kind in [Callee::Unknown, Callee::Known { entry: code as usize + 24, parameter_count: 6 }] {
        for count in 0..8 {
            let caller =
                function(&mut runtime, &[Type::VALUE; 9], |e, all| e.add(Op::CallScript(kind), &all[..2 + count]));
            let arguments = [vec![closure, tagged::NULL], integers(7)].concat();
            assert_eq!(runtime.call(caller, &arguments), from_int32(6));
            let passed = (0..6).rev().map(|index| if index < count { index.to_string() } else { "undefined".into() });
            assert_eq!(runtime.log.pop().unwrap(), format!("undefined {}", passed.collect::<Vec<_>>().join(" ")));
        }
    }
    let stub = runtime.call_stub;
    assert_eq!(runtime.call(stub, &integers(1000)), from_int32(1000));
}

#[test]
fn a_frame_is_found_from_the_exit_stack() {
    extern "C" fn walk(runtime: &mut Runtime, arguments: u64, list: u64, count: usize) -> u64 {
        let (code, block) = runtime.installed.as_ref().unwrap();
        let origin = code.call_origin((peek::<usize>(runtime.exit_stack - 8) - block.address()) as u32);
        let found = origin == Some(Origin { frame: 1, pc: 2 })
            && runtime.exit_stack + u64::from(code.frame_size) + 16 == arguments;
        boolean(found && count == 2 && peek::<[u64; 2]>(list) == peek::<[u64; 2]>(arguments))
    }
    let mut runtime = Runtime::new();
    let entry = function(&mut runtime, &[Type::VALUE; 2], |e, two| {
        let all = e.typed(Op::Parameter(Parameter::Arguments), &[], Type::INTERNAL);
        let walk = routine("walk", walk as _, &[Rep::Word], Rep::Tagged);
        let walk = e.graph.function(&RuntimeFunction {
            takes_runtime: true,
            variadic: true,
            failure: Failure::Throws,
            ..walk
        });
        let call = e.add(Op::CallRuntime(walk), &[all, two[0], two[1]]);
        e.graph[call].origin = Origin { frame: 1, pc: 2 };
        call
    });
    assert_eq!(runtime.call(entry, &integers(2)), tagged::TRUE);
}

#[test]
fn a_throw_can_be_branched_on() {
    let mut runtime = Runtime::new();
    let entry = function(&mut runtime, &[Type::VALUE], |e, callee| {
        let call = e.add(Op::CallScript(Callee::Unknown), &[callee[0]; 2]);
        e.graph[call].on_throw = OnThrow::Branch;
        let threw = e.add(Op::Threw, &[call]);
        e.add(Op::Branch, &[threw]);
        let arms = [e.successor(), e.successor()];
        e.block = arms[0];
        e.add(Op::Return, callee);
        e.block = arms[1];
        call
    });
    assert_eq!(
        [tagged::NULL, tagged::TRUE].map(|callee| runtime.call(entry, &[callee])),
        [tagged::NULL, from_int32(0)]
    );
}

#[test]
fn interrupts_are_taken_at_entries_and_back_edges() {
    for with_call in [false, true] {
        let mut writer = Writer::default();
        writer.count(6, 1, |w| _ = w.add(if with_call { Observe(7, 6) } else { Binary(NumberOp::Add, 0, 0, 6) }));
        writer.add(Return(0));
        let arguments = [from_double(0.5), from_int32(3)];
        let mut runtime = Compiled::new(writer.0, &[&arguments], &Options::default()).runtime;
        let entry = runtime.installed.as_ref().unwrap().1.address();
        for (throws, result) in [(false, if with_call { "0.5" } else { "3.5" }), (true, "exception")] {
            (runtime.stack_limit, runtime.interrupts_throw, runtime.log) = (usize::MAX, throws, Vec::new());
            assert_eq!(show(runtime.call(entry, &arguments)), result);
            assert_eq!(runtime.log[0], "interrupt");
        }
    }
}

#[test]
fn the_barrier_remembers_cells_and_marks_cards() {
    let mut runtime = Runtime::new();
    let entry = function(&mut runtime, &[Type::INTERNAL, Type::VALUE], |e, inputs| {
        let (field, index) = (Field { offset: 8, class: CLASS, memory: Memory::Tagged }, e.graph.number(1.0));
        e.add(Op::StoreElement { field, barrier: true }, &[inputs[0], inputs[0], index, inputs[1]]);
        inputs[1]
    });
    for (state, is_cell, remembered, cards) in
        [(0, true, 0, 0), (1, false, 0, 0), (1, true, 1, 0), (CARDED, true, 0, 0x100)]
    {
        let cell = runtime.cell(2 | u64::from(state) << 40, [0; 3]);
        let value = if is_cell { cell } else { tagged::NULL };
        assert_eq!(runtime.call(entry, &[cell, value]), value);
        assert_eq!(peek::<[u64; 3]>(cell + 8), [0, value, cards]);
        assert_eq!(std::mem::take(&mut runtime.barriers), vec![(cell, cell + 16); remembered]);
    }
}

#[test]
fn an_element_access_holds_on_to_its_owner() {
    /// Whether the frame or a preserved register has the address that is one less than the argument.
    #[unsafe(naked)]
    extern "C" fn finds(_: u64) -> u32 {
        std::arch::naked_asm!(
            "dec rdi",
            "mov eax, 1",
            "cmp rbx, rdi",
            "je 3f",
            "cmp r12, rdi",
            "je 3f",
            "cmp r15, rdi",
            "je 3f",
            "mov rcx, rsp",
            "2: cmp [rcx], rdi",
            "je 3f",
            "add rcx, 8",
            "cmp rcx, rbp",
            "jb 2b",
            "xor eax, eax",
            "3: ret"
        )
    }
    for keep_owners_alive in [true, false] {
        let mut runtime = Runtime::new();
        let owner = runtime.cell(0, [runtime.elements, 0, 0]);
        let mut e = Emitter::new();
        let (cell, hidden) = (e.argument(0, Type::OBJECT), e.argument(1, Type::INTERNAL));
        let field = |offset, memory| Field { offset, class: CLASS, memory };
        let data = e.typed(Op::Load(field(8, Memory::Word)), &[cell], Type::INTERNAL);
        let scan = e.graph.function(&routine("finds", finds as _, &[Rep::Word], Rep::I32));
        let (found, zero) = (e.typed(Op::CallRuntime(scan), &[hidden], Type::INT32), e.graph.number(0.0));
        e.add(Op::StoreElement { field: field(0, Memory::I32), barrier: false }, &[cell, data, zero, found]);
        let entry = runtime.install(&e.finish(found), &Options { keep_owners_alive, ..Options::default() });
        assert_eq!(runtime.call(entry, &[owner, owner + 1]), from_int32(keep_owners_alive.into()));
    }
}

#[test]
fn a_switch_jumps_through_its_table() {
    let mut runtime = Runtime::new();
    let entry = function(&mut runtime, &[Type::INT32], |e, value| {
        e.add(Op::Switch { first: -1 }, value);
        let cases: Vec<_> = (0..4).map(|_| e.successor()).collect();
        for (case, &block) in cases[..3].iter().enumerate() {
            e.block = block;
            let result = e.graph.number(case as f64);
            e.add(Op::Return, &[result]);
        }
        e.block = cases[3];
        e.graph.number(3.0)
    });
    assert_eq!(
        [-2, -1, 0, 1, 2].map(|value| runtime.call(entry, &[from_int32(value)])),
        [3, 0, 1, 2, 3].map(from_int32)
    );
}

#[test]
fn fields_hold_numbers_in_their_own_encoding() {
    use Memory::*;
    let mut runtime = Runtime::new();
    let (hole, foreign) = (tagged::HOLE_NAN, u64::MAX - 1);
    for (from, bits, to, expected) in [
        (TaggedInt32, from_int32(-3), TaggedDouble, from_double(-3.0)),
        (TaggedDouble, from_double(-3.0), TaggedInt32, from_int32(-3)),
        (TaggedNumber, from_int32(2), Double, 2f64.to_bits()),
        (U32, u32::MAX.into(), TaggedNumber, from_double(u32::MAX.into())),
        (Double, hole, Double, hole),
        (F64, hole, Double, f64::NAN.to_bits()),
        (F64, foreign, TaggedDouble, from_double(f64::NAN)),
        (F32, foreign >> 32, Tagged, from_double(f64::NAN)),
    ] {
        let cell = runtime.cell(0, [bits, 0, 0]);
        let entry = function(&mut runtime, &[Type::OBJECT], |e, cell| {
            let value = e.add(Op::Load(Field { offset: 8, class: CLASS, memory: from }), cell);
            e.add(
                Op::Store { field: Field { offset: 16, class: CLASS, memory: to }, barrier: false },
                &[cell[0], value],
            );
            if from == Double { e.add(Op::IsHoleNan, &[value]) } else { e.graph.boolean(true) }
        });
        assert_eq!((runtime.call(entry, &[cell]), peek(cell + 16)), (tagged::TRUE, expected), "{from:?} to {to:?}");
    }
}

#[test]
fn predicates_agree_under_every_input_type() {
    let mut runtime = Runtime::new();
    let mut cell = |kind, flags: u8, contents: u64| {
        runtime.cell(header(0, kind) | u64::from(flags) << 48, [contents.min(1), contents, 0])
    };
    // Each has its kinds, its truth, and a number that it shares with what it equals.
    let samples = [
        (tagged::UNDEFINED, Kinds::UNDEFINED, false, 0.0),
        (tagged::NULL, Kinds::NULL, false, 1.0),
        (tagged::FALSE, Kinds::FALSE, false, 2.0),
        (tagged::TRUE, Kinds::TRUE, true, 3.0),
        (from_int32(0), Kinds::NUMBER, false, 4.0),
        (from_double(-0.0), Kinds::NUMBER, false, 4.0),
        (from_int32(-1), Kinds::NUMBER, true, 5.0),
        (from_double(-1.0), Kinds::NUMBER, true, 5.0),
        (from_double(f64::NAN), Kinds::NUMBER, false, f64::NAN),
        (cell(STRING, INTERNED, 0), Kinds::STRING, false, 6.0),
        (cell(STRING, INTERNED, 1), Kinds::STRING, true, 7.0),
        (cell(STRING, 0, 1), Kinds::STRING, true, 7.0),
        (cell(STRING, INTERNED, 2), Kinds::STRING, true, 8.0),
        (cell(SYMBOL, 0, 0), Kinds::SYMBOL, true, 9.0),
        (cell(BIGINT, 0, 0), Kinds::BIGINT, false, 10.0),
        (cell(BIGINT, 0, 1), Kinds::BIGINT, true, 11.0),
        (cell(BIGINT, 0, 1), Kinds::BIGINT, true, 11.0),
        (cell(OBJECT, 0, 0), Kinds::OTHER_OBJECT, true, 12.0),
        (cell(LAST_OBJECT, 0, 0), Kinds::OTHER_OBJECT, true, 13.0),
        (cell(CLOSURE + 1, 0, 0), Kinds::CALLABLE, true, 14.0),
    ];
    let mut state = 1u32;
    let mut some_kinds = || {
        state = state.wrapping_mul(1664525).wrapping_add(1013904223);
        let kinds = Kinds((state >> 16) as u16).and(Kinds::VALUE).without(Kinds::NUMBER);
        if state & 0x1000 == 0 { kinds } else { kinds | Kinds::NUMBER }
    };
    for _ in 0..300 {
        let (left, right) = (some_kinds(), some_kinds());
        let types = [left, right].map(Type::of);
        let [is_kind, truth] =
            [Op::IsKind(right), Op::ToBoolean].map(|op| function(&mut runtime, &types, |e, x| e.add(op, &x[..1])));
        let equal = function(&mut runtime, &types, |e, both| e.add(Op::StrictEqual, both));
        for a in samples.iter().filter(|sample| sample.1.is(left)) {
            assert_eq!(runtime.call(is_kind, &[a.0]), boolean(a.1.is(right)), "{} of {left} in {right}", a.1);
            assert_eq!(runtime.call(truth, &[a.0]), boolean(a.2), "{} of {left}", a.1);
            for b in samples.iter().filter(|sample| sample.1.is(right)) {
                assert_eq!(
                    runtime.call(equal, &[a.0, b.0]),
                    boolean(a.3 == b.3),
                    "{} of {left} = {} of {right}",
                    a.1,
                    b.1
                );
            }
        }
    }
}

#[test]
fn arithmetic_agrees_on_edge_cases_under_every_input_type() {
    let mut runtime = Runtime::new();
    let types = [Type::NATURAL, Type::INT32, Type::UINT32, Type::NUMBER];
    let within = |ty| NUMBERS.iter().copied().filter(move |&number| Type::of_number(number).is(ty));
    for (&op, truncated, left) in
        BINARY.iter().flat_map(|op| types.iter().flat_map(move |&ty| [(op, false, ty), (op, true, ty)]))
    {
        let constants = NUMBERS.iter().map(|&number| Type::of_number(number));
        for right in types.into_iter().chain(constants) {
            let entry = function(&mut runtime, &[left, right], |e, both| {
                let exact = e.add(Op::Number(op), both);
                if truncated { e.add(Op::NumberUnary(NumberUnary::ToInt32), &[exact]) } else { exact }
            });
            for (a, b) in within(left).flat_map(|a| within(right).map(move |b| (a, b))) {
                let exact = op.evaluate(a, b).unwrap();
                let expected = from_number(if truncated { to_int32(exact).into() } else { exact });
                let actual = runtime.call(entry, &[a, b].map(from_number));
                assert_eq!(show(actual), show(expected), "{a} {op:?} {b} as {left} and {right}");
            }
        }
    }
}

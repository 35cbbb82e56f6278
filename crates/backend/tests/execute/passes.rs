//! For each optimization: the answer, the graph, that the code stays, and a case where it must not apply.

use crate::builder::{Compiled, Emitter, GLOBAL};
use crate::language::{Instruction::*, TEMPORARY, Writer};
use crate::runtime::{Runtime, routine};
use kickdown_backend::Options;
use kickdown_ir::{NumberOp::*, *};

const MAX: f64 = i32::MAX as f64;

fn numbers(values: &[f64]) -> Vec<u64> {
    values.iter().map(|&value| tagged::from_number(value)).collect()
}

/// Compiles a program that returns register 0, and checks that it stays compiled on what it was trained on.
fn compile(training: &[u64], write: impl FnOnce(&mut Writer) -> &mut Writer) -> Compiled {
    let mut writer = Writer::default();
    write(&mut writer).add(Return(0));
    let mut compiled = Compiled::new(writer.0, &[training], &Options::default());
    println!("{}{}", compiled.graph, compiled.runtime.disassembly());
    assert_eq!(compiled.run(training), None);
    compiled
}

#[test]
fn a_counted_loop_has_no_checks_or_boxes() {
    let mut sum = compile(&numbers(&[0.0, 10.0]), |w| {
        w.count(6, 1, |w| _ = w.add(Binary(Add, 0, 0, 6)).with_constant(BitOr, 0, 0, 0.0))
    });
    for name in ["Check", "Overflow", "ox"] {
        assert_eq!(sum.count(name).1, 0, "{name}");
    }
    assert_eq!(sum.run(&numbers(&[MAX, 100.0])), None);
    assert_eq!(sum.run(&numbers(&[0.5, 3.0])), Some(ExitReason::Hoisted));
}

#[test]
fn a_sum_that_is_not_truncated_keeps_its_check() {
    let mut sum = compile(&numbers(&[0.0, 10.0]), |w| w.count(6, 1, |w| _ = w.add(Binary(Add, 0, 0, 6))));
    assert_eq!(sum.count("Overflow"), (1, 1));
    assert_eq!(sum.run(&numbers(&[MAX - 5.0, 10.0])), Some(ExitReason::Overflow));
}

#[test]
fn an_exit_recomputes_a_truncated_sum() {
    let mut code = compile(&numbers(&[1.0, 2.0, 3.0]), |w| {
        w.add(Binary(Add, 0, 0, 1)).add(Binary(Add, 0, 0, 2)).with_constant(BitOr, 0, 0, 0.0)
    });
    assert_eq!((code.count("Overflow").0, code.count("VirtualNumber").0), (0, 1));
    assert_eq!(code.run(&numbers(&[MAX, MAX, 1.0])), None);
    assert_eq!(code.run(&numbers(&[MAX, MAX, -0.5])), Some(ExitReason::NotInt32));
}

#[test]
fn a_product_wraps_only_where_a_double_would_be_exact() {
    let training = numbers(&[MAX, MAX]);
    let small = compile(&training, |w| w.with_constant(Mul, 0, 0, 31.0).with_constant(Shr, 0, 0, 0.0));
    assert_eq!((small.count("Int32Mul").0, small.count("Float64").0), (1, 0));
    let large = compile(&training, |w| w.add(Binary(Mul, 0, 0, 1)).with_constant(Shr, 0, 0, 0.0));
    assert_eq!(large.count("Float64Mul").0, 1);
}

#[test]
fn the_floor_of_a_quotient_is_an_integer_division() {
    let floor = |divisor| {
        compile(&numbers(&[-7.0]), |w| w.with_constant(Div, 0, 0, divisor).add(Unary(NumberUnary::Floor, 0, 0)))
    };
    assert_eq!((floor(10.0).count("Float64").0, floor(4.0).count("Div").0), (0, 0));
    assert_eq!(floor(-10.0).count("Float64Floor").0, 1);
}

#[test]
fn bounds_checks_go_under_a_loop_condition() {
    let sum = |limit| {
        compile(&numbers(&[0.5]), |w| {
            w.number(1, limit).count(6, 1, |w| {
                w.with_constant(Min, 7, 6, 15.0).add(GetElement(Memory::U8, 7, if limit > 16.0 { 7 } else { 6 }));
                w.add(Binary(Add, 0, 0, 7));
            })
        })
    };
    assert_eq!((sum(16.0).count("CheckBounds").0, sum(20.0).count("CheckBounds").0), (0, 0));
    let mut unknown = compile(&numbers(&[0.0, 4.0]), |w| w.count(6, 1, |w| _ = w.add(GetElement(Memory::U8, 0, 6))));
    assert_eq!(unknown.count("CheckBounds"), (1, 1));
    assert_eq!(unknown.run(&numbers(&[0.0, 17.0])), Some(ExitReason::OutOfBounds));
}

#[test]
fn loads_and_shape_checks_leave_a_loop_that_does_not_write_them() {
    let sum = |extra| {
        compile(&[tagged::from_int32(0), tagged::from_int32(4), GLOBAL], |w| {
            w.count(6, 1, |w| _ = w.add(Get(7, 2, 0)).add(Binary(Add, 0, 0, 7)).add(extra))
        })
    };
    let inside = |code: Compiled| (code.count("Load").1, code.count("CheckShape").1);
    assert_eq!(inside(sum(Set(2, 1, 0))), (0, 0));
    assert_eq!(inside(sum(Set(2, 0, 6))), (1, 0));
    assert_eq!(inside(sum(Observe(7, 6))), (1, 1));
}

#[test]
fn a_store_is_forwarded_unless_another_cell_may_be_the_same() {
    let loads = |between| {
        let training = [tagged::from_int32(7), GLOBAL, GLOBAL];
        compile(&training, |w| w.add(Set(1, 0, 0)).add(between).add(Get(0, 1, 0))).count("Load").0
    };
    assert_eq!([Set(2, 1, 3), New(6, 3, 3), Set(2, 0, 3), Observe(6, 3)].map(loads), [0, 0, 1, 1]);
}

#[test]
fn a_cell_that_does_not_escape_is_made_only_by_an_exit() {
    let program = |last| {
        compile(&numbers(&[1.0, 5.0, 1.0]), |w| {
            w.add(New(8, 0, 0)).add(New(9, 0, 8)).add(Set(8, 2, 9));
            w.count(6, 1, |w| _ = w.add(Get(7, 8, 0)).add(Binary(Add, 7, 7, 2)).add(Set(8, 0, 7)).add(Observe(7, 6)));
            w.add(last).add(Get(8, 9, 1)).add(Get(0, 8, 0))
        })
    };
    let mut local = program(Observe(7, 1));
    assert_eq!((local.count("Allocate").0, local.count("Store").0), (0, 0));
    assert_eq!(local.run(&numbers(&[MAX - 2.0, 5.0, 1.0])), Some(ExitReason::Overflow));
    assert_eq!(program(Observe(7, 9)).count("Allocate").0, 2);
}

#[test]
fn barriers_stay_only_for_cells_stored_into_older_cells() {
    let barriers = |write: fn(&mut Writer) -> &mut Writer| compile(&[GLOBAL, GLOBAL], write).count("barrier").0;
    assert_eq!(barriers(|w| w.add(New(0, 1, 1)).add(Get(6, 1, 0)).add(Set(0, 2, 1))), 0);
    assert_eq!(barriers(|w| w.add(Not(1, 1)).add(Set(0, 2, 1))), 0);
    assert_eq!(barriers(|w| w.add(New(0, 1, 1)).add(New(1, 0, 0)).add(Set(0, 2, 1))), 1);
}

#[test]
fn a_merged_condition_is_threaded_and_a_small_diamond_selects() {
    let mut writer = Writer::default();
    writer.add(Compare(Relation::Less, 6, 0, 1));
    writer.branch(6, |w, arm| _ = w.add(if arm { Compare(Relation::Less, 6, 1, 2) } else { Move(6, 6) }));
    writer.branch(6, |w, arm| _ = w.add(Observe(TEMPORARY, usize::from(arm))));
    writer.add(Compare(Relation::Less, 6, 0, 1));
    writer.branch(6, |w, arm| _ = w.add(Move(0, usize::from(arm)))).add(Return(0));
    let training = [numbers(&[1.0, 2.0, 3.0]), numbers(&[2.0, 1.0, 3.0])];
    let mut code = Compiled::new(writer.0, &[&training[0], &training[1]], &Options::default());
    assert_eq!(["Phi", "Branch", "Select"].map(|name| code.count(name).0), [0, 2, 1], "{}", code.graph);
    assert_eq!(training.map(|arguments| code.run(&arguments)), [None; 2]);
}

#[test]
fn a_call_that_invalidates_or_throws_runs_once() {
    let mut code = compile(&numbers(&[1.0]), |w| w.add(Observe(1, 0)).add(Observe(1, 1)).add(Binary(Add, 0, 0, 1)));
    assert_eq!(code.run(&numbers(&[crate::language::THROWS])), None);
    assert_eq!(code.run(&numbers(&[crate::language::INVALIDATES])), Some(ExitReason::Invalidated));
}

#[test]
fn generic_operators_are_lowered_by_their_input_types() {
    let lowered = |op, a, b| {
        let mut e = Emitter::new();
        let inputs = [e.argument(0, Type::of(a)), e.argument(1, Type::of(b))];
        let function = routine("generic", std::ptr::null(), &[Rep::Tagged; 2], Rep::Tagged);
        let function = e.graph.function(&RuntimeFunction { effects: CallEffects::Anything, ..function });
        let result = e.add(Op::Generic(op, function), &inputs);
        let graph = e.finish(result);
        Runtime::new().install(&graph, &Options::default());
        graph.to_string()
    };
    let (add, less, equal) =
        (Generic::Binary(Add), Generic::Compare(Relation::Less), Generic::Compare(Relation::Equal));
    for (op, a, b, expected) in [
        (add, Kinds::NUMBER, Kinds::ODDBALL, "Float64Add"),
        (add, Kinds::STRING, Kinds::NUMBER, "string_concat"),
        (add, Kinds::STRING | Kinds::NUMBER, Kinds::NUMBER, "generic"),
        (add, Kinds::STRING, Kinds::OBJECT, "generic"),
        (add, Kinds::BIGINT, Kinds::NUMBER, "generic"),
        (Generic::Binary(Shr), Kinds::STRING, Kinds::BOOLEAN, "primitive_to_number"),
        (less, Kinds::STRING, Kinds::STRING, "string_compare"),
        (less, Kinds::STRING, Kinds::NUMBER, "Float64Compare"),
        (less, Kinds::SYMBOL, Kinds::NUMBER, "generic"),
        (equal, Kinds::VALUE, Kinds::NULL, "IsKind(undefined|null)"),
        (equal, Kinds::OBJECT, Kinds::OBJECT | Kinds::NULL, "SameBits"),
        (equal, Kinds::OBJECT, Kinds::STRING, "generic"),
    ] {
        let text = lowered(op, a, b);
        assert!(text.contains(expected) && text.contains("generic") == (expected == "generic"), "{expected}\n{text}");
    }
}

#[test]
fn a_constructor_writes_each_word_once() {
    let stores = |between| {
        compile(&[GLOBAL], |w| w.add(New(6, 1, 1)).add(between).add(Set(6, 2, 0)).add(Reshape(6)).add(Move(0, 6)))
            .count("Store")
            .0
    };
    assert_eq!([Not(7, 0), Get(7, 0, 0)].map(stores), [0, 2]);
}

#[test]
fn a_loop_that_may_not_guess_is_peeled() {
    let training = [tagged::from_int32(0), tagged::from_int32(4), GLOBAL];
    let mut sum = compile(&training, |w| w.count(6, 1, |w| _ = w.add(Get(7, 2, 0)).add(Binary(Add, 0, 0, 7))));
    let never_entered = numbers(&[0.0, 0.0]);
    assert_eq!(sum.run(&never_entered), Some(ExitReason::Hoisted));
    let mut sum = sum.without_hoisting(&[&training], &Options::default());
    assert_eq!((sum.count("Load"), sum.count("Check").1), ((1, 0), 0), "{}", sum.graph);
    assert_eq!((sum.run(&never_entered), sum.run(&training)), (None, None));
}

#[test]
fn like_cells_from_two_arms_are_one_that_need_not_exist() {
    let allocations = |extra| {
        let code = compile(&numbers(&[1.0, 2.0]), |w| {
            w.count(6, 1, |w| {
                _ = w.branch(6, |w, arm| _ = w.add(New(9, usize::from(arm), 6)).add(extra)).add(Get(0, 9, 0))
            })
        });
        code.count("Allocate").0
    };
    assert_eq!([Move(7, 0), Observe(7, 9)].map(allocations), [0, 2]);
}

#[test]
fn a_huge_function_compiles_on_a_small_stack() {
    let mut w = Writer::default();
    w.number(13, 2.0).count(12, 13, |w| {
        for step in 0..300 {
            let (a, b) = (step % 6, (step + 2) % 6);
            w.add(Binary(Add, a, a, b)).with_constant(BitAnd, 6, a, 15.0).add(GetElement(Memory::I32, 7, 6));
            w.add(Binary(BitXor, a, a, 7)).branch(12, |w, arm| {
                w.add(if arm { SetElement(Memory::I32, 6, b) } else { Binary(Sub, b, b, 6) });
                w.with_constant(BitAnd, b, b, 65535.0);
                if step % 16 == 0 {
                    w.count(14, 13, |w| _ = w.add(Observe(7, 14)));
                }
            });
        }
    });
    w.add(Return(0));
    let run = || {
        let training = numbers(&[1.0; 6]);
        assert_eq!(Compiled::new(w.0, &[&training], &Options::default()).run(&training), None);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap();
}

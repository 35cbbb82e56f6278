//! Which guards stay, on hand-built graphs.

use crate::builder::Emitter;
use crate::runtime::{OBJECT, Runtime, header};
use kickdown_backend::{Location, Options, Place};
use kickdown_ir::*;

/// Builds `if (condition) return body; else return false`, where guards leave through two frames.
fn guarded(
    types: [Type; 2],
    condition: impl FnOnce(&mut Emitter, [Value; 2]) -> Value,
    body: impl FnOnce(&mut Emitter, [Value; 2]) -> Value,
) -> Graph {
    let mut e = Emitter::new();
    let arguments = [e.argument(0, types[0]), e.argument(1, types[1])];
    let seven = e.graph.number(7.0);
    for (frame, resume, value) in [(0, Resume::After, seven), (1, Resume::Before, arguments[0])] {
        let state = FrameState { parent: e.state, origin: Origin { frame, pc: 0 }, resume, values: vec![(3, value)] };
        e.state = Some(e.graph.add_state(state));
    }
    let condition = condition(&mut e, arguments);
    e.add(Op::Branch, &[condition]);
    let arms = [e.successor(), e.successor()];
    e.block = arms[0];
    let result = body(&mut e, arguments);
    e.add(Op::Return, &[result]);
    e.block = arms[1];
    let otherwise = e.graph.boolean(false);
    e.finish(otherwise)
}

/// Counts the guards, and checks that the graph gives back its first argument without an exit.
fn guards_passing(graph: &Graph, arguments: impl FnOnce(&mut Runtime) -> [u64; 2]) -> usize {
    let mut runtime = Runtime::new();
    let (entry, arguments) = (runtime.install(graph, &Options::default()), arguments(&mut runtime));
    assert_eq!(runtime.call(entry, &arguments), arguments[0]);
    graph.placed().filter(|&value| effects(graph, &graph[value]).exits).count()
}

#[test]
fn an_index_below_the_length_needs_no_check_unless_it_may_be_negative() {
    let guards = |(index, relation)| {
        let compare = |e: &mut Emitter, both: [Value; 2]| e.add(Op::NumberCompare(relation), &both);
        let graph = guarded([index, Type::NATURAL], compare, |e, both| e.add(Op::CheckBounds, &both));
        guards_passing(&graph, |_| [2, 3].map(tagged::from_int32))
    };
    let cases = [(Type::NATURAL, Relation::Less), (Type::NATURAL, Relation::LessEqual), (Type::INT32, Relation::Less)];
    assert_eq!(cases.map(guards), [0, 1, 1]);
}

#[test]
fn a_branch_on_a_kind_proves_the_wider_kinds() {
    let guards = |(tested, checked)| {
        let test = |e: &mut Emitter, both: [Value; 2]| e.add(Op::IsKind(tested), &both[..1]);
        let graph = guarded([Type::VALUE; 2], test, |e, both| e.add(Op::CheckKind(checked), &both[..1]));
        guards_passing(&graph, |_| [tagged::NULL; 2])
    };
    assert_eq!([(Kinds::NULLISH, Kinds::ODDBALL), (Kinds::ODDBALL, Kinds::NULLISH)].map(guards), [0, 1]);
}

#[test]
fn only_a_stable_shape_outlives_a_call() {
    let guards = |(stable, calls): (bool, bool)| {
        let set = |e: &mut Emitter, shapes: &[u32]| e.graph.shape_set(ShapeSet { shapes: shapes.to_vec(), stable });
        let test = |e: &mut Emitter, both: [Value; 2]| {
            let one = set(e, &[1]);
            e.add(Op::HasShape(one), &both[..1])
        };
        let graph = guarded([Type::OBJECT, Type::VALUE], test, |e, [object, callee]| {
            if calls {
                e.add(Op::CallScript(Callee::Unknown), &[callee; 2]);
            }
            let either = set(e, &[1, 2]);
            e.add(Op::CheckShape(either), &[object])
        });
        guards_passing(&graph, |runtime| [runtime.cell(header(1, OBJECT), [0; 3]), tagged::TRUE])
    };
    assert_eq!([(false, false), (true, true), (false, true)].map(guards), [0, 0, 1]);
}

#[test]
fn an_exit_lists_its_frames_from_the_outermost() {
    let truthy = |e: &mut Emitter, both: [Value; 2]| e.add(Op::ToBoolean, &both[1..]);
    let graph = guarded([Type::VALUE; 2], truthy, |e, both| e.add(Op::CheckInt32, &both[..1]));
    let exits = kickdown_backend::compile(&graph, &Options::default()).unwrap().exits;
    let [exit] = exits.all() else { panic!("there is one guard") };
    let [outer, inner] = exits.frames(exit) else { panic!("there are two frames") };
    assert_eq!((outer.resume, inner.origin.frame, exit.reason), (Resume::After, 1, ExitReason::NotInt32));
    let seven = Place::Constant(tagged::from_int32(7));
    assert!(matches!(exits.locate(exit, outer.values[0].1), Location::Real(place, Rep::Tagged) if place == seven));
    assert!(matches!(exits.locate(exit, inner.values[0].1), Location::Real(Place::General(_), Rep::Tagged)));
}

#[test]
fn a_sum_in_an_int32_field_of_a_removed_cell_keeps_its_check() {
    let guards = |memory| {
        let truthy = |e: &mut Emitter, both: [Value; 2]| e.add(Op::ToBoolean, &both[..1]);
        let graph = guarded([Type::INT32, Type::VALUE], truthy, |e, [integer, other]| {
            let sum = e.add(Op::SpeculateInt32(NumberOp::Add), &[integer; 2]);
            let fields = vec![Field { offset: 8, class: AliasClass::FIRST_FREE, memory }];
            let allocation =
                e.graph.add_allocation(Allocation { header: 0, size: 16, cursor_offset: 0, fields, filler: 0 });
            let values = vec![(0, e.typed(Op::Allocate(allocation), &[sum], Type::OBJECT))];
            let state = FrameState { parent: None, origin: Origin::default(), resume: Resume::Before, values };
            e.state = Some(e.graph.add_state(state));
            e.add(Op::CheckInt32, &[other])
        });
        guards_passing(&graph, |_| [tagged::from_int32(1); 2])
    };
    assert_eq!([Memory::Tagged, Memory::TaggedInt32].map(guards), [1, 2]);
}

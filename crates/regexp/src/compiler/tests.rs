//! Each optimization, beside a pattern where it must not apply. The integration tests check the answers.

use super::*;
use crate::Flags;
use crate::parser::{Goal, parse};
use crate::program::Scan;

fn program(pattern: &str) -> Program {
    let tree = parse(&Vec::from_iter(pattern.encode_utf16()), Flags::default(), Goal::Compile, 0).unwrap();
    compile(&tree, Width::Latin1, 0).unwrap()
}

#[track_caller]
fn check(holds: &[&str], fails: &[&str], wanted: impl Fn(&Instruction) -> bool) {
    for pattern in holds.iter().chain(fails) {
        let instructions = program(pattern).instructions;
        assert_eq!(instructions.iter().any(&wanted), holds.contains(pattern), "/{pattern}/: {instructions:#?}");
    }
}

#[test]
fn choices_that_one_unit_decides_push_nothing() {
    let decided = ["ab|cd", r#""(?:[^"\\]|\\.)*""#, "for|let|fun", "(?:ab)?c", "(?:a|b|c)+", "a*?b"];
    check(&["ab|a", "(?:ab)*a", "(?:ab|)a", ".*?b"], &decided, |instruction| {
        matches!(instruction, Instruction::Fork(_))
    });
}

#[test]
fn scans_retreat_only_where_it_can_help() {
    let retreats =
        |instruction: &Instruction| matches!(instruction, Instruction::Scan(Scan { retreat_to: Some(_), .. }));
    check(&[r"\w+x", r"\d+-?\d", r"(a+)\1"], &[r"\w+\s", r"\d+$", r"\s+\S", r"\w+(?=:)"], retreats);
}

#[test]
fn a_leading_scan_skips_the_starts_it_covers() {
    let skips = |instruction: &Instruction| matches!(instruction, Instruction::Scan(Scan { skips_starts: true, .. }));
    check(&[r"\s+$", r"\b(\w+)@", ".*x"], &[r"(a+)b\1", "a{1,20}b", "ba+c", "(?:a+|b)c"], skips);
}

#[test]
fn only_groups_that_could_be_seen_stale_are_saved() {
    check(&["(a)|b", "(a)?", "(a)+", r"\1(a)"], &["(a)(b+)"], |instruction| {
        matches!(instruction, Instruction::Save { .. })
    });
}

#[test]
fn many_alternatives_use_a_switch() {
    check(&["ax|bx|cx|dx|ex|fx"], &["ax|bx", "(?<=ax|bx|cx|dx|ex|fx)"], |instruction| {
        matches!(instruction, Instruction::Switch(_))
    });
}

#[test]
fn the_search_uses_anchors_and_rare_units() {
    assert!(program("^a|^b").plan.only_at_start && !program("^a|b").plan.only_at_start);
    assert_eq!(["ab?$", "a$|b"].map(|pattern| program(pattern).plan.max_distance_from_end), [Some(2), None]);
    assert_eq!(program("the#end").plan.filters[0].offset, 3);
    assert!(program("a*").plan.filters.is_empty());
}

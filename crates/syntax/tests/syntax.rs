use kickdown_syntax::{Arena, Goal, Options, parse};

fn outcome(source: &str, goal: Goal) -> String {
    let validate_regexp = &|pattern: &[u8], _: &str| match pattern {
        b"refused" => Err("the validator refused it".into()),
        _ => Ok(()),
    };
    let options = Options { stack_limit: &Default::default(), memory_limit: usize::MAX, validate_regexp };
    parse(&Arena::new(), source.as_bytes(), goal, options).map_or_else(|error| error.message, |_| "ok".into())
}

fn cases() -> impl Iterator<Item = (String, Goal<'static>, &'static str)> {
    include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("# ")).map(|line| {
        let (source, expected) = line.split_once(" ==> ").expect("a case has an outcome");
        let (source, goal) = source.strip_prefix("module:").map_or((source, Goal::Script), |rest| (rest, Goal::Module));
        (source.replace('⏎', "\n"), goal, expected)
    })
}

#[test]
fn grammar_and_early_errors() {
    for (source, goal, expected) in cases() {
        assert_eq!(outcome(&source, goal), expected, "{source}");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for (source, goal, expected) in cases() {
        assert_eq!(outcome(&format!("\u{feff}{}\r\n", source.replace('\n', "\r\n")), goal), expected, "{source}");
    }
}

#[test]
fn errors_in_truncated_text_stay_inside_it() {
    for (source, goal, _) in cases() {
        for end in 0..source.len() {
            let options =
                Options { stack_limit: &Default::default(), memory_limit: usize::MAX, validate_regexp: &|_, _| Ok(()) };
            if let Err(error) = parse(&Arena::new(), &source.as_bytes()[..end], goal, options) {
                assert!(error.start <= error.end && error.end as usize <= end, "{source} cut at {end}: {error:?}");
            }
        }
    }
}

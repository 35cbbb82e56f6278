//! The files in `cases/`. Each line is `/pattern/flags`, a subject and the result, two or more spaces apart.
//!
//! A result lists the match's index and its groups, or is `null`. A line with no subject expects an error message.
//! Subjects and results write units outside printable ASCII as `%XXXX`.

use crate::{Executors, compile};

fn unescape(text: &str) -> Vec<u16> {
    let mut pieces = text.split('%');
    let mut units = crate::utf16(pieces.next().unwrap());
    for piece in pieces {
        units.push(u16::from_str_radix(&piece[..4], 16).unwrap());
        units.extend(piece[4..].encode_utf16());
    }
    units
}

fn quote(units: &[u16]) -> String {
    let escape =
        |&unit: &u16| if (0x20..0x7f).contains(&unit) { char::from(unit as u8).into() } else { format!("%{unit:04X}") };
    format!("'{}'", units.iter().map(escape).collect::<String>())
}

fn run(literal: &str, subject: Option<&str>, executors: &mut Executors) -> String {
    let (pattern, flags) = literal[1..].rsplit_once('/').unwrap();
    let regex = match compile(pattern, flags) {
        Ok(regex) => regex,
        Err(error) => return error.to_string(),
    };
    let text = unescape(subject.unwrap_or_default().trim_matches('\''));
    let Some(groups) = executors.exec(&regex, &text, 0, literal) else { return "null".into() };
    let index = groups[0].as_ref().unwrap().start;
    let shown = groups.into_iter().map(|group| group.map_or("-".into(), |range| quote(&text[range])));
    format!("{index} {}", Vec::from_iter(shown).join(" "))
}

#[test]
fn data_files() {
    let (mut executors, mut failures, mut count) = (Executors::new(), Vec::new(), 0);
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/regexp/cases")).unwrap() {
        for line in std::fs::read_to_string(file.unwrap().path()).unwrap().lines().filter(|line| line.starts_with('/'))
        {
            let fields = Vec::from_iter(line.split("  ").map(str::trim).filter(|field| !field.is_empty()));
            let actual = run(fields[0], (fields.len() == 3).then(|| fields[1]), &mut executors);
            if actual != fields[fields.len() - 1] {
                failures.push(format!("{line}\n    got {actual}"));
            }
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

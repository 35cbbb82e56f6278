//! The list of expected failures: paths, each under a `#` heading that gives its cause.

use super::Outcome;
use crate::Result;
use std::collections::{BTreeSet, HashSet};
use std::fmt;

pub const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/test262-failures.txt");
const UNEXPLAINED: &str = "# Unexplained\n";

#[derive(Default)]
struct Group {
    heading: String,
    paths: BTreeSet<String>,
}

pub struct Expectations(Vec<Group>);

impl Expectations {
    pub fn parse(text: &str) -> Result<Expectations> {
        let mut groups = Vec::<Group>::new();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            if line.starts_with('#') && groups.last().is_none_or(|group| !group.paths.is_empty()) {
                groups.push(Group::default());
            }
            let group = groups.last_mut().ok_or_else(|| format!("{line} is listed with no cause above it"))?;
            if line.starts_with('#') {
                group.heading += &format!("{line}\n");
            } else {
                group.paths.insert(line.into());
            }
        }
        Ok(Expectations(groups))
    }

    /// Makes the list agree with a run of the selected tests, and describes each change.
    pub fn update(&mut self, results: &[(&str, Outcome)], is_selected: impl Fn(&str) -> bool) -> Vec<String> {
        let failures = results.iter().filter_map(|(path, outcome)| match outcome {
            Outcome::Failed(reason) => Some((*path, reason)),
            _ => None,
        });
        let mut unlisted: HashSet<_> = failures.clone().map(|(path, _)| path).collect();
        let mut changes = Vec::new();
        for group in &mut self.0 {
            let stale = group.paths.extract_if(.., |path| is_selected(path) && !unlisted.remove(path.as_str()));
            changes.extend(stale.map(|path| format!("NO LONGER FAILS {path}")));
        }
        for (path, reason) in failures.filter(|(path, _)| unlisted.contains(path)) {
            changes.push(format!("FAIL {path}: {reason}"));
            self.unexplained().paths.insert(path.into());
        }
        self.0.retain(|group| !group.paths.is_empty());
        changes
    }

    fn unexplained(&mut self) -> &mut Group {
        let index = self.0.iter().position(|group| group.heading == UNEXPLAINED).unwrap_or_else(|| {
            self.0.push(Group { heading: UNEXPLAINED.into(), ..Group::default() });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    pub fn has_unexplained(&self) -> bool {
        self.0.iter().any(|group| group.heading == UNEXPLAINED)
    }
}

impl fmt::Display for Expectations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, group) in self.0.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { "\n" }, group.heading)?;
            group.paths.iter().try_for_each(|path| writeln!(f, "{path}"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_changes_only_the_tests_that_it_selected() {
        let mut list = Expectations::parse("# One\n# cause\na/fixed\na/fails\nb/other\n\n# Two\na/gone\n").unwrap();
        let failed = || Outcome::Failed("why".into());
        let results = [("a/fails", failed()), ("a/fixed", Outcome::Passed), ("a/new", failed())];
        let changes = list.update(&results, |path| path.starts_with("a/"));
        assert_eq!(changes, ["NO LONGER FAILS a/fixed", "NO LONGER FAILS a/gone", "FAIL a/new: why"]);
        assert_eq!(list.to_string(), "# One\n# cause\na/fails\nb/other\n\n# Unexplained\na/new\n");
        assert!(list.has_unexplained() && Expectations::parse("a/path").is_err());
    }
}

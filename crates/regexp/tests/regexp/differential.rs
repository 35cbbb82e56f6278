//! Seeded random patterns, checked against `regress`.

use fastrand::Rng;

use crate::{Executors, compile, utf16};

const ALPHABETS: [&[&str]; 4] = [
    &["a", "b"],
    &["a", "b", "c", "A", " ", "\n", "1"],
    &["a", "b", "é", "É", "x", "y", "z", "-"],
    &["a", "B", "σ", "Σ", "š", "😀", "😁", "\u{2028}"],
];
const CLASSES: [&str; 12] =
    [".", r"\w", r"\W", r"\s", r"\S", r"\d", "[ab]", "[^a]", "[^]", "[^b\n]", "[a-cx-σ]", r"[^\sa]"];
const ASSERTIONS: [&str; 4] = ["^", "$", r"\b", r"\B"];
const QUANTIFIERS: [&str; 11] = ["*", "*", "+", "+", "?", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0}"];

#[derive(Default)]
struct Generator {
    rng: Rng,
    alphabet: &'static [&'static str],
    pattern: String,
    groups: usize,
    closed_groups: Vec<usize>,
    loops: usize,
    has_nested_loops: bool,
}

impl Generator {
    fn pick(&mut self, choices: &[&str]) {
        self.pattern += self.rng.choice(choices).unwrap();
    }

    fn disjunction(&mut self, depth: u32) {
        for index in 0..self.rng.choice([1, 1, 1, 1, 2, 2, 3, 8]).unwrap() {
            if index > 0 {
                self.pattern.push('|');
            }
            for _ in 0..self.rng.choice([0, 1, 1, 2, 2, 3, 3, 5]).unwrap() {
                self.term(if index < 2 { depth } else { 0 });
            }
        }
    }

    fn group(&mut self, openers: &[&str], depth: u32) {
        self.pick(openers);
        self.disjunction(depth - 1);
        self.pattern.push(')');
    }

    fn term(&mut self, depth: u32) {
        let earlier_loops = self.loops;
        match self.rng.u32(0..if depth == 0 { 14 } else { 21 }) {
            0 => return self.pick(&ASSERTIONS),
            1 if let Some(group) = self.rng.choice(&self.closed_groups) => self.pattern += &format!(r"(?:\{group})"),
            1..=9 => self.pick(self.alphabet),
            10..=13 => self.pick(&CLASSES),
            14 => return self.group(&["(?=", "(?!", "(?<=", "(?<!"], depth),
            15..=17 => self.group(&["(?:", "(?:", "(?:", "(?i:", "(?-i:", "(?ms:"], depth),
            _ => {
                self.groups += 1;
                let group = self.groups;
                self.group(&["("], depth);
                self.closed_groups.push(group);
            }
        }
        if self.rng.u32(0..3) == 0 {
            self.has_nested_loops |= self.loops > earlier_loops;
            self.loops += 1;
            self.pick(&QUANTIFIERS);
            self.pick(&["", "", "?"]);
        }
    }
}

/// Deep patterns get short subjects, to keep backtracking quick; long ones reach the vector loops.
fn check(seed: u64, executors: &mut Executors) -> usize {
    let mut rng = Rng::with_seed(seed);
    let alphabet = rng.choice(ALPHABETS).unwrap();
    let flags = rng.choice(["", "", "i", "m", "s", "u", "u", "iu", "y"]).unwrap();
    let (depth, max_length) = rng.choice([(0, 100), (1, 12), (2, 7)]).unwrap();
    let mut generator = Generator { rng: rng.fork(), alphabet, ..Generator::default() };
    generator.disjunction(depth);
    let pattern = generator.pattern;
    let regex = compile(&pattern, flags).unwrap();
    let unicode = flags.contains('u');
    let codes: Vec<u32> = match unicode {
        true => pattern.chars().map(u32::from).collect(),
        false => pattern.encode_utf16().map(u32::from).collect(),
    };
    let oracle =
        regress::Regex::from_unicode(codes.into_iter(), regress::Flags { no_opt: true, ..flags.into() }).unwrap();
    let mut matches = 0;
    for _ in 0..8 {
        let (filler, filler_share) = (rng.choice(alphabet).unwrap(), rng.choice([0.0, 0.9]).unwrap());
        let pieces = Vec::from_iter(
            (0..rng.usize(0..=max_length))
                .map(|_| if rng.f32() < filler_share { *filler } else { rng.choice(alphabet).unwrap() }),
        );
        let text = utf16(&pieces.concat());
        let start = utf16(&pieces[..rng.usize(0..=pieces.len().min(2))].concat()).len();
        let description =
            format!("seed {seed}: /{}/{flags} on {:?} from {start}", pattern.replace('\n', r"\n"), pieces.concat());
        let actual = executors.exec(&regex, &text, start, &description);
        matches += usize::from(actual.is_some());
        // regress can run for ever on nested loops. The executors still check each other there.
        if generator.has_nested_loops {
            continue;
        }
        let found = match unicode {
            true => oracle.find_from_utf16(&text, start).next(),
            false => oracle.find_from_ucs2(&text, start).next(),
        };
        let expected =
            found.filter(|found| flags != "y" || found.start() == start).map(|found| found.groups().collect());
        assert_eq!(actual, expected, "{description}");
    }
    matches
}

#[test]
fn random_patterns_match_as_regress_does() {
    let seeds = std::env::var("REGEXP_SEEDS").map_or(5000, |count| count.parse().unwrap());
    let mut executors = Executors::new();
    let matches: usize = (0..seeds).map(|seed| check(seed, &mut executors)).sum();
    assert!((2 * seeds..7 * seeds).contains(&(matches as u64)), "both outcomes are common: {matches}");
}

#[test]
fn random_syntax_never_panics_and_executors_agree() {
    let tokens = Vec::from_iter(
        r"( ) ) (? (?: (?< (?<a> (?<= (?! > [ [^ ] ] { } {1} {1, * + ? | \ \k \k<a> \1 \0 \c \u \u{ \x \q{ \p{ \p{Lu} \d - -- && ^ $ . a i 1 : 😀 \ud83d"
            .split(' '),
    );
    let (mut rng, mut executors, mut accepted) = (Rng::with_seed(1), Executors::new(), 0);
    for _ in 0..20_000 {
        let pattern: String = (0..rng.usize(1..8)).map(|_| *rng.choice(&tokens).unwrap()).collect();
        if let Ok(regex) = compile(&pattern, rng.choice(["", "i", "u", "v", "iv"]).unwrap()) {
            executors.exec(&regex, &utf16("a1-i😀:A"), rng.usize(0..10), &pattern);
            accepted += 1;
        }
    }
    assert!(accepted > 1000);
}

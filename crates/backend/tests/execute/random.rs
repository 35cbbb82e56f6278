//! Seeded random programs. `KICKDOWN_SEEDS=first..last` runs others.

use crate::builder::{Compiled, GLOBAL};
use crate::language::{Instruction::*, PARAMETERS, TEMPORARY, Writer};
use kickdown_backend::Options;
use kickdown_ir::{Kinds, Memory, NumberOp, NumberOp::*, NumberUnary, NumberUnary::*, Relation, tagged};

pub const NUMBERS: &[f64] = &[
    0.0,
    1.0,
    2.0,
    3.0,
    7.0,
    -1.0,
    4.0,
    10.0,
    15.0,
    31.0,
    32.0,
    -2.0,
    -8.0,
    255.0,
    256.0,
    1000.0,
    65535.0,
    1e9 + 7.0,
    2147483647.0,
    -2147483648.0,
    2147483648.0,
    4294967295.0,
    4294967296.0,
    9007199254740991.0,
    1e300,
    -1e19,
    -0.0,
    0.5,
    -0.5,
    2.5,
    -1.5,
    0.1,
    5e-324,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
];
pub const BINARY: &[NumberOp] = &[Add, Sub, Mul, Div, Mod, BitAnd, BitOr, BitXor, Shl, Sar, Shr, Imul, Min, Max];
pub const UNARY: &[NumberUnary] = &[Negate, Abs, Sqrt, Floor, Ceil, Trunc, Round, Fround, Clz32, ToInt32, ClampToUint8];
const RELATIONS: &[Relation] =
    &[Relation::Less, Relation::LessEqual, Relation::Greater, Relation::GreaterEqual, Relation::Equal];
const VIEWS: &[Memory] =
    &[Memory::I8, Memory::U8, Memory::I16, Memory::U16, Memory::I32, Memory::U32, Memory::F32, Memory::F64];

/// Registers below this hold mostly numbers. Then come three for objects, and a counter and limit for each loop.
const OBJECTS: usize = 9;
const COUNTERS: usize = 12;
const SPARE: usize = 18;

pub struct Generator {
    state: u64,
    /// How many of the numbers this program draws on; the first ones are the tamest.
    variety: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { state: seed, variety: [9, 20, 23, NUMBERS.len()][seed as usize % 4] }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn value(&mut self, odd: usize) -> u64 {
        let number = self.pick(&NUMBERS[..self.variety]);
        match self.below(odd) {
            0 => self.pick(&[tagged::UNDEFINED, tagged::NULL, tagged::TRUE, tagged::FALSE]),
            1 => tagged::from_double(number),
            _ => tagged::from_number(number),
        }
    }

    fn operand(&mut self, w: &mut Writer, depth: usize) -> usize {
        match self.below(8) {
            0 | 1 => {
                w.add(Constant(SPARE, self.value(60)));
                SPARE
            }
            2 if depth > 0 => COUNTERS + 2 * self.below(depth),
            _ => self.below(OBJECTS),
        }
    }

    fn condition(&mut self, w: &mut Writer, result: usize, depth: usize) {
        let (a, b, any) = (self.below(OBJECTS), self.operand(w, depth), self.below(COUNTERS));
        let kinds = self.pick(&[Kinds::NUMBER, Kinds::NULLISH, Kinds::BOOLEAN, Kinds::OBJECT]);
        w.add(match self.below(8) {
            0 => StrictEqual(result, any, b),
            1 => Not(result, any),
            2 => Is(kinds, result, any),
            3 => Compare(self.pick(RELATIONS), result, b, a),
            _ => Compare(self.pick(RELATIONS), result, a, b),
        });
    }

    /// `depth` counts the loops around, and `room` what may still be nested.
    pub fn statements(&mut self, w: &mut Writer, count: usize, depth: usize, room: usize) {
        for _ in 0..count {
            let (result, a, b) = (self.below(OBJECTS), self.below(OBJECTS), self.operand(w, depth));
            let (object, other, slot) = (OBJECTS + self.below(3), OBJECTS + self.below(3), self.below(3) as u8);
            let size = 1 + self.below(4);
            _ = match self.below(30) {
                0..4 => w.add(Binary(self.pick(BINARY), result, a, b)),
                4 => w.add(Binary(self.pick(BINARY), result, b, a)),
                5..7 => w.add(Binary(self.pick(&[Add, Sub]), result, result, b)),
                7..10 => {
                    w.add(Binary(self.pick(&BINARY[..5]), result, a, b));
                    for _ in 0..self.below(3) {
                        w.add(Binary(self.pick(&BINARY[..3]), result, result, self.below(OBJECTS)));
                    }
                    w.with_constant(self.pick(&[BitOr, Shr, Sar]), result, result, self.pick(&[0.0, 0.0, 3.0]))
                }
                10 => w.add(Unary(self.pick(UNARY), result, b)),
                11 => w.add(Binary(Div, result, a, b)).add(Unary(self.pick(&[Floor, Trunc]), result, result)),
                12 => w.add(Move(result, b)),
                13 if self.variety > 9 => {
                    self.condition(w, result, depth);
                    &mut *w
                }
                14 | 15 => w.add(New(object, a, b)),
                16 => w.add(Get(result, object, slot % 2)),
                17 => w.add(Set(object, slot % 2, b)),
                18 => match self.below(6) {
                    0 => w.add(Reshape(object)),
                    1 => w.add(Move(object, other)),
                    2 => w.add(Global(object)),
                    3 => w.add(Observe(TEMPORARY, object)),
                    4 => w.add(Set(object, 2, other)),
                    _ => w.add(Set(object, 2, other)).add(Get(other, object, 2)),
                },
                19..23 => {
                    let index = if self.below(8) == 0 { b } else { result };
                    w.with_constant(BitAnd, result, b, self.pick(&[15.0, 7.0, 3.0]));
                    let view = self.pick(&VIEWS[..if self.variety > 9 { 8 } else { 5 }]);
                    w.add(if slot == 0 { SetElement(view, index, a) } else { GetElement(view, result, index) })
                }
                23 => w.add(Observe(TEMPORARY, a)),
                24..28 if room > 0 => {
                    self.condition(w, TEMPORARY, depth);
                    if slot == 0 {
                        w.branch(TEMPORARY, |w, arm| {
                            if arm {
                                self.condition(w, TEMPORARY, depth)
                            }
                        });
                    }
                    w.branch(TEMPORARY, |w, _| {
                        let size = self.below(size + 1);
                        self.statements(w, size, depth, room - 1);
                        if slot == 1 {
                            w.add(New(object, self.below(OBJECTS), a));
                        }
                    })
                }
                28 | 29 if room > 0 => {
                    let counter = COUNTERS + 2 * depth;
                    if slot == 0 {
                        w.with_constant(BitAnd, counter + 1, a, 7.0)
                    } else {
                        w.number(counter + 1, 5.0)
                    };
                    w.count(counter, counter + 1, |w| self.statements(w, size + 1, depth + 1, room - 1))
                }
                _ => &mut *w,
            };
        }
    }

    pub fn program(&mut self, size: usize) -> Writer {
        let mut w = Writer::default();
        (PARAMETERS..OBJECTS).for_each(|register| _ = w.add(Constant(register, self.value(40))));
        w.add(New(OBJECTS, 0, 1)).add(New(OBJECTS + 1, 2, 6)).add(Global(OBJECTS + 2));
        self.statements(&mut w, size, 0, 3);
        (0..COUNTERS).filter(|_| self.below(3) == 0).for_each(|register| _ = w.add(Observe(TEMPORARY, register)));
        w.add(Return(self.below(OBJECTS)));
        w
    }
}

#[test]
fn random_programs_agree_with_the_interpreter() {
    let seeds = std::env::var("KICKDOWN_SEEDS").unwrap_or("0..1500".into());
    let (first, last) = seeds.split_once("..").expect("it is a range");
    let (mut runs, mut stayed) = (0, 0);
    for seed in first.parse().expect("it is a number")..last.parse::<u64>().expect("it is a number") {
        println!("seed {seed}");
        let mut generator = Generator::new(seed);
        let size = 2 + generator.below(24);
        let program = generator.program(size).0;
        let mut inputs: Vec<Vec<_>> = (0..8).map(|_| (0..PARAMETERS).map(|_| generator.value(50)).collect()).collect();
        inputs[6].truncate(generator.below(PARAMETERS));
        inputs[7][generator.below(PARAMETERS)] = GLOBAL;
        let training: Vec<_> = inputs[..1 + generator.below(5)].iter().map(Vec::as_slice).collect();
        let options = Options { forced_exits: seed.is_multiple_of(5).then_some(seed), ..Options::default() };
        let mut compiled = Compiled::new(program, &training, &options);
        if seed.is_multiple_of(3) {
            compiled = compiled.without_hoisting(&training, &options);
        }
        for arguments in &inputs {
            compiled.runtime.countdown = 1 + generator.below(40) as u32;
            runs += 1;
            stayed += usize::from(compiled.run(arguments).is_none());
        }
    }
    assert!(stayed * 4 > runs, "only {stayed} of {runs} runs stayed in compiled code");
}

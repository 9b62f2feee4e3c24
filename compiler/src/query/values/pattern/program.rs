//! From the tree of a regular expression to a list of parts, which a search tries in turn.

use fancy_regex::{Assertion, Expr, LookAround};
use indexmap::IndexMap;
use regex_syntax::hir::{self, HirKind};
use rustc_hash::FxHashMap;

use super::{Invalid, invalid};
use crate::query::limits;

#[derive(Debug, Default)]
pub(super) struct Program {
    pub parts: Vec<Part>,
    /// By their spelling, and whether they ignore letter case.
    pub classes: IndexMap<(String, bool), Class>,
    /// With the whole match. Group `n` has the slots `2n` and `2n + 1`.
    pub groups: usize,
    pub slots: usize,
    pub forks: usize,
    pub has_backreference: bool,
}

/// A look-behind reads backwards.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    Character {
        class: usize,
        is_backward: bool,
    },
    Backreference {
        group: usize,
        ignores_case: bool,
        is_backward: bool,
    },
    Boundary(Boundary),
    /// Goes on at `first`, and if that fails, at `second`.
    Fork {
        number: usize,
        first: usize,
        second: usize,
    },
    Jump(usize),
    /// Puts the position into a slot.
    Save(usize),
    /// Fails if the position is still the one in the slot, which ends an empty loop.
    Advanced(usize),
    /// What it looks for follows it, up to an `Accept`.
    Look {
        is_negated: bool,
        next: usize,
    },
    Accept,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Boundary {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    Word,
    NoWord,
}

#[derive(Debug)]
pub(super) struct Class {
    /// One bit for each ASCII character.
    ascii: u128,
    ranges: Vec<(char, char)>,
}

struct Builder {
    program: Program,
    /// By the address of the group.
    group_numbers: FxHashMap<usize, usize>,
    /// The nodes that were written out, since a repeated one may add no part.
    nodes: usize,
}

impl Program {
    pub fn new(root: &Expr) -> Result<Program, Invalid> {
        let mut group_numbers = FxHashMap::default();
        number_groups(root, &mut group_numbers);
        let groups = group_numbers.len() + 1;
        let program = Program { groups, slots: 2 * groups, ..Program::default() };
        let mut builder = Builder { program, group_numbers, nodes: 0 };
        builder.add(root, false)?;
        builder.push(Part::Accept);
        Ok(builder.program)
    }
}

/// The parser bounds this recursion, and that of `Builder::add`.
fn number_groups(node: &Expr, numbers: &mut FxHashMap<usize, usize>) {
    if matches!(node, Expr::Group(_)) {
        numbers.insert(std::ptr::from_ref(node) as usize, numbers.len() + 1);
    }
    node.children_iter().for_each(|child| number_groups(child, numbers));
}

impl Builder {
    fn add(&mut self, node: &Expr, is_backward: bool) -> Result<(), Invalid> {
        self.nodes += 1;
        if self.nodes.max(self.program.parts.len()) > limits::PATTERN_PARTS {
            let message = format!(
                "this regular expression has more parts than the limit of {}",
                limits::PATTERN_PARTS
            );
            return Err((message, "each `{n}` counts n times: repeat less".into()));
        }
        match node {
            Expr::Empty => {}
            Expr::Any { newline: true, .. } => self.class("(?s:.)", false, is_backward)?,
            Expr::Any { .. } => self.class(r"[^\n\r]", false, is_backward)?,
            Expr::Delegate { inner, casei } => self.class(inner, *casei, is_backward)?,
            Expr::Literal { val, casei } => {
                for character in in_order(val.chars(), is_backward) {
                    self.class(&regex_syntax::escape(&character.to_string()), *casei, is_backward)?;
                }
            }
            Expr::Assertion(assertion) => _ = self.push(Part::Boundary(boundary(*assertion)?)),
            Expr::Concat(items) => {
                for item in in_order(items.iter(), is_backward) {
                    self.add(item, is_backward)?;
                }
            }
            Expr::Alt(choices) => self.choices(choices, is_backward)?,
            Expr::Group(inner) => {
                let slot = 2 * self.group_numbers[&(std::ptr::from_ref(node) as usize)];
                self.push(Part::Save(slot + usize::from(is_backward)));
                self.add(inner, is_backward)?;
                self.push(Part::Save(slot + usize::from(!is_backward)));
            }
            Expr::Repeat { child, lo, hi, greedy } if lo <= hi => {
                (0..*lo).try_for_each(|_| self.add(child, is_backward))?;
                let more = if *hi == usize::MAX { None } else { Some(hi - lo) };
                self.optional(child, more, *greedy, is_backward)?;
            }
            Expr::LookAround(inner, kind) => {
                let look = self.push(Part::Accept);
                self.add(
                    inner,
                    matches!(kind, LookAround::LookBehind | LookAround::LookBehindNeg),
                )?;
                let next = self.push(Part::Accept) + 1;
                let is_negated =
                    matches!(kind, LookAround::LookAheadNeg | LookAround::LookBehindNeg);
                self.program.parts[look] = Part::Look { is_negated, next };
            }
            Expr::Backref { group, casei } if *group < self.program.groups => {
                self.program.has_backreference = true;
                self.push(Part::Backreference { group: *group, ignores_case: *casei, is_backward });
            }
            Expr::Backref { .. } => return Err(invalid("it refers to a group that it lacks")),
            _ => return Err(foreign_syntax()),
        }
        Ok(())
    }

    /// Returns its index. `Accept` also holds the place of a part that is known only later.
    fn push(&mut self, part: Part) -> usize {
        self.program.parts.push(part);
        self.program.parts.len() - 1
    }

    /// Makes the part at `index` a choice between the one after it and the next to be pushed.
    fn close_fork(&mut self, index: usize, prefers_inside: bool) {
        let (inside, after) = (index + 1, self.program.parts.len());
        let (first, second) = if prefers_inside { (inside, after) } else { (after, inside) };
        self.program.parts[index] = Part::Fork { number: self.program.forks, first, second };
        self.program.forks += 1;
    }

    fn choices(&mut self, choices: &[Expr], is_backward: bool) -> Result<(), Invalid> {
        let Some((last, others)) = choices.split_last() else { return Ok(()) };
        let mut jumps = Vec::new();
        for choice in others {
            let fork = self.push(Part::Accept);
            self.add(choice, is_backward)?;
            jumps.push(self.push(Part::Accept));
            self.close_fork(fork, true);
        }
        self.add(last, is_backward)?;
        for jump in jumps {
            self.program.parts[jump] = Part::Jump(self.program.parts.len());
        }
        Ok(())
    }

    /// Up to `most` times, or else any number of times.
    fn optional(
        &mut self,
        node: &Expr,
        most: Option<usize>,
        is_greedy: bool,
        is_backward: bool,
    ) -> Result<(), Invalid> {
        let mut forks = Vec::new();
        for _ in 0..most.unwrap_or(1) {
            forks.push(self.push(Part::Accept));
            if matches!(node, Expr::Any { .. } | Expr::Delegate { .. } | Expr::Literal { .. }) {
                self.add(node, is_backward)?;
                continue;
            }
            let slot = self.program.slots;
            self.program.slots += 1;
            self.push(Part::Save(slot));
            self.add(node, is_backward)?;
            self.push(Part::Advanced(slot));
        }
        if most.is_none() {
            self.push(Part::Jump(forks[0]));
        }
        forks.into_iter().for_each(|fork| self.close_fork(fork, is_greedy));
        Ok(())
    }

    fn class(
        &mut self,
        source: &str,
        ignores_case: bool,
        is_backward: bool,
    ) -> Result<(), Invalid> {
        let entry = self.program.classes.entry((source.into(), ignores_case));
        let class = entry.index();
        if let indexmap::map::Entry::Vacant(entry) = entry {
            entry.insert(Class::read(source, ignores_case)?);
        }
        self.push(Part::Character { class, is_backward });
        Ok(())
    }
}

impl Class {
    fn read(source: &str, ignores_case: bool) -> Result<Class, Invalid> {
        let mut parser = regex_syntax::ParserBuilder::new().case_insensitive(ignores_case).build();
        let ranges: Vec<(char, char)> = match parser.parse(source).map_err(invalid)?.kind() {
            HirKind::Class(hir::Class::Unicode(class)) => {
                class.iter().map(|it| (it.start(), it.end())).collect()
            }
            HirKind::Class(class) if class.is_empty() => Vec::new(),
            HirKind::Literal(only) => {
                String::from_utf8_lossy(&only.0).chars().map(|it| (it, it)).collect()
            }
            _ => return Err(foreign_syntax()),
        };
        let codes = ranges.iter().flat_map(|it| u32::from(it.0)..=u32::from(it.1).min(127));
        Ok(Class { ascii: codes.fold(0, |bits, code| bits | 1 << code), ranges })
    }

    pub fn has(&self, character: char) -> bool {
        if character.is_ascii() {
            return self.ascii >> u32::from(character) & 1 == 1;
        }
        let next = self.ranges.get(self.ranges.partition_point(|it| it.1 < character));
        next.is_some_and(|it| it.0 <= character)
    }
}

fn in_order<T>(items: impl DoubleEndedIterator<Item = T>, is_backward: bool) -> Vec<T> {
    if is_backward { items.rev().collect() } else { items.collect() }
}

fn boundary(assertion: Assertion) -> Result<Boundary, Invalid> {
    Ok(match assertion {
        Assertion::StartText => Boundary::TextStart,
        Assertion::EndText => Boundary::TextEnd,
        Assertion::StartLine { .. } => Boundary::LineStart,
        Assertion::EndLine { .. } => Boundary::LineEnd,
        Assertion::WordBoundary => Boundary::Word,
        Assertion::NotWordBoundary => Boundary::NoWord,
        _ => return Err(foreign_syntax()),
    })
}

fn foreign_syntax() -> Invalid {
    invalid("it has syntax of another dialect")
}

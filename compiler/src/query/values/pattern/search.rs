//! Trying the parts of a regular expression on a text, and going back where they fail.

use super::program::{Boundary, Part, Program};
use crate::query::limits;
use crate::query::values::Mismatch;

pub(crate) struct Search<'a> {
    program: &'a Program,
    text: &'a str,
    /// Where the next match may start.
    start: usize,
    slots: Vec<u32>,
    way_back: Vec<Return>,
    /// One bit for each position and fork that was tried. With it, none is tried twice, so the time
    /// grows with the text and no faster. It is made once it costs less than the work so far.
    tried: Vec<u64>,
    remembers_from: u64,
    tries: u64,
    most_tries: u64,
    counted_steps: u64,
}

/// Positions fit, since the size of a value is limited.
#[derive(Clone, Copy)]
enum Return {
    To { part: u32, at: u32 },
    Restore { slot: u32, old: u32 },
}

const UNSET: u32 = u32::MAX;

impl<'a> Search<'a> {
    pub(super) fn new(program: &'a Program, text: &'a str, most_tries: u64) -> Search<'a> {
        let bits = program.forks as u64 * (text.len() as u64 + 1);
        Search {
            program,
            text,
            start: 0,
            slots: vec![UNSET; program.slots],
            way_back: Vec::new(),
            tried: Vec::new(),
            // With a backreference, what follows a fork depends on the way to it.
            remembers_from: if program.has_backreference { u64::MAX } else { 256 + bits / 16 },
            tries: program.slots as u64,
            most_tries,
            counted_steps: 0,
        }
    }

    /// The steps of the limits that it has taken since it was last asked.
    pub fn take_steps(&mut self) -> u64 {
        let steps = self.tries / limits::TRIES_PER_STEP;
        steps - std::mem::replace(&mut self.counted_steps, steps)
    }

    /// Whether there is another match. If so, `groups` has it.
    pub fn advance(&mut self) -> Result<bool, Mismatch> {
        let is_anchored = matches!(self.program.parts[0], Part::Boundary(Boundary::TextStart));
        self.unwind(0);
        while self.start <= if is_anchored { 0 } else { self.text.len() } {
            let start = self.start;
            self.start += self.text[start..].chars().next().map_or(1, char::len_utf8);
            let Some(end) = self.run(0, start, true)? else { continue };
            self.slots[..2].copy_from_slice(&[start as u32, end as u32]);
            self.start = self.start.max(end);
            self.forget(end);
            return Ok(true);
        }
        Ok(false)
    }

    /// The whole match comes first.
    pub fn groups(&self) -> Vec<Option<&'a str>> {
        (0..self.program.groups).map(|number| self.group(number)).collect()
    }

    fn group(&self, number: usize) -> Option<&'a str> {
        self.text.get(self.slots[2 * number] as usize..self.slots[2 * number + 1] as usize)
    }

    /// Where the parts from `part` on end. Only look-around recurses, which the parser bounds.
    fn run(
        &mut self,
        mut part: usize,
        mut at: usize,
        is_outermost: bool,
    ) -> Result<Option<usize>, Mismatch> {
        let floor = self.way_back.len();
        loop {
            self.tries += 1;
            if self.tries > self.most_tries {
                return Err(too_hard());
            }
            let next = match self.program.parts[part] {
                Part::Character { class, is_backward } => {
                    let next = self.character(at, is_backward);
                    next.filter(|it| self.program.classes[class].has(it.0))
                        .map(|it| (part + 1, it.1))
                }
                Part::Backreference { group, ignores_case, is_backward } => {
                    self.repeat(group, at, ignores_case, is_backward).map(|end| (part + 1, end))
                }
                Part::Boundary(boundary) if self.is_at(boundary, at) => Some((part + 1, at)),
                Part::Boundary(_) => None,
                Part::Fork { number, first, second } => {
                    if is_outermost && self.was_tried(number, at) {
                        None
                    } else {
                        self.way_back.push(Return::To { part: second as u32, at: at as u32 });
                        Some((first, at))
                    }
                }
                Part::Jump(target) => Some((target, at)),
                Part::Save(slot) => {
                    let old = std::mem::replace(&mut self.slots[slot], at as u32);
                    self.way_back.push(Return::Restore { slot: slot as u32, old });
                    Some((part + 1, at))
                }
                Part::Advanced(slot) if self.slots[slot] == at as u32 => None,
                Part::Advanced(_) => Some((part + 1, at)),
                Part::Look { is_negated, next } => {
                    if self.looks(part + 1, at)? == is_negated {
                        None
                    } else {
                        Some((next, at))
                    }
                }
                Part::Accept => return Ok(Some(at)),
            };
            match next.or_else(|| self.go_back(floor)) {
                Some(next) => (part, at) = next,
                None => return Ok(None),
            }
        }
    }

    /// The latest choice that is left, as a part and a position.
    fn go_back(&mut self, floor: usize) -> Option<(usize, usize)> {
        while self.way_back.len() > floor {
            match self.way_back.pop()? {
                Return::To { part, at } => return Some((part as usize, at as usize)),
                Return::Restore { slot, old } => self.slots[slot as usize] = old,
            }
        }
        None
    }

    fn unwind(&mut self, floor: usize) {
        while self.go_back(floor).is_some() {}
    }

    /// Look-around keeps its groups, and is never gone back into.
    fn looks(&mut self, part: usize, at: usize) -> Result<bool, Mismatch> {
        let floor = self.way_back.len();
        let is_found = self.run(part, at, false)?.is_some();
        let inner = self.way_back.split_off(floor);
        self.tries += inner.len() as u64;
        self.way_back.extend(inner.into_iter().filter(|it| matches!(it, Return::Restore { .. })));
        Ok(is_found)
    }

    /// The next one, and the position past it.
    fn character(&self, at: usize, is_backward: bool) -> Option<(char, usize)> {
        if is_backward {
            self.text[..at].chars().next_back().map(|it| (it, at - it.len_utf8()))
        } else {
            self.text[at..].chars().next().map(|it| (it, at + it.len_utf8()))
        }
    }

    /// The position past the text of a group, if that stands at `at` again.
    fn repeat(
        &mut self,
        group: usize,
        mut at: usize,
        ignores_case: bool,
        is_backward: bool,
    ) -> Option<usize> {
        let mut wanted = self.group(group).unwrap_or_default().chars();
        while let Some(wanted) = if is_backward { wanted.next_back() } else { wanted.next() } {
            self.tries += 1;
            let (found, next) = self.character(at, is_backward)?;
            if found != wanted && !(ignores_case && found.to_lowercase().eq(wanted.to_lowercase()))
            {
                return None;
            }
            at = next;
        }
        Some(at)
    }

    fn is_at(&self, boundary: Boundary, at: usize) -> bool {
        let (before, after) = (self.text.as_bytes()[..at].last(), self.text.as_bytes().get(at));
        let is_word =
            |byte: Option<&u8>| byte.is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
        let ends_line = |byte: Option<&u8>| matches!(byte, None | Some(b'\n' | b'\r'));
        match boundary {
            Boundary::TextStart => before.is_none(),
            Boundary::TextEnd => after.is_none(),
            Boundary::LineStart => ends_line(before),
            Boundary::LineEnd => ends_line(after),
            Boundary::Word => is_word(before) != is_word(after),
            Boundary::NoWord => is_word(before) == is_word(after),
        }
    }

    /// Also notes that it now has been.
    fn was_tried(&mut self, fork: usize, at: usize) -> bool {
        if self.tries < self.remembers_from {
            return false;
        }
        if self.tried.is_empty() {
            self.tried = vec![0; (self.program.forks * (self.text.len() + 1)).div_ceil(64)];
        }
        let bit = at * self.program.forks + fork;
        let was_tried = self.tried[bit / 64] >> (bit % 64) & 1 == 1;
        self.tried[bit / 64] |= 1 << (bit % 64);
        was_tried
    }

    /// What was tried at the end of a match did not fail, and the next match may start there.
    fn forget(&mut self, at: usize) {
        if self.tried.is_empty() {
            return;
        }
        let forks = self.program.forks;
        self.tries += forks as u64;
        (at * forks..(at + 1) * forks).for_each(|bit| self.tried[bit / 64] &= !(1 << (bit % 64)));
    }
}

fn too_hard() -> Mismatch {
    let message = format!(
        "with this regular expression, one row takes more than the limit of {} steps",
        limits::STEPS_PER_EVALUATION
    );
    Mismatch::limit(message, "search a shorter text, or with fewer repeats and backreferences")
}

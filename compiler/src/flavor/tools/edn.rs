//! Telling whether a file of EDN is whole. Its few values that matter are found by pattern.

use crate::syntax::{Problem, malformed};

/// The first bracket or string that does not close as it should.
pub(super) fn fault(text: &str) -> Option<Problem> {
    let fault = |at: usize, cause: &str| Some(malformed(text, at, "EDN", cause));
    let (mut open, mut string, mut is_comment) = (Vec::new(), None, false);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\n' | '\r' => is_comment = false,
            _ if is_comment => {}
            '\\' => _ = characters.next(),
            '"' => string = string.xor(Some(at)),
            _ if string.is_some() => {}
            ';' => is_comment = true,
            '(' => open.push((at, ')')),
            '[' => open.push((at, ']')),
            '{' => open.push((at, '}')),
            ')' | ']' | '}' => {
                let expected = open.pop().map(|(_, closer)| closer);
                if expected != Some(character) {
                    return fault(at, "this bracket closes none of its kind");
                }
            }
            _ => {}
        }
    }
    match string {
        Some(at) => fault(at, "this string is never closed"),
        None => fault(open.pop()?.0, "this bracket is never closed"),
    }
}

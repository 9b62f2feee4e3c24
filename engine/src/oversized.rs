//! What can be learned of a JSON message that is too large to hold, from its two ends.

use std::io::{self, Write};

use serde_json::Value;

/// How much of either end is read.
const KEPT: usize = 2048;

/// Takes a message piece by piece, and keeps its end.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, piece: &[u8]) {
        self.0.extend_from_slice(&piece[piece.len().saturating_sub(KEPT)..]);
        self.0.drain(..self.0.len().saturating_sub(KEPT));
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// A member of the outermost object that stands after its large one.
    pub fn member(&self, key: &str) -> Option<Value> {
        commas(&self.0).find_map(|at| member(&[b"{", &self.0[at + 1..]].concat(), key))
    }
}

impl Write for Tail {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.push(piece);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A member of the outermost object that stands before its large one.
pub fn leading_member(start: &[u8], key: &str) -> Option<Value> {
    let start = &start[..start.len().min(KEPT)];
    commas(start).find_map(|at| member(&[&start[..at], b"}"].concat(), key))
}

/// Only a cut at a comma of the outermost object leaves valid JSON once a brace is added.
fn commas(bytes: &[u8]) -> impl Iterator<Item = usize> {
    (0..bytes.len()).filter(|at| bytes[*at] == b',')
}

fn member(object: &[u8], key: &str) -> Option<Value> {
    serde_json::from_slice::<Value>(object).ok()?.get(key).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_within_the_arguments_is_not_the_requests() {
        assert_eq!(leading_member(br#"{"v":2,"id":"a,b","params":{"x"#, "id"), Some("a,b".into()));
        assert_eq!(leading_member(br#"{"v":2,"params":{"a":1,"id":7,"x"#, "id"), None);
        let last_id = |end: &[u8]| Tail(end.into()).member("id");
        assert_eq!(last_id(b"x\",\"id\":7},\"id\":8,\"v\":2}\n"), Some(8.into()));
        assert_eq!(last_id(br#"x","id":7},"v":2}"#), None);
    }
}

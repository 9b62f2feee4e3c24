use std::fmt;
use std::sync::Arc;

use crate::text::{Span, excerpt, line_end, line_start};

/// What is wrong with a part of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// In the expression's own text.
    pub span: Span,
    pub message: String,
    pub help: String,
}

/// A fault, with the expression that has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Empty for a fault of a whole query, or in the shape of a base.
    pub source: Arc<str>,
    /// The YAML value that holds the expression, if it comes from a file.
    pub written_at: Option<Span>,
    pub fault: Fault,
}

impl Fault {
    pub(crate) fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault { span, message: message.into(), help: help.into() }
    }
}

impl Problem {
    pub(crate) fn without_expression(
        written_at: Option<Span>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        Problem { source: "".into(), written_at, fault: Fault::new(Span::default(), message, help) }
    }

    /// Tells one operation of a query from all others.
    pub(crate) fn place(&self) -> (usize, Span) {
        (self.source.as_ptr() as usize, self.fault.span)
    }

    /// Where the fault starts in the expression, in characters from 1.
    pub fn column(&self) -> usize {
        self.source[..self.fault.span.start()].chars().count() + 1
    }

    /// The part of the expression's line around the fault, and where the fault is in that.
    pub fn surroundings(&self) -> (&str, Span) {
        const MARGIN: usize = 80;
        let (source, span) = (&*self.source, self.fault.span);
        let start = line_start(source, span.start()).max(span.start().saturating_sub(MARGIN));
        let end = line_end(source, span.start()).min(span.start() + 2 * MARGIN);
        let (start, end) = (source.ceil_char_boundary(start), source.floor_char_boundary(end));
        let end = end.max(span.start());
        (&source[start..end], Span::new(span.start() - start, span.end().min(end) - start))
    }
}

/// One line, without the help.
impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.fault.message)?;
        if self.source.is_empty() {
            return Ok(());
        }
        write!(formatter, ", at column {} of `{}`", self.column(), excerpt(&self.source))
    }
}

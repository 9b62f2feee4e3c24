//! Token budgets. A token is four bytes of UTF-8, and a budget bounds both forms of an answer.

use serde::Serialize;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_search::{BYTES_PER_TOKEN, token_count};

use crate::tool::Answer;
use crate::untrusted;

/// For `#[serde(default = "budget::of::<8000>")]`.
pub(crate) const fn of<const DEFAULT: usize>() -> usize {
    DEFAULT
}

/// The tokens of the longer form of an answer.
pub(crate) fn cost(answer: &impl Answer) -> usize {
    let structured = untrusted::marked_first(serde_json::to_value(answer).unwrap_or_default());
    token_count(&answer.text()).max(json_length(&structured).div_ceil(BYTES_PER_TOKEN))
}

/// Of an answer that is yet to be filled. It keeps room for the notice of foreign text.
pub(crate) fn cost_of_frame(answer: &impl Answer) -> usize {
    cost_of_part(answer) + untrusted::NOTICE_BYTES.div_ceil(BYTES_PER_TOKEN)
}

/// Of what goes into a frame.
pub(crate) fn cost_of_part(part: &impl Answer) -> usize {
    token_count(&part.text()).max(json_length(part).div_ceil(BYTES_PER_TOKEN))
}

/// The bytes of a value as JSON, with room for the space that some writers put after each
/// `,` and `:`, so that the bound holds however a client prints it.
pub(crate) fn json_length(value: &(impl Serialize + ?Sized)) -> usize {
    let json = serde_json::to_string(value).unwrap_or_default();
    let (mut is_in_string, mut is_escaped, mut length) = (false, false, 0);
    for byte in json.bytes() {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        length += 1 + usize::from(!is_in_string && matches!(byte, b',' | b':'));
    }
    length
}

/// The answer with the most of `count` items that stays within the budget. `build` has to say in
/// the answer how many it left out.
pub(crate) fn fit<A: Answer>(
    budget: usize,
    count: usize,
    build: impl Fn(usize) -> A,
) -> Result<A, Refusal> {
    // No item is shorter than a token, so a huge list is never built just to be measured.
    let (mut fitting, mut too_many) = (0, count.min(budget));
    let whole = build(too_many);
    if cost(&whole) <= budget {
        return Ok(whole);
    }
    while too_many - fitting > 1 {
        let middle = fitting.midpoint(too_many);
        if cost(&build(middle)) <= budget {
            fitting = middle;
        } else {
            too_many = middle;
        }
    }
    let answer = build(fitting);
    match cost(&answer) {
        needed if needed > budget => Err(too_small(needed)),
        _ => Ok(answer),
    }
}

pub(crate) fn too_small(needed: usize) -> Refusal {
    let problem = format!("must be at least {needed} for this answer");
    invalid_arguments([Fault::new("token_budget", problem)]).with_detail("minimum", needed)
}

/// Which of the chunks of a long answer this is.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Chunk {
    #[serde(rename = "_chunk")]
    pub(crate) label: String,
    #[serde(rename = "_total_chunks")]
    pub(crate) total: usize,
}

impl Chunk {
    /// `number` counts from 1.
    pub(crate) fn new(number: usize, total: usize) -> Result<Chunk, Refusal> {
        if number > total {
            let fault = Fault::new("chunk", format!("must be at most {total} with this budget"));
            return Err(invalid_arguments([fault]).with_detail("total_chunks", total));
        }
        Ok(Chunk { label: format!("{number} of {total}"), total })
    }

    /// Stands in while an answer is measured, before the number of chunks is known.
    pub(crate) fn widest() -> Chunk {
        Chunk { label: "999999 of 999999".into(), total: 999_999 }
    }
}

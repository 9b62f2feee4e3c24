//! Telling a reply that says "I don't know" from one that answers, by its words.

use std::sync::LazyLock;

use regex::Regex;
use wikic_compiler::text::fold;

/// Words that may stand around an admission, and say nothing themselves.
const FILLER: &str = "i|im|ive|id|we|weve|they|he|she|the user|user|the person|am|are|is|its|it|thats|that|\
    this|was|have|has|got|really|honestly|actually|just|still|currently|simply|unfortunately|sadly|sorry|\
    afraid|well|so|oh|ah|uh|um+|h+m+|ok|okay|yet|now|right now|at the moment|for now|either|at all|\
    absolutely|quite|entirely|to be honest|tbh|good question|though|and|says|said";

/// The rest of a clause after one of these only names what is not known.
const ADMISSION: &str = "(?:dont|do not|doesnt|does not|didnt|did not|wouldnt|would not) \
    (?:really |actually |yet |currently |even |quite )?(?:know|remember|recall|have (?:a clue|an idea|any idea|an answer|the answer|(?:that|this|the|any) info\\w*))|\
    (?:cant|cannot|can not|couldnt|could not) (?:really )?(?:say|tell|remember|recall|answer)|\
    (?:no|not a|not the faintest|not the slightest|havent a|havent the faintest) (?:idea|clue)|\
    (?:not|isnt|arent) (?:really |quite |entirely |yet |too |100 )?(?:sure|certain)|unsure|dunno|idk|\
    (?:nobody|no one|who) knows|beats me|\
    (?:ill|will|well|let me|need to|would need to|would have to|have to) (?:have to |need to )?(?:get back to you|find out)|\
    (?:ich |das )?weiss (?:ich |es |das )*nicht|keine ahnung|(?:je )?(?:ne )?sais pas|aucune idée|no (?:lo )?sé|ni idea";

/// These admit it only when nothing else is said: "Unknown senders are refused" is an answer.
const BARE_ADMISSION: &str = "unknown|not known|unclear|undecided|not decided|havent decided|tbd|tbc|n a|\
    no answer|no comment|pass|skip|forgot|forget|\
    (?:ill|will|well|let me|need to|would need to|would have to|have to) (?:have to |need to )?(?:check|ask|look it up)";

/// Beside an admission these add no answer. Alone they may be one: "No", or "Ask the broker desk".
const ASIDE: &str = "no|nope|later|(?:maybe |please |better |try |you can |you could |you should |youd have to )*(?:ask|asking|check with)(?: .*)?";

/// Whether a reply holds nothing but an admission that the answer is not known. A reply that goes on,
/// as "I don't know the rate, but use EUR" does, is an answer.
pub fn is_non_answer(reply: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let filler = format!("(?:(?:{FILLER}) )*");
        [
            format!("^{filler}(?:(?:{ADMISSION}) .*|(?:{BARE_ADMISSION}) {filler})$"),
            format!("^{filler}(?:(?:{ASIDE}) {filler})?$"),
            "[,.;:!?…\\n—–()]| - |\\b(?:but|however|aber|mais|pero)\\b".into(),
        ]
        .map(|pattern| Regex::new(&pattern).expect("the pattern is valid"))
    });
    let [admission, aside, clause_end] = &*PATTERNS;
    let reply = fold(reply).replace(['\'', '’', '`'], "");
    // A sign such as `€` is an answer, and `???` is not.
    if reply.chars().all(|it| it.is_whitespace() || "?.…-—🤷".contains(it)) {
        return true;
    }
    let clauses = Vec::from_iter(clause_end.split(&reply).map(words_of));
    clauses.iter().any(|it| admission.is_match(it))
        && clauses.iter().all(|it| admission.is_match(it) || aside.is_match(it))
}

/// Each word with a space after it.
fn words_of(clause: &str) -> String {
    let words = super::qualifiers::words(clause);
    words.flat_map(|word| [word, " "]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_admission_is_no_answer_unless_more_is_said() {
        let admissions = "I don't know|I DON’T KNOW.|Sorry, no idea!|not sure yet|idk|???|Unknown|TBD|n/a|\
            Hmm, I really do not know which currency they use.|No, I can't remember. Ask Ana.|\
            I have no clue, but I'll find out|Let me check.|The user doesn't know|Weiß ich nicht";
        for reply in admissions.split('|') {
            assert!(is_non_answer(reply), "{reply}");
        }
        let answers = "EUR|€|No|None|OK|0|Ask the broker desk|Unknown senders are refused.|\
            I don't know the rate, but use EUR|Not sure why: it is always 30 days|\
            Customers who don't know their number call us.|We will check every invoice twice";
        for reply in answers.split('|') {
            assert!(!is_non_answer(reply), "{reply}");
        }
    }
}

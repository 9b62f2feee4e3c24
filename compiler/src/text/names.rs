use caseless::Caseless;
use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The form in which names are compared: case-folded and NFC.
pub fn fold(name: &str) -> CompactString {
    if name.is_ascii() {
        let mut folded = CompactString::new(name);
        folded.make_ascii_lowercase();
        return folded;
    }
    name.nfd().default_case_fold().nfc().collect()
}

/// A title as a file name: lower-case letters, marks and digits, joined by single hyphens.
pub fn slug(title: &str) -> CompactString {
    let lower = if title.is_ascii() { fold(title) } else { title.to_lowercase().nfc().collect() };
    let mut slug = CompactString::default();
    for word in lower.split(|c| !is_word_character(c)).filter(|word| !word.is_empty()) {
        if !slug.is_empty() {
            slug.push('-');
        }
        slug.push_str(word);
    }
    slug
}

/// The form of type names and section keys: `CodePattern` and `Code pattern` are `code_pattern`.
pub fn snake_case(name: &str) -> CompactString {
    let mut spaced = CompactString::default();
    let mut after_lower_case = false;
    for character in name.chars() {
        if after_lower_case && character.is_uppercase() {
            spaced.push(' ');
        }
        after_lower_case = character.is_lowercase();
        spaced.push(character);
    }
    slug(&spaced).chars().map(|c| if c == '-' { '_' } else { c }).collect()
}

/// The form of relationship names: `DependsOn` and `depends on` are `DEPENDS_ON`.
pub fn relationship_name(name: &str) -> CompactString {
    let is_folded = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_uppercase());
    if name.split('_').all(is_folded) {
        return name.into();
    }
    snake_case(name).to_uppercase()
}

/// With its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || (!character.is_ascii() && is_combining_mark(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_case_and_unicode_form() {
        assert_eq!(fold("Cre\u{300}me"), fold("CRÈME"));
        assert_eq!(fold("Straße"), fold("STRASSE"));
    }

    #[test]
    fn slugs_keep_every_script() {
        assert_eq!(slug(" Crème pâtissière, 2nd try! "), "crème-pâtissière-2nd-try");
        assert_eq!(slug("हिन्दी 東京"), "हिन्दी-東京");
    }

    #[test]
    fn folds_type_and_relationship_names() {
        assert_eq!(snake_case("CodePattern"), "code_pattern");
        assert_eq!(snake_case("Current State"), "current_state");
        assert_eq!(relationship_name("DependsOn"), "DEPENDS_ON");
        assert_eq!(relationship_name("part-of"), "PART_OF");
    }
}

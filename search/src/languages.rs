//! Stems and stop words in each language.
//!
//! English stems are found in the dictionary of words. The other stemmers need the accents that the
//! dictionary lacks, and may change any letter of a word, so their stems are indexed.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tantivy::tokenizer::{self, RawTokenizer, Stemmer, StopWordFilter, TextAnalyzer};
use unicode_normalization::UnicodeNormalization;
use wikic_compiler::config::Language;

use crate::words::{is_unspaced, term_text};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct LanguageSet(u32);

impl LanguageSet {
    pub(crate) fn contains(self, language: Language) -> bool {
        self.0 >> language as u32 & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Language> {
        Language::ALL.into_iter().filter(move |language| self.contains(*language))
    }
}

impl FromIterator<Language> for LanguageSet {
    fn from_iter<T: IntoIterator<Item = Language>>(languages: T) -> LanguageSet {
        LanguageSet(languages.into_iter().fold(0, |set, language| set | 1 << language as u32))
    }
}

/// Starts an indexed stem, which no word does.
pub(crate) const STEM_MARK: char = '\u{2}';

/// The term under which the stem of a word, as it is written, is indexed. `None` for English.
pub(crate) fn indexed_stem(written: &str, language: Language) -> Option<String> {
    const LONGEST_WORD_BYTES: usize = 100;
    if language == Language::English
        || written.len() > LONGEST_WORD_BYTES
        || !written.starts_with(|first: char| first.is_alphabetic() && !is_unspaced(first))
    {
        return None;
    }
    let stem = run_stemmer(&lowercase(written, language), language)?;
    let term = term_text(&stem, std::slice::from_ref(&(0..stem.len())));
    if term.is_empty() {
        return None;
    }
    Some(format!("{STEM_MARK}{}{term}", char::from(b'a' + language as u8)))
}

/// English has a list of its own.
pub(crate) fn is_stop_word(written: &str, language: Language) -> bool {
    thread_local! {
        static FILTERS: RefCell<FxHashMap<Language, Option<TextAnalyzer>>> = RefCell::default();
    }
    let word = lowercase(written, language);
    let (algorithm, more) = stemmer_and_stop_words(language);
    more.split(' ').any(|it| it == word)
        || FILTERS.with_borrow_mut(|filters| {
            let filter = filters.entry(language).or_insert_with(|| {
                let filter = StopWordFilter::new(algorithm)?;
                Some(TextAnalyzer::builder(RawTokenizer::default()).filter(filter).build())
            });
            filter.as_mut().is_some_and(|it| it.token_stream(&word).next().is_none())
        })
}

pub(crate) fn run_stemmer(word: &str, language: Language) -> Option<String> {
    thread_local! {
        static STEMMERS: RefCell<FxHashMap<Language, TextAnalyzer>> = RefCell::default();
    }
    STEMMERS.with_borrow_mut(|stemmers| {
        let stemmer = stemmers.entry(language).or_insert_with(|| {
            let stemmer = Stemmer::new(stemmer_and_stop_words(language).0);
            TextAnalyzer::builder(RawTokenizer::default()).filter(stemmer).build()
        });
        Some(stemmer.token_stream(word).next()?.text.clone())
    })
}

fn lowercase(written: &str, language: Language) -> String {
    let composed: String = written.nfc().collect();
    match language {
        Language::Turkish => composed.replace('I', "ı").replace('İ', "i").to_lowercase(),
        _ => composed.to_lowercase(),
    }
}

/// The stop words are those that tantivy's list lacks: the words of questions, or all of them.
fn stemmer_and_stop_words(language: Language) -> (tokenizer::Language, &'static str) {
    use tokenizer::Language as Algorithm;
    match language {
        Language::Arabic => (
            Algorithm::Arabic,
            "في من إلى على عن مع و أو أن إن لا ما ماذا متى أين كيف لماذا هل كم أي هو هي هم أنا نحن \
             هذا هذه ذلك تلك الذي التي كان كانت قد",
        ),
        Language::Danish => (Algorithm::Danish, "hvem hvornår hvorfor hvordan hvilken hvilke kan"),
        Language::Dutch => (Algorithm::Dutch, "waar wanneer waarom welk welke hoeveel we"),
        Language::English => (Algorithm::English, ""),
        Language::Finnish => (Algorithm::Finnish, "milloin miten kuinka onko"),
        Language::French => (
            Algorithm::French,
            "a est où quand comment pourquoi combien quoi quel quelle quels quelles cette ils",
        ),
        Language::German => (
            Algorithm::German,
            "wer wen wem wessen wann warum wieso weshalb woher wohin womit wofür wieviel viel viele \
             dass gibt",
        ),
        Language::Greek => (
            Algorithm::Greek,
            "ο η το οι τα του της των τον την τους τις ένας μια ένα και ή να θα δεν σε στο στη στην \
             στον στα με για από που πού πώς πότε τι ποιος ποια ποιο γιατί πόσο είναι ήταν",
        ),
        Language::Hungarian => (Algorithm::Hungarian, "hol hova mennyi hány melyik"),
        Language::Italian => (Algorithm::Italian, "quando cosa qual quali"),
        Language::Norwegian => (Algorithm::Norwegian, ""),
        Language::Portuguese => {
            (Algorithm::Portuguese, "é onde quanto quantos quantas quais porque")
        }
        Language::Romanian => (
            Algorithm::Romanian,
            "și şi sau un o de la în pe cu din pentru că să nu se a al ai ale este e sunt fost ce \
             cine care când unde cum cât câte eu noi el ea",
        ),
        Language::Russian => (Algorithm::Russian, "почему сколько какое какие каких это откуда"),
        Language::Spanish => {
            (Algorithm::Spanish, "cómo cuándo dónde cuál cuáles quién cuánto cuántos cuántas")
        }
        Language::Swedish => (Algorithm::Swedish, "varifrån vart"),
        Language::Tamil => (
            Algorithm::Tamil,
            "ஒரு மற்றும் இந்த அந்த இது அது என்று என்ன எங்கே எப்போது எப்படி ஏன் யார் எது நான் நாம்",
        ),
        Language::Turkish => (
            Algorithm::Turkish,
            "ve veya ile bir bu şu o da de ki için mi mı mu mü ne nedir nerede nasıl neden niçin kim \
             hangi kaç ben biz sen siz gibi",
        ),
    }
}

//! From texts to vectors of length one.

use std::fs::{self, File};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokenizers::{Tokenizer, TruncationParams};
use xxhash_rust::xxh3::Xxh3;

use crate::encoder::{Encoder, Shape, add};
use crate::error::ModelError;
use crate::files::{
    CONFIG_FILE, LENGTH_FILE, MODULES_FILE, ModelFiles, POOLING_FILE, PROMPTS_FILE, REQUIRED_FILES,
    TOKENIZER_FILE, for_each_chunk,
};
use crate::weights::{WEIGHTS_FILE, Weights};

pub struct Model {
    tokenizer: Tokenizer,
    encoder: Encoder,
    settings: Settings,
    fingerprint: u64,
    /// The cosine of texts that have nothing in common: near 0 in some models, and 0.7 in others.
    unrelated: f32,
}

/// What sentence-transformers keeps beside a model.
#[derive(Debug)]
struct Settings {
    max_tokens: usize,
    pools_first_token: bool,
    query_prefix: String,
    passage_prefix: String,
}

/// About so much text is encoded at once. Its rows then stay in a core's cache.
const GROUP_BYTES: usize = 900;

impl Model {
    pub fn open(files: &ModelFiles) -> Result<Model, ModelError> {
        let shape = shape_of(files)?;
        let settings = Settings::of(files, &shape)?;
        let tokenizer = tokenizer_of(files, settings.max_tokens)
            .map_err(|error| ModelError::damaged(TOKENIZER_FILE, error))?;
        let encoder = Encoder::new(shape, Weights::open(&files.folder.join(WEIGHTS_FILE))?)?;
        let mut hasher = Xxh3::new();
        hasher.update(format!("{settings:?}").as_bytes());
        for name in REQUIRED_FILES {
            let hashed = File::open(files.folder.join(name)).and_then(|file| {
                for_each_chunk(file, &mut |chunk| {
                    hasher.update(chunk);
                    Ok(())
                })
            });
            hashed.map_err(|error| ModelError::damaged(name, error))?;
        }
        let model =
            Model { tokenizer, encoder, settings, fingerprint: hasher.digest(), unrelated: 0.0 };
        Ok(Model { unrelated: model.cosine_of_unrelated()?, ..model })
    }

    /// Covers all that its vectors depend on.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub(crate) fn width(&self) -> usize {
        self.encoder.shape.hidden_size
    }

    /// A cosine on a scale that all models share: 0 for unrelated texts, and 1 for equal ones.
    pub fn closeness(&self, cosine: f32) -> f32 {
        ((cosine - self.unrelated) / (1.0 - self.unrelated)).clamp(0.0, 1.0)
    }

    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>, ModelError> {
        Ok(self.embed(&[self.tokens(&self.settings.query_prefix, text)?])?.concat())
    }

    pub fn embed_passage(&self, text: &str) -> Result<Vec<f32>, ModelError> {
        Ok(self.embed(&[self.tokens(&self.settings.passage_prefix, text)?])?.concat())
    }

    /// On threads of its own, so that it takes no worker away from a search or a write.
    pub fn embed_passages(
        &self,
        texts: &[&str],
        threads: usize,
    ) -> Result<Vec<Vec<f32>>, ModelError> {
        let mut size = 0;
        let groups = Vec::from_iter(texts.chunk_by(|last, next| {
            size += last.len();
            let fits = size + next.len() <= GROUP_BYTES;
            size = if fits { size } else { 0 };
            fits
        }));
        let embed = |group: &[&str]| {
            let tokens = group.iter().map(|text| self.tokens(&self.settings.passage_prefix, text));
            self.embed(&tokens.collect::<Result<Vec<_>, _>>()?)
        };
        let next = AtomicUsize::new(0);
        let take_groups = || {
            let mut done = Vec::new();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(group) = groups.get(number) else { return done };
                done.push((number, embed(group)));
            }
        };
        // In a pool of one, a multiplication stays on its core. Whole groups share out far better.
        let work = || match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
            Ok(pool) => pool.install(take_groups),
            Err(_) => take_groups(),
        };
        let mut done = std::thread::scope(|scope| {
            let others = Vec::from_iter((1..threads.min(groups.len())).map(|_| scope.spawn(work)));
            let mut done = work();
            for other in others {
                done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            done
        });
        done.sort_by_key(|(number, _)| *number);
        let vectors: Result<Vec<_>, _> = done.into_iter().map(|(_, vectors)| vectors).collect();
        Ok(vectors?.concat())
    }

    /// Never empty.
    fn tokens(&self, prefix: &str, text: &str) -> Result<Vec<u32>, ModelError> {
        const MOST_BYTES_A_TOKEN: usize = 16;
        let max_length = self.settings.max_tokens;
        let text = &text[..text.floor_char_boundary(max_length * MOST_BYTES_A_TOKEN)];
        let encoded = self.tokenizer.encode_fast(format!("{prefix}{text}"), true);
        let encoded = encoded.map_err(|error| ModelError::damaged(TOKENIZER_FILE, error))?;
        let tokens = Vec::from_iter(encoded.get_ids().iter().copied().take(max_length));
        Ok(if tokens.is_empty() { vec![0] } else { tokens })
    }

    fn embed(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>, ModelError> {
        let hidden = self.encoder.encode(&Vec::from_iter(texts.iter().map(Vec::as_slice)))?;
        let (mut rest, mut vectors) = (&hidden[..], Vec::new());
        for text in texts {
            let (own, later) = rest.split_at(text.len() * self.width());
            let pooled = if self.settings.pools_first_token { 1 } else { text.len() };
            let mut vector = vec![0.0; self.width()];
            own.chunks(self.width()).take(pooled).for_each(|row| add(&mut vector, row));
            if !vector.iter().all(|value| value.is_finite()) {
                return Err(ModelError::damaged(
                    WEIGHTS_FILE,
                    "it gives values that are no numbers",
                ));
            }
            normalize(&mut vector);
            vectors.push(vector);
            rest = later;
        }
        Ok(vectors)
    }

    fn cosine_of_unrelated(&self) -> Result<f32, ModelError> {
        const QUESTIONS: [&str; 3] = ["Who repairs bicycles?", "tax deadline", "Why is lava hot?"];
        const PASSAGES: [&str; 3] =
            ["Whisk two eggs with milk.", "The choir rehearses weekly.", "Restart the router."];
        let Settings { query_prefix, passage_prefix, .. } = &self.settings;
        let questions = QUESTIONS.iter().map(|it| self.tokens(query_prefix, it));
        let texts = questions.chain(PASSAGES.iter().map(|it| self.tokens(passage_prefix, it)));
        let vectors = self.embed(&texts.collect::<Result<Vec<_>, _>>()?)?;
        let (questions, passages) = vectors.split_at(QUESTIONS.len());
        let pairs = questions.iter().flat_map(|one| passages.iter().map(move |other| (one, other)));
        let sum: f32 =
            pairs.flat_map(|(one, other)| one.iter().zip(other)).map(|(a, b)| a * b).sum();
        Ok((sum / (QUESTIONS.len() * PASSAGES.len()) as f32).clamp(0.0, 0.9))
    }
}

fn tokenizer_of(files: &ModelFiles, max_length: usize) -> tokenizers::Result<Tokenizer> {
    let mut tokenizer: Tokenizer =
        fs::read_to_string(files.folder.join(TOKENIZER_FILE))?.parse()?;
    tokenizer.with_padding(None);
    tokenizer.with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
    Ok(tokenizer)
}

pub(crate) fn normalize(vector: &mut [f32]) {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|value| *value /= length.max(f32::MIN_POSITIVE));
}

/// Needs only `config.json`, so that a model can be refused before its weights are downloaded.
pub(crate) fn shape_of(files: &ModelFiles) -> Result<Shape, ModelError> {
    #[derive(Deserialize, Default)]
    #[serde(default)]
    struct Architecture {
        model_type: String,
        hidden_act: String,
        position_embedding_type: Option<String>,
    }
    let Architecture { model_type, hidden_act, position_embedding_type } =
        read_json(files, CONFIG_FILE)?.unwrap_or_default();
    if model_type != "bert" {
        let cause = format!("its `model_type` is {model_type:?}, and wikic runs \"bert\"");
        return Err(ModelError::Unsupported(cause));
    }
    if hidden_act != "gelu" || position_embedding_type.is_some_and(|it| it != "absolute") {
        let cause = "wikic runs BERT only with `gelu` and absolute positions";
        return Err(ModelError::Unsupported(cause.into()));
    }
    read_json(files, CONFIG_FILE)?.ok_or(ModelError::Incomplete(CONFIG_FILE))
}

impl Settings {
    fn of(files: &ModelFiles, shape: &Shape) -> Result<Settings, ModelError> {
        #[derive(Deserialize)]
        struct Module {
            r#type: String,
        }
        #[derive(Deserialize, Default)]
        #[serde(default)]
        struct Extras {
            max_seq_length: Option<usize>,
            pooling_mode_cls_token: bool,
            pooling_mode: Option<String>,
            prompts: Prompts,
        }
        #[derive(Deserialize, Default)]
        struct Prompts {
            query: Option<String>,
            passage: Option<String>,
            document: Option<String>,
        }
        let modules: Vec<Module> = read_json(files, MODULES_FILE)?.unwrap_or_default();
        if modules.iter().any(|module| module.r#type.ends_with("Dense")) {
            return Err(ModelError::Unsupported("it has a dense layer after its pooling".into()));
        }
        let extras = |file| Ok::<Extras, ModelError>(read_json(files, file)?.unwrap_or_default());
        let longest = extras(LENGTH_FILE)?.max_seq_length.unwrap_or(usize::MAX);
        let max_tokens = longest.min(shape.max_position_embeddings).min(512);
        if max_tokens < 8 {
            return Err(ModelError::Unsupported("it reads fewer than eight tokens".into()));
        }
        let (pooling, prompts) = (extras(POOLING_FILE)?, extras(PROMPTS_FILE)?.prompts);
        // The E5 models were trained with prefixes, which only their descriptions tell of.
        let is_e5 = files.name.to_lowercase().split(['/', '\\', '-']).any(|part| part == "e5");
        let prefix = |stated: Option<String>, of_e5: &str| {
            stated
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| if is_e5 { of_e5 } else { "" }.into())
        };
        Ok(Settings {
            max_tokens,
            pools_first_token: pooling.pooling_mode_cls_token
                || pooling.pooling_mode.is_some_and(|mode| mode == "cls"),
            query_prefix: prefix(prompts.query, "query: "),
            passage_prefix: prefix(prompts.passage.or(prompts.document), "passage: "),
        })
    }
}

/// `None` if the model has no such file.
fn read_json<T: DeserializeOwned>(
    files: &ModelFiles,
    file: &'static str,
) -> Result<Option<T>, ModelError> {
    match fs::read(files.folder.join(file)) {
        Ok(bytes) => {
            serde_json::from_slice(&bytes).map_err(|error| ModelError::damaged(file, error))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(ModelError::damaged(file, error)),
    }
}

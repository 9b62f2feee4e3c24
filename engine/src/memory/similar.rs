//! Near-duplicates, and the edges that are computed and never stored.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use wikic_compiler::graph::EdgeSource;
use wikic_compiler::schema::{Computed, Relationship, SchemaSet, has_memory_types};
use wikic_compiler::syntax::{self, Node as Yaml};
use wikic_compiler::{FileId, Snapshot};
use wikic_search::similarity::{TextFeatures, TextIndex, TextMatch};
use wikic_search::{Key, terms};
use xxhash_rust::xxh3::xxh3_64;

use super::supersession::{Roles, is_current_in};
use crate::retrieval::meaning::{self, Sought};
use crate::view::{Edge, Entity, EntityIndex, Mem, Node, View, is_active};

pub(crate) const MAX_SIMILAR: usize = 3;

pub struct Similar<'a> {
    pub entity: Entity<'a>,
    pub score: f64,
    pub suggestion: Suggestion,
}

/// What a near-duplicate probably is to the new text. It is advice, and often wrong.
#[derive(Clone, Copy, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Suggestion {
    Duplicate,
    Contradicts,
    Replaces,
    Distinct,
    /// It is near in meaning only, as two different facts on one topic may be.
    Related,
}

/// The current entities of a mem that say nearly what the whole text of a note does.
pub fn similar_to<'v>(
    view: &'v View<'_>,
    mem: Mem<'_>,
    type_name: Option<&str>,
    text: &str,
    is_wanted: impl Fn(&Entity<'_>) -> bool,
) -> Vec<Similar<'v>> {
    let document = syntax::parse(text);
    let wording = TextFeatures::of(document.title().unwrap_or_default(), text, &document);
    let mut found = worded_like(view, mem, &wording, &is_wanted);
    let by_words = found.len();
    if found.len() < MAX_SIMILAR && view.snapshot.config().search.semantic {
        let is_new =
            |it: &Entity<'_>| is_wanted(it) && found.iter().all(|known| known.0.file != it.file);
        let body = text[document.body_start()..].lines().filter(|line| !line.starts_with('#'));
        let said = Vec::from_iter(document.title().into_iter().chain(body)).join("\n");
        let more = meaning_like(view, mem, &said, is_new);
        found.extend(more);
        found.truncate(MAX_SIMILAR);
    }
    Vec::from_iter(found.into_iter().enumerate().map(|(rank, (entity, found))| {
        let suggestion = match found {
            _ if rank >= by_words => Suggestion::Related,
            TextMatch { flips_negation: true, .. } => Suggestion::Contradicts,
            TextMatch { is_equal: true, .. } => Suggestion::Duplicate,
            _ if entity.type_name() == type_name => Suggestion::Replaces,
            _ => Suggestion::Distinct,
        };
        Similar { entity, score: found.score, suggestion }
    }))
}

/// Builds what `similar_to` needs, for a write that should not do so while it holds the lock.
pub fn prepare_similar(view: &View<'_>) {
    view.index::<TextIndex>();
    view.index::<Roles>();
    meaning::prepare(view);
}

/// Like `edges_from`, with the computed ones at the end.
pub fn all_edges_from<'v>(view: &'v View<'_>, node: &Node<'_>) -> Vec<Edge<'v>> {
    let mut edges = view.edges_from(node);
    let Some(entity) = node.entity().filter(|it| !it.is_archived()) else { return edges };
    let own_type = entity.type_name();
    for relationship in entity.mem.schemas.relationships(own_type) {
        let is_comparison =
            relationship.computed.as_ref().is_some_and(|it| *it != Computed::LinkFields);
        if !is_comparison || !relationship.allows_source(own_type) {
            continue;
        }
        let roles = view.index::<Roles>();
        let is_wanted = |other: &Entity<'_>| {
            other.file != entity.file
                && relationship.allows_target(other.type_name())
                && !roles.are_distinct(entity.file, other.file)
        };
        let others = match relationship.computed {
            Some(Computed::SimilarText) => TextIndex::facts(&view.snapshot, entity.file)
                .map(|wording| worded_like(view, entity.mem, &wording, is_wanted))
                .map_or_else(Vec::new, |found| found.into_iter().map(|it| it.0).collect()),
            _ => valued_like(view, &entity, relationship, is_wanted),
        };
        edges.extend(others.into_iter().map(|other| Edge {
            other: Node::Entity(other),
            rel_type: relationship.name.to_string(),
            source: EdgeSource::Computed,
            description: None,
            proposal: None,
            weight: relationship.default_weight as f32,
            link: None,
        }));
    }
    edges
}

fn worded_like<'v>(
    view: &'v View<'_>,
    mem: Mem<'_>,
    wording: &TextFeatures,
    is_wanted: impl Fn(&Entity<'_>) -> bool,
) -> Vec<(Entity<'v>, TextMatch)> {
    let roles = view.index::<Roles>();
    let mut found = view.index::<TextIndex>().matches(wording);
    found.sort_by_cached_key(|it| {
        (!it.is_equal, std::cmp::Reverse(it.score.to_bits()), view.snapshot.path(it.file))
    });
    let current = found.into_iter().filter(|it| is_current_in(view, &roles, it.file));
    let entities = current.filter_map(|it| Some((view.entity(it.file)?, it)));
    entities.filter(|(it, _)| it.mem.name == mem.name && is_wanted(it)).take(MAX_SIMILAR).collect()
}

fn meaning_like<'v>(
    view: &'v View<'_>,
    mem: Mem<'_>,
    said: &str,
    is_wanted: impl Fn(&Entity<'_>) -> bool,
) -> Vec<(Entity<'v>, TextMatch)> {
    /// Two texts on one topic come to about 0.5, and one fact in two wordings to more than this.
    const SAME_FACT: f32 = 0.7;
    let (roles, snapshot) = (view.index::<Roles>(), &view.snapshot);
    let files = FxHashMap::from_iter(snapshot.entities().map(|file| (file.index() as Key, file)));
    let candidate = |key: Key| {
        let file = *files.get(&key)?;
        let is_fit = is_compared(snapshot, file) && is_current_in(view, &roles, file);
        view.entity(file).filter(|it| is_fit && it.mem.name == mem.name && is_wanted(it))
    };
    let among = Vec::from_iter(files.keys().copied());
    let (nearest, _) =
        meaning::nearest(view, Sought::Draft(said), &among, &|key| candidate(key).is_some(), &[]);
    let close = nearest.iter().take_while(|it| it.value >= SAME_FACT).take(MAX_SIMILAR);
    Vec::from_iter(close.filter_map(|near| {
        let entity = candidate(near.key)?;
        let found = TextMatch {
            file: entity.file,
            score: (f64::from(near.value) * 100.0).round() / 100.0,
            is_equal: false,
            flips_negation: false,
        };
        Some((entity, found))
    }))
}

fn valued_like<'v>(
    view: &'v View<'_>,
    entity: &Entity<'_>,
    relationship: &Relationship,
    is_wanted: impl Fn(&Entity<'_>) -> bool,
) -> Vec<Entity<'v>> {
    let index = view.index::<EqualValues>();
    let key = value_key(&view.snapshot, entity.file, relationship);
    let holders = key.and_then(|key| index.holders.get(&key)).into_iter().flatten();
    let mut found = Vec::from_iter(holders.filter_map(|it| view.entity(*it)).filter(is_wanted));
    found.sort_by_key(Entity::path);
    found
}

impl EntityIndex for TextIndex {
    type Facts = TextFeatures;

    fn facts(snapshot: &Snapshot, file: FileId) -> Option<TextFeatures> {
        is_compared(snapshot, file).then(|| {
            snapshot.data(file).without_keeping(|data| {
                TextFeatures::of(snapshot.title(file), data.content().shown_text(), data.document())
            })
        })
    }

    fn insert(&mut self, file: FileId, wording: TextFeatures) {
        TextIndex::insert(self, file, wording);
    }

    fn remove(&mut self, file: FileId) {
        TextIndex::remove(self, file);
    }
}

fn is_compared(snapshot: &Snapshot, file: FileId) -> bool {
    let (traits, schemas) = (snapshot.traits(file), snapshot.schemas(snapshot.mem(file).id));
    !(traits.raw || traits.named || traits.one_per_scope)
        && (has_memory_types(schemas) || compares_texts(schemas))
        && is_active(snapshot, file)
}

fn compares_texts(schemas: &SchemaSet) -> bool {
    let mut declared = schemas.schemas().iter().flat_map(|it| &it.relationships);
    declared.any(|it| it.computed == Some(Computed::SimilarText))
}

/// The entities by the values that a relationship with `computed: equal_values` compares.
#[derive(Default)]
pub(super) struct EqualValues {
    keys: FxHashMap<FileId, Vec<u64>>,
    holders: FxHashMap<u64, FxHashSet<FileId>>,
}

impl EntityIndex for EqualValues {
    type Facts = Vec<u64>;

    fn facts(snapshot: &Snapshot, file: FileId) -> Option<Vec<u64>> {
        let schemas = snapshot.schemas(snapshot.mem(file).id).schemas();
        let declared = schemas.iter().flat_map(|it| &it.relationships);
        let keys = Vec::from_iter(declared.filter_map(|it| value_key(snapshot, file, it)));
        Some(keys).filter(|keys| !keys.is_empty() && is_active(snapshot, file))
    }

    fn insert(&mut self, file: FileId, keys: Vec<u64>) {
        keys.iter().for_each(|key| _ = self.holders.entry(*key).or_default().insert(file));
        self.keys.insert(file, keys);
    }

    fn remove(&mut self, file: FileId) {
        for key in self.keys.remove(&file).unwrap_or_default() {
            self.holders.entry(key).or_default().remove(&file);
        }
    }
}

/// `None` if the entity lacks one of the values: two blanks are not equal.
fn value_key(snapshot: &Snapshot, file: FileId, relationship: &Relationship) -> Option<u64> {
    let Some(Computed::EqualValues(keys)) = &relationship.computed else { return None };
    let own_type = snapshot.entity_type(file);
    if !relationship.allows_source(own_type) && !relationship.allows_target(own_type) {
        return None;
    }
    let mut parts = vec![snapshot.mem(file).name.clone(), relationship.name.to_string()];
    for key in keys {
        let words = match key.as_str() {
            "title" => terms(snapshot.title(file)),
            key => {
                let items = snapshot.head(file).field(key)?.items();
                items.iter().filter_map(Yaml::text).flat_map(terms).collect()
            }
        };
        parts.push(Some(words.join(" ")).filter(|value| !value.is_empty())?);
    }
    Some(xxh3_64(parts.join("\n").as_bytes()))
}

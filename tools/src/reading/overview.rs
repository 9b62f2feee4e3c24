//! `overview`: the schemas, the mems, and the clusters that the entities form.

use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::EntityId;
use wikic_compiler::text::{counted, excerpt};
use wikic_engine::findings;
use wikic_engine::refusal::Refusal;
use wikic_engine::retrieval::{self, Cluster, Clustering};
use wikic_engine::view::{Entity, Node, View};
use wikic_search::{BYTES_PER_TOKEN, rounded};

use crate::budget::{self, Chunk};
use crate::outline::untrusted_block;
use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct Overview;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The most tokens to return.
    #[serde(default = "budget::of::<8000>")]
    token_budget: usize,
    /// Which part of an overview that is over the budget, from 1.
    #[serde(default = "budget::of::<1>")]
    #[schemars(range(min = 1))]
    chunk: usize,
}

impl Tool for Overview {
    const NAME: &str = "overview";
    const DESCRIPTION: &str = "A map of the workspace: its schemas, its mems (named folders of \
        entities), and the clusters of closely linked entities with their ids.";
    type Arguments = Arguments;
    type Answer = Page;
}

impl ReadTool for Overview {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<Page, Refusal> {
        let clustering = retrieval::clustering(view);
        let Clustering { clusters, modularity, .. } = &*clustering;
        let entity_count: usize = clusters.iter().map(Cluster::size).sum();
        let mut page = Page {
            mode: Mode::Complete,
            budget_requested: arguments.token_budget,
            budget_used: arguments.token_budget,
            cluster_count: clusters.len(),
            entity_count,
            modularity: rounded(*modularity),
            chunk: Chunk::widest(),
            problems: Vec::new(),
            schemas: Vec::new(),
            mems: Vec::new(),
            communities: Vec::new(),
        };
        let frame = budget::cost_of_frame(&page);
        let room = arguments.token_budget.saturating_sub(frame).saturating_mul(BYTES_PER_TOKEN);

        let items_naming = |count: usize| {
            let community =
                |(number, cluster): (usize, &Cluster)| Community::new(view, number, cluster, count);
            Vec::from_iter((1..).zip(clusters).map(community).map(Item::Community))
        };
        let mut items = leading_items(view, &clustering);
        let leading_size: usize = items.iter().map(Item::size).sum();
        let fits_one_chunk = |count: &usize| {
            // A member takes several tokens, so most counts need no trying.
            let named: usize = clusters.iter().map(|cluster| cluster.size().min(*count)).sum();
            named <= arguments.token_budget
                && leading_size + items_naming(*count).iter().map(Item::size).sum::<usize>() <= room
        };
        let fits_any_chunk =
            |count: &usize| items_naming(*count).iter().all(|it| it.size() <= room);
        let member_count = [usize::MAX, 25, 10, 5].into_iter().find(fits_one_chunk);
        let member_count = member_count.or_else(|| Some(3).filter(fits_any_chunk)).unwrap_or(1);
        items.extend(items_naming(member_count));

        let sizes: Vec<usize> = items.iter().map(Item::size).collect();
        if let Some(largest) = sizes.iter().max().filter(|largest| **largest > room) {
            return Err(budget::too_small(frame + largest.div_ceil(BYTES_PER_TOKEN) + 1));
        }
        let (mut number, mut used) = (1, 0);
        for (item, size) in items.into_iter().zip(sizes) {
            (number, used) =
                if used + size > room { (number + 1, size) } else { (number, used + size) };
            if number == arguments.chunk {
                page.push(item);
            }
        }
        page.chunk = Chunk::new(arguments.chunk, number)?;
        if number > 1 || clusters.first().is_some_and(|largest| largest.size() > member_count) {
            page.mode = Mode::Reduced;
        }
        page.budget_used = budget::cost(&page);
        Ok(page)
    }
}

fn leading_items(view: &View<'_>, clustering: &Clustering) -> Vec<Item> {
    const MAX_TYPES: usize = 40;
    let mut items = Vec::from_iter(findings::schema_errors(view).into_iter().map(Item::Problem));
    items.extend(view.schemas().into_iter().map(|schema| {
        Item::Schema(SchemaSummary {
            reference: schema.reference.to_string(),
            description: excerpt(schema.description.trim()).into(),
            types: schema.types.iter().map(|it| it.name.to_string()).collect(),
        })
    }));
    items.extend(view.mems().map(|mem| {
        let counts = clustering.type_counts.get(mem.name).into_iter().flatten();
        let mut counts = Vec::from_iter(
            counts.map(|(name, count)| (name.as_deref().unwrap_or("untyped"), *count)),
        );
        counts.sort_by_key(|(name, count)| (std::cmp::Reverse(*count), *name));
        let mut by_type = BTreeMap::new();
        for (rank, (name, count)) in counts.into_iter().enumerate() {
            let name = if rank < MAX_TYPES { excerpt(name) } else { "other types".into() };
            *by_type.entry(name.into()).or_default() += count;
        }
        Item::Mem(MemSummary {
            name: mem.name.into(),
            schema: mem.schema_reference(),
            version: mem.version.map(String::from),
            entity_count: by_type.values().sum(),
            by_type,
        })
    }));
    items
}

#[derive(Serialize)]
pub(crate) struct Page {
    #[serde(rename = "_overview_mode")]
    mode: Mode,
    #[serde(rename = "_budget_requested")]
    budget_requested: usize,
    #[serde(rename = "_budget_used")]
    budget_used: usize,
    #[serde(rename = "_cluster_count")]
    cluster_count: usize,
    #[serde(rename = "_entity_count")]
    entity_count: usize,
    #[serde(rename = "_modularity")]
    modularity: f64,
    #[serde(flatten)]
    chunk: Chunk,
    /// Faults in the configuration and the schemas.
    problems: Vec<String>,
    schemas: Vec<SchemaSummary>,
    mems: Vec<MemSummary>,
    communities: Vec<Community>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Complete,
    Reduced,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Item {
    Problem(String),
    Schema(SchemaSummary),
    Mem(MemSummary),
    Community(Community),
}

#[derive(Serialize)]
struct SchemaSummary {
    #[serde(rename = "ref")]
    reference: String,
    description: String,
    types: Vec<String>,
}

#[derive(Serialize)]
struct MemSummary {
    name: String,
    schema: Option<String>,
    version: Option<String>,
    entity_count: usize,
    by_type: BTreeMap<String, usize>,
}

#[derive(Serialize)]
struct Community {
    number: usize,
    size: usize,
    /// The best connected first. `size` also counts those that are not named.
    members: Vec<Member>,
}

#[derive(Serialize)]
struct Member {
    id: EntityId,
    title: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

impl Page {
    fn push(&mut self, item: Item) {
        match item {
            Item::Problem(problem) => self.problems.push(problem),
            Item::Schema(schema) => self.schemas.push(schema),
            Item::Mem(mem) => self.mems.push(mem),
            Item::Community(community) => self.communities.push(community),
        }
    }
}

impl Answer for Page {
    fn text(&self) -> String {
        let mut text = String::from("---\n");
        let fields = serde_json::to_value(self).unwrap_or_default();
        for (key, value) in
            fields.as_object().into_iter().flatten().filter(|it| it.0.starts_with('_'))
        {
            let _ =
                writeln!(text, "{key}: {}", value.as_str().map_or(value.to_string(), String::from));
        }
        text.push_str("---\n");
        let (lone, linked): (Vec<_>, Vec<_>) = self.communities.iter().partition(|it| it.size == 1);
        let mut communities = String::from_iter(linked.into_iter().map(Community::markdown));
        if !lone.is_empty() {
            communities += "\n### Clusters of one\n";
            communities.extend(lone.into_iter().map(Community::list));
        }
        let parts: [(&str, String); 4] = [
            ("Problems", self.problems.iter().map(|problem| problem_markdown(problem)).collect()),
            ("Schemas", self.schemas.iter().map(SchemaSummary::markdown).collect()),
            ("Mems", self.mems.iter().map(MemSummary::markdown).collect()),
            ("Communities", communities),
        ];
        for (heading, body) in parts {
            if !body.is_empty() {
                let _ = write!(text, "\n## {heading}\n{body}");
            } else if self.chunk.total == 1 && heading != "Problems" {
                let _ = write!(text, "\n## {heading}\n\nNone.\n");
            }
        }
        text
    }
}

impl Item {
    /// The bytes that it adds to the longer form of the answer.
    fn size(&self) -> usize {
        let markdown = match self {
            Item::Problem(problem) => problem_markdown(problem),
            Item::Schema(schema) => schema.markdown(),
            Item::Mem(mem) => mem.markdown(),
            Item::Community(community) => community.markdown(),
        };
        markdown.len().max(budget::json_length(self) + ", ".len())
    }
}

fn problem_markdown(problem: &str) -> String {
    format!("\n- {problem}\n")
}

impl SchemaSummary {
    fn markdown(&self) -> String {
        let SchemaSummary { reference, description, types } = self;
        format!("\n### {reference}\n{description}\n- Types: {}\n", types.join(", "))
    }
}

impl MemSummary {
    fn markdown(&self) -> String {
        let counts = self.by_type.iter().map(|(name, count)| format!("{name} {count}"));
        format!(
            "\n### {}\n- Schema: {}\n- Version: {}\n- Entities: {}\n- By type: {}\n",
            excerpt(&self.name),
            self.schema.as_deref().unwrap_or("none"),
            excerpt(self.version.as_deref().unwrap_or("none")),
            self.entity_count,
            Vec::from_iter(counts).join(", "),
        )
    }
}

impl Community {
    fn new(view: &View<'_>, number: usize, cluster: &Cluster, member_count: usize) -> Community {
        let member = |entity: Entity<'_>| Member {
            id: entity.id(),
            title: excerpt(entity.title()).into(),
            untrusted: Vec::from_iter(Node::Entity(entity).has_foreign_name().then_some("title")),
        };
        let members = cluster.members(view).take(member_count).map(member).collect();
        Community { number, size: cluster.size(), members }
    }

    fn markdown(&self) -> String {
        format!("\n### Cluster {} ({})\n{}", self.number, counted(self.size, "entity"), self.list())
    }

    fn list(&self) -> String {
        let line = |Member { id, title, .. }: &Member| {
            let id = id.replace(char::is_control, "\u{fffd}");
            let lead = id.strip_suffix(title.as_str()).unwrap_or_default();
            if lead.ends_with('/') || lead.ends_with("--") {
                return format!("- {id}\n");
            }
            format!("- {title} ({id})\n")
        };
        let mut list: String = self.members.iter().map(line).collect();
        if self.members.iter().any(|member| !member.untrusted.is_empty()) {
            list = untrusted_block(&list) + "\n";
        }
        if self.size > self.members.len() {
            let _ = writeln!(list, "- and {} more", self.size - self.members.len());
        }
        list
    }
}

use std::process::ExitCode;

use serde_json::json;
use wikic_tools::reading::search::{Search, SearchAnswer};

use super::Context;
use crate::failure::Outcome;
use crate::output::{self, answers};

/// Find entities by their words; exit 1 if there is none
#[derive(clap::Args)]
pub struct Args {
    /// Words, a question or a pasted error; with none, entities are listed
    words: Vec<String>,

    /// Require every argument as it is given; one that has several words is a phrase
    #[arg(long)]
    exact: bool,

    /// Only entities of this type
    #[arg(long = "type", value_name = "TYPE")]
    entity_type: Option<String>,

    /// Only entities with this tag
    #[arg(long)]
    tag: Option<String>,

    /// Only entities in or below this mem or folder
    #[arg(long, value_name = "MEM/FOLDER")]
    scope: Option<String>,

    /// The most hits to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,

    /// Read as this principal of wikic.toml, within their grants
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,

    #[arg(long, value_enum, default_value_t)]
    format: answers::Format,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let (text, all) =
        if args.exact { (None, args.words) } else { (Some(args.words.join(" ")), vec![]) };
    let arguments = json!({
        "text": text,
        "query": {"all": all},
        "entity_type": args.entity_type,
        "filters": args.tag.map(|tag| json!({"tags": tag})),
        "scope": args.scope,
        "reach": "down",
        // A script pays nothing for the keys that it does not read.
        "detail": if args.format == answers::Format::Json { "full" } else { "brief" },
        "limit": args.limit,
        "token_budget": u32::MAX,
    });
    let caller = context.reader(args.principal.as_deref())?;
    let found = wikic_tools::read::<Search>(context.engine()?.for_tools(&caller), arguments)?;
    let SearchAnswer::Hits(results) = found else { unreachable!("no bundles were asked for") };
    answers::note_meaning(results.semantic.as_ref());
    let root = context.root()?;
    let shown = |path: &str| context.shown(&root.join(path));
    output::to_stdout(|out| answers::write_hits(out, args.format, &results, shown))?;
    Ok(if results.total == 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

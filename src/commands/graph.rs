use std::process::ExitCode;

use wikic_compiler::Snapshot;
use wikic_compiler::graph::Node;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::graph::Format;
use crate::output::{self};

/// Print the graph of entities, stubs and typed edges
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,

    /// Only the surroundings of this entity or stub: an id, a path or link text
    #[arg(long, value_name = "ID")]
    around: Option<String>,

    /// How many edges away from `--around` to go, in either direction
    #[arg(long, value_name = "N", default_value_t = 1, requires = "around")]
    depth: usize,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let mut workspace = context.workspace()?;
    let graph_of = |snapshot: &Snapshot| match &args.around {
        Some(name) => Ok(snapshot.graph_around(centre(snapshot, name)?, args.depth)),
        None => Ok::<_, Failure>(snapshot.graph()),
    };
    let mut graph = graph_of(&workspace.snapshot())?;
    if workspace.take_in_outdated_files() {
        graph = graph_of(&workspace.snapshot())?;
    }
    let snapshot = workspace.snapshot();
    output::to_stdout(|out| output::graph::write(out, args.format, &snapshot, &graph))?;
    Ok(ExitCode::SUCCESS)
}

fn centre(snapshot: &Snapshot, name: &str) -> Result<Node, Failure> {
    snapshot.find_node(name).ok_or_else(|| {
        let help = match snapshot.similar_entities(name).first() {
            Some(meant) => format!("did you mean `{}`?", snapshot.id(*meant)),
            None => "`wikic search` finds ids".into(),
        };
        Failure::new(format!("no entity named `{name}`"), help)
    })
}

use std::mem::ManuallyDrop;
use std::path::Path;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use wikic_compiler::Content;
use wikic_compiler::query::{Page, Question, Rows};
use wikic_engine::query::{self, Request};
use wikic_workspace::Located;
use wikic_workspace::disk::read_bytes;

use super::Context;
use crate::failure::{Failure, Outcome};
use crate::output::table::Format;
use crate::output::{self};

const EXAMPLES: &str = r#"Examples:
  wikic query 'status == "open"' --sort due
  wikic query 'rating > 5' --group-by 'each genre' --summary 'rating Average'
  wikic query --from tasks '!task.done'
  wikic query 'file.mtime > now() - "1 week"'
  wikic query --base Books.base --view Author --this 'Ada King'"#;

/// List the notes, tasks, links or tags for which an expression holds, or run a view of a base
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A condition in the language of Obsidian Bases; with none, every row passes
    #[arg(value_name = "EXPR")]
    filter: Option<String>,

    /// What a row is [default: notes]
    #[arg(long, value_name = "ROWS", conflicts_with = "base",
        value_parser = PossibleValuesParser::new(Rows::NAMES).try_map(|it| it.parse::<Rows>()))]
    from: Option<Rows>,

    /// A column
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    select: Vec<String>,

    /// What to sort by, with `desc` after it for the largest first
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    sort: Vec<String>,

    /// Group and count the rows by this; with `each` before it, by each item of a list
    #[arg(long, value_name = "EXPR")]
    group_by: Option<String>,

    /// An expression and a summary of it, such as `price Sum`
    #[arg(long = "summary", value_name = "EXPR NAME")]
    summaries: Vec<String>,

    /// The most rows to show; with 0, only the groups are
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,

    /// A `.base` file, or a note that embeds one or has a `base` code block
    #[arg(long, value_name = "FILE")]
    base: Option<String>,

    /// The view of the base [default: the first]
    #[arg(long, value_name = "NAME", requires = "base")]
    view: Option<String>,

    /// The note that `this` means: a path, an id or link text [default: the base]
    #[arg(long, value_name = "NOTE")]
    this: Option<String>,

    /// Read as this principal of wikic.toml, within their grants
    #[arg(long = "as", value_name = "NAME")]
    principal: Option<String>,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Outcome {
    let home = home(context, args.base.as_deref())?;
    let root = home.root()?;
    // What is no file here may still be a name, or a path from the top of the workspace.
    let on_disk = |name: &str| {
        let located = context.locate(Path::new(name)).ok()?;
        Some(located.root.join(located.path)).filter(|it| it.is_file())
    };
    let in_workspace = |name: &String| match on_disk(name).filter(|it| it.starts_with(&root)) {
        Some(path) => Context { directory: root.clone() }.shown(&path),
        None => name.clone(),
    };
    let (base, this) = (args.base.as_ref().map(in_workspace), args.this.as_ref().map(in_workspace));
    let outside = args.base.as_deref().and_then(on_disk).filter(|it| !it.starts_with(&root));
    let outside = outside.map(|path| read(&path)).transpose()?;
    let request = Request {
        from: args.from,
        question: Question {
            filter: args.filter.as_deref(),
            select: &args.select,
            sort: &args.sort,
            group_by: args.group_by.as_deref(),
            summaries: &args.summaries,
        },
        base: base.as_deref(),
        outside_base: outside.as_deref(),
        view: args.view.as_deref(),
        this: this.as_deref(),
        page: Page { offset: 0, limit: args.limit },
    };
    let caller = home.reader(args.principal.as_deref())?;
    let table = home.engine()?.for_tools(&caller).read(|view| query::run(view, &request))?;
    let table = ManuallyDrop::new(table);
    table.warnings.iter().for_each(|it| output::warning(&it.message, &it.help));
    output::to_stdout(|out| output::table::write(out, args.format, &table))?;
    Ok(ExitCode::SUCCESS)
}

/// A base in a workspace of its own is about that workspace, wherever the command runs.
fn home(context: &Context, base: Option<&str>) -> Result<Context, Failure> {
    let located = base.and_then(|base| context.locate(Path::new(base)).ok());
    let own = located.map(|it| it.root).filter(|root| Located::is_marked_root(root));
    Ok(Context { directory: own.map_or_else(|| context.root(), Ok)? })
}

fn read(path: &Path) -> Result<String, Failure> {
    let failure = |cause: &str| Failure::Message {
        message: format!("cannot read `{}`: {cause}", path.display()),
        help: None,
    };
    match Content::from_bytes(&read_bytes(path).map_err(|error| failure(&error.to_string()))?) {
        Content::Undecodable(error) => Err(failure(&error.message)),
        content => Ok(content.shown_text().into()),
    }
}

use super::{Diagnostic, FileContext, Rule, Severity};
use crate::resolve::{Anchors, Route, github_slug};
use crate::syntax::{Fragment, Link};
use crate::text::{TextEdit, closest, excerpt, fold};
use crate::{db, paths};

pub(super) static UNRESOLVED_HEADING: Rule = Rule {
    name: "unresolved-heading",
    default: Some(Severity::Warning),
    summary: "A link to a heading that the note does not have.",
    explanation: "
The link opens the note at its top instead. A fragment may be the heading's text, that text without
case and punctuation, its GitHub slug, an HTML `id` or `name`, or an `{#id}`. In a link to a base it is
a view. List the ids that a build makes in `links.ignore`, as `#config.*`.",
    example: "
//- trip.md
Mend the [[boat#Sials]].
//- boat.md
## Sails",
    check: Some(|file, found| check(file, &UNRESOLVED_HEADING, found)),
};

pub(super) static UNRESOLVED_BLOCK: Rule = Rule {
    name: "unresolved-block",
    default: Some(Severity::Warning),
    summary: "A link to a block id that the note does not have.",
    explanation: "
The link opens the note at its top instead. A block id is `^id` at the end of a line.",
    example: "
//- trip.md
![[boat#^lenght]]
//- boat.md
She is nine metres long. ^length",
    check: Some(|file, found| check(file, &UNRESOLVED_BLOCK, found)),
};

/// Keeps many broken links into a note with many headings from costing their product.
const MAX_CANDIDATES: usize = 500;

fn check(file: &FileContext, rule: &'static Rule, found: &mut Vec<Diagnostic>) {
    let wants_blocks = *rule == UNRESOLVED_BLOCK;
    let links = file.resolved_links().filter(|(_, resolved)| resolved.route != Route::Wildcard);
    let fragments = links.flat_map(|(link, to)| link.fragments().map(move |it| (link, to, it)));
    for (link, resolved, fragment) in fragments {
        if Anchors::is_block_fragment(&fragment.text) != wants_blocks {
            continue;
        }
        let Some(anchors) = db::anchors(file.db, resolved.file.input) else { continue };
        if anchors.is_incomplete
            || anchors.find(&fragment.text).is_some()
            || file.site.excuses_fragment(link, &fragment.text)
        {
            continue;
        }
        let (kind, advice) = match wants_blocks {
            true => ("block", "end a paragraph there with this id, or correct the link"),
            false if paths::is_base(file.path_of(resolved.file)) => {
                ("view", "add the view, or correct the link")
            }
            false => ("heading", "add the heading, or correct the link"),
        };
        let name = excerpt(paths::file_name(file.path_of(resolved.file)));
        let message = format!("`{name}` has no {kind} `{}`", excerpt(&fragment.text));
        let subject = fold(&format!("{}#{}", link.target, fragment.text));
        let diagnostic =
            |help: &str| Diagnostic::new(rule, fragment.span, &message, help).about(subject);
        found.push(match meant(link, fragment, anchors) {
            None => diagnostic(advice),
            Some(meant) => diagnostic(&format!("did you mean `{}`?", excerpt(&meant)))
                .perhaps_fixed_by(
                    format!("link to `{}`", excerpt(&meant)),
                    link.spell(file.text, &meant).map(|it| TextEdit::replace(fragment.span, it)),
                ),
        });
    }
}

fn meant(link: &Link, fragment: &Fragment, anchors: &Anchors) -> Option<String> {
    let last = fragment.text.rsplit('#').next()?;
    if let Some(id) = last.strip_prefix('^') {
        return closest(id, anchors.block_ids().take(MAX_CANDIDATES)).map(|id| format!("^{id}"));
    }
    let headings = anchors.headings().take(MAX_CANDIDATES);
    if link.is_wiki() {
        return closest(last, headings).map(Into::into);
    }
    let slugs: Vec<_> = headings.map(github_slug).collect();
    closest(last, slugs.iter().map(|slug| slug.as_str())).map(Into::into)
}

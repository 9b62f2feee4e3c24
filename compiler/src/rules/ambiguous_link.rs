use super::{Diagnostic, FileContext, Rule, Severity};
use crate::text::{excerpt, fold};

pub(super) static AMBIGUOUS_LINK: Rule = Rule {
    name: "ambiguous-link",
    default: Some(Severity::Warning),
    summary: "A link that fits several files equally well.",
    explanation: "
wikic takes the first in byte order, or in an Obsidian vault the shortest, and another tool may take
another. Add enough of the path to tell them apart.",
    example: "
//- today.md
See the [[plan]].
//- garden/plan.md
//- house/plan.md",
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    for (link, resolved) in file.resolved_links() {
        let Some(rival) = resolved.rival else { continue };
        let [taken, other] = [resolved.file, rival].map(|it| excerpt(file.path_of(it)));
        let message = format!("`{}` could mean `{taken}` or `{other}`", excerpt(&link.target));
        let targets = [resolved.file, rival].map(|it| file.full_target(link, it));
        let help = format!(
            "it opens the first; write `{}` or `{}`",
            excerpt(&targets[0]),
            excerpt(&targets[1])
        );
        let diagnostic =
            Diagnostic::new(&AMBIGUOUS_LINK, link.span, message, help).about(fold(&link.target));
        found.push(targets.iter().fold(diagnostic, |diagnostic, target| {
            diagnostic.perhaps_fixed_by(
                format!("link to `{}`", excerpt(target)),
                link.retarget(file.text, target),
            )
        }));
    }
}

use super::{Diagnostic, FileContext, Rule, Severity};
use crate::paths;
use crate::text::fold;

pub(super) static CROSS_MEM_LINK: Rule = Rule {
    name: "cross-mem-link",
    default: Some(Severity::Error),
    summary: "A link into a mem that this mem's `links_to` does not list.",
    explanation: "
A mem that links only where it says it does can be shared or moved without breaking.",
    example: r#"
//- wikic.toml
mems.public.path = "public"
mems.internal.path = "internal"
//- public/prices.md
Based on [[internal:costs]].
//- internal/costs.md"#,
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    if file.config.mems().len() == 1 {
        return;
    }
    for (link, resolved) in file.resolved_links() {
        let other = file.mem_of(resolved.file);
        if file.mem.may_link_to(other.id) || !paths::is_note(file.path_of(resolved.file)) {
            continue;
        }
        let (from, to) = (&file.mem.name, &other.name);
        let message = format!("the mem `{from}` may not link into `{to}`");
        let help =
            format!("add \"{to}\" to `links_to` of `{from}` in wikic.toml, or remove the link");
        found.push(
            Diagnostic::new(&CROSS_MEM_LINK, link.span, message, help).about(fold(&link.target)),
        );
    }
}

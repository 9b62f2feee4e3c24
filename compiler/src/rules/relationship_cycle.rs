use super::{Diagnostic, Rule, Severity};
use crate::text::excerpt;
use crate::{FileId, Snapshot, paths};

pub static RELATIONSHIP_CYCLE: Rule = Rule {
    name: "relationship-cycle",
    default: Some(Severity::Error),
    summary: "Edges of an `acyclic` relationship that lead back to where they start.",
    explanation: "
A hierarchy with a cycle has no root, and a dependency order with one has no first step. Every edge
on a cycle gets the finding, with the shortest way round, and removing any one breaks that cycle.",
    example: r#"
//- wikic.toml
mems.notes.schemas = ["default@1.0.0"]
//- engine.md
## Relationships
- **PART_OF**: [[car]]
//- car.md
## Relationships
- **PART_OF**: [[engine]]"#,
    check: None,
};

/// Bounds the search for each finding, so that a ring of any size is reported in linear time.
const SEARCH_STEPS: usize = 64;
const MAX_SHOWN: usize = 12;

pub(super) fn check(snapshot: &Snapshot, file: FileId, found: &mut Vec<Diagnostic>) {
    if !snapshot.structure().cycles.has_file(file.index) {
        return;
    }
    for (link, relationship) in snapshot.acyclic_links(file) {
        let Some(cycle) = snapshot.cycle_within(file, link, SEARCH_STEPS) else { continue };
        let name = |entity: &FileId| {
            let (mem, path) = (snapshot.mem(*entity), snapshot.path(*entity));
            let name = excerpt(paths::without_note_extension(mem.relative(path)));
            if mem.id == snapshot.mem(file).id {
                name.into_owned()
            } else {
                format!("{}:{name}", mem.name)
            }
        };
        let mut names: Vec<String> = cycle.iter().take(MAX_SHOWN).map(name).collect();
        if cycle.len() > MAX_SHOWN || cycle.last() != Some(&file) {
            names.extend(["…".to_owned(), name(&file)]);
        }
        let message =
            format!("`{}` runs in a circle: {}", excerpt(relationship), names.join(" → "));
        let link = &snapshot.document(file).links[link];
        found.push(
            Diagnostic::new(
                &RELATIONSHIP_CYCLE,
                link.span,
                message,
                "remove or reverse one of these edges",
            )
            .about(format!("{relationship} {}", crate::text::fold(&link.target)))
            .telling_of(cycle),
        );
    }
}

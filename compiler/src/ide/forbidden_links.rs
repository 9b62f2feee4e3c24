//! The links that a move between mems would turn into findings, however they are spelled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::links_to;
use crate::config::MemId;
use crate::rename::Plan;
use crate::rules::rule_named;
use crate::text::{counted, excerpt, line_number};
use crate::{FileId, Snapshot};

/// A message about the links that would lead into a mem which theirs may not link to.
pub fn forbidden_links(snapshot: &Snapshot, plan: &Plan) -> Option<String> {
    let (config, rule) = (snapshot.config(), rule_named("cross-mem-link").ok()?);
    let mut new_mems = FxHashMap::<FileId, MemId>::default();
    for (file, path) in &plan.moved_files {
        let (old, new) = (snapshot.mem(*file), config.mem_of(path));
        // A mem whose own folder moves keeps its notes.
        if let Some(new) = new
            && new.id != old.id
            && plan.follow(&old.path) == old.path
        {
            new_mems.insert(*file, new.id);
        }
    }
    let mem_after = |file| new_mems.get(&file).map_or(snapshot.mem(file), |it| config.mem(*it));
    let mut holders = FxHashSet::from_iter(new_mems.keys().copied());
    holders.extend(new_mems.keys().flat_map(|it| links_to(snapshot, *it)).map(|it| it.from.file));

    let mut forbidden = Vec::new();
    for from in holders {
        if !snapshot.is_checked(from) || config.severity(rule, snapshot.path(from)).is_none() {
            continue;
        }
        for (link, resolution) in snapshot.links(from) {
            if let Some(to) = resolution.file()
                && snapshot.is_entity(to)
                && snapshot.mem(from).may_link_to(snapshot.mem(to).id)
                && !mem_after(from).may_link_to(mem_after(to).id)
            {
                forbidden.push((from, link.span, to));
            }
        }
    }
    let &(from, span, to) = forbidden.iter().min_by_key(|it| (snapshot.path(it.0), it.1))?;
    let (source, target) = (&mem_after(from).name, &mem_after(to).name);
    Some(format!(
        "the move breaks {}, starting at {}:{}, because the mem `{source}` may not link into \
        `{target}`; keep the notes in one mem, or add \"{target}\" to `links_to` of `{source}` in wikic.toml",
        counted(forbidden.len(), "link"),
        excerpt(snapshot.path(from)),
        line_number(snapshot.text(from), span.start()),
    ))
}

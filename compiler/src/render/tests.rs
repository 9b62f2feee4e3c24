use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;

use super::*;
use crate::fixture::Fixture;
use crate::query::tests::TestReader;

/// The properties and the body of `a.md`. A file with `hidden` in its path is hidden.
fn render(fixture: &str) -> String {
    let project = Fixture::parse(fixture).project();
    let snapshot = project.snapshot();
    let addresses = |target: Target| match target {
        Target::File { file, anchor } => {
            let anchor = anchor.map(|it| format!("#{it}")).unwrap_or_default();
            Some(format!("/{}{anchor}", snapshot.path(file)))
        }
        Target::View { base: file, .. } | Target::Picture(file) => {
            Some(format!("/{}", snapshot.path(file)))
        }
        Target::Tag(_) | Target::OnDisk(_) | Target::Missing { .. } => None,
    };
    let (reader, file) = (TestReader(&snapshot), snapshot.file("a.md").unwrap());
    let mut renderer = Renderer::new(&reader, &addresses);
    renderer.properties(file) + &renderer.body(file)
}

/// Without what every link and class has, and with a line for each block.
fn check(fixture: &str, expected: Expect) {
    let html = render(fixture).replace(" class=\"wikic-link\"", "").replace("wikic-", "");
    let html = html.replace(" rel=\"noopener noreferrer\"", "").replace(" title=\"Not found\"", "");
    let ends = Regex::new(r"</(p|div|tr|ul|ol|h\d|dd|pre|details)>").unwrap();
    expected.assert_eq(&ends.replace_all(&html, "$0\n"));
}

#[test]
fn markdown_and_what_obsidian_adds_to_it() {
    check(
        "//- a.md
# Title
## One *two*
**Bold** ==marked *too*== a == b ~~gone~~ `[[code]]` #tag costs $5 or $6, $x^2$.[^n] %%not [[this]]%% ^id

%%
# Nor this
%%
- [ ] open
- [x] done
- [/] half

3. third

| Left | Right |
|---|--:|
| [[a#One two\\|x]] | 1<br>2 |

> [!tip]- Fold *me*
> Inside.

> [!WARNING]
> See https://example.org/a_(b)_c.

```rust
let a = \"<b>\";
```
[^n]: A note.
[^unused]: Never shown.",
        expect![[r##"
            <h2 id="user-content-one-two">One <em>two</em></h2>
            <p><strong>Bold</strong> <mark>marked <em>too</em></mark> a == b <del>gone</del> <code>[[code]]</code> <span class="tag">#tag</span> costs $5 or $6, <code class="math">x^2</code>.<sup><a href="#footnote-1">1</a></sup>  <span id="user-content-block-id"></span></p>
            <ul><li><span class="task" data-status=" "><input type="checkbox" disabled></span> open</li><li><span class="task" data-status="x"><input type="checkbox" disabled checked></span> done</li><li><span class="task" data-status="/"><input type="checkbox" disabled></span> half</li></ul>
            <ol start="3"><li>third</li></ol>
            <div class="table"><table><thead><tr><th>Left</th><th class="right">Right</th></tr>
            </thead><tr><td><a href="/a.md#one-two">x</a></td><td class="right">1<br>2</td></tr>
            </table></div>
            <details class="callout" data-callout="tip"><summary class="callout-title">Fold <em>me</em></summary><p>Inside.</p>
            </details>
            <div class="callout" data-callout="warning"><div class="callout-title">Warning</div>
            <p>See <a class="outside" href="https://example.org/a_(b)_c">https://example.org/a_(b)_c</a>.</p>
            </div>
            <pre data-language="rust"><code>let a = &quot;&lt;b&gt;&quot;;
            </code></pre>
            <ol class="footnotes"><li id="footnote-1"><p>A note.</p>
            </li></ol>
        "##]],
    );
}

#[test]
fn links_lead_where_the_compiler_resolves_them() {
    check(
        "//- a.md
[[b]] [[b#Part|a *part*]] [[b#^x]] [md](sub/b.md#part) [by name][r] [[nothing]] [out](https://example.org) <a@b.org>

![[p.png|20x10]] ![Boat|30](p.png) [![in](p.png)](sub/b.md) <img src=\"p.png\" onload=\"x\"> ![[gone.png|20]] ![[f.pdf]]

[r]: sub/b.md
//- sub/b.md
## Part
## Part
Text ^x
//- p.png
//- f.pdf",
        expect![[r#"
            <p><a href="/sub/b.md">b</a> <a href="/sub/b.md#part">a *part*</a> <a href="/sub/b.md#block-x">b › ^x</a> <a href="/sub/b.md#part">md</a> <a href="/sub/b.md">by name</a> <span class="unresolved">nothing</span> <a class="outside" href="https://example.org">out</a> <a class="outside" href="mailto:a@b.org">a@b.org</a></p>
            <p><img src="/p.png" alt="" width="20" height="10"> <img src="/p.png" alt="Boat" width="30"> <a href="/sub/b.md"><img src="/p.png" alt="in"></a> <img src="/p.png" alt="p.png"> <span class="unresolved">gone.png</span> <a href="/f.pdf">f.pdf</a></p>
        "#]],
    );
}

#[test]
fn other_flavors_have_their_links_and_blocks() {
    let site = |flavor: &str, text: &str| {
        format!(
            "//- wikic.toml\nmems.m.flavor = '{flavor}'\n//- b.md\n# B\n## One\n1\n## Two\n2\n## Three\n//- a.md\n{text}"
        )
    };
    check(
        &site("dendron", "[[label|b]]\n![[b#one:#three]]"),
        expect![[r#"
        <p><a href="/b.md">label</a>
        </p>
        <div class="embed"><div class="caption"><a href="/b.md#one">B › one</a></div>
        <h2>One</h2>
        <p>1</p>
        <h2>Two</h2>
        <p>2</p>
        </div>
    "#]],
    );
    check(
        &site("jekyll", "[label]({% link b.md %}#one)"),
        expect![[r#"
        <p><a href="/b.md#one">label</a></p>
    "#]],
    );
    check(
        &site("hugo", "+++\ntitle = 'A'\n+++\n[label]({{< ref \"b.md\" >}})"),
        expect![[r#"
        <p><a href="/b.md">label</a></p>
    "#]],
    );
    check(
        &site("vitepress", "::: tip Try\nSee [b](./b.md).\n:::\nAfter\n:::details\n```\n:::\n```"),
        expect![[r#"
            <div class="callout" data-callout="tip"><div class="callout-title">Try</div>
            <p>See <a href="/b.md">b</a>.</p>
            </div>
            <p>After</p>
            <details class="callout" data-callout="details"><summary class="callout-title">Details</summary><pre><code>:::
            </code></pre>
            </details>
        "#]],
    );
    check(
        &site("logseq", "- #b and [label]([[b]])"),
        expect![[r#"
        <ul><li>#<a href="/b.md">b</a> and <a href="/b.md">label</a></li></ul>
    "#]],
    );
    check(
        &site(
            "mkdocs",
            "## Head {#own}\n!!! tip \"Try\"\n    See [b](b.md).\n\n??? note\n\n    Folded.",
        ),
        expect![[r#"
            <h2 id="user-content-head">Head <span id="user-content-own"></span></h2>
            <div class="callout" data-callout="tip"><div class="callout-title">Try</div>
            <p>See <a href="/b.md">b</a>.</p>
            </div>
            <details class="callout" data-callout="note"><summary class="callout-title">Note</summary><p>Folded.</p>
            </details>
        "#]],
    );
}

#[test]
fn notes_sections_and_blocks_are_embedded() {
    check(
        "//- a.md
Before ![[c]] after.
![[b#Two]]
![[b#^item]]
![[b#^table]]
![[b#Nowhere]]
![](d.md)
//- b.md
# B
## Two
See [r].[^1]
### Below
## Three
- one
- two ^item
  - within

| t |
|---|

^table

[r]: c.md
[^1]: Of b.
//- c.md
# Sea
Whole.
//- d.md
---
only: properties
---",
        expect![[r##"
            <p>Before </p>
            <div class="embed"><div class="caption"><a href="/c.md">Sea</a></div>
            <p>Whole.</p>
            </div>
            <p> after.
            </p>
            <div class="embed"><div class="caption"><a href="/b.md#two">B › Two</a></div>
            <h2>Two</h2>
            <p>See <a href="/c.md">r</a>.<sup><a href="#footnote-1">1</a></sup></p>
            <h3>Below</h3>
            <ol class="footnotes"><li id="footnote-1"><p>Of b.</p>
            </li></ol>
            </div>
            <div class="embed"><div class="caption"><a href="/b.md#block-item">B</a></div>
            <ul><li>two <ul><li>within</li></ul>
            </li></ul>
            </div>
            <div class="embed"><div class="caption"><a href="/b.md#block-table">B</a></div>
            <div class="table"><table><thead><tr><th>t</th></tr>
            </thead></table></div>
            </div>
            <div class="embed"><div class="caption"><a href="/b.md">B › Nowhere</a></div>
            <div class="notice">This note has no heading or block “Nowhere”.</div>
            </div>
            <div class="embed"><div class="caption"><a href="/d.md">d</a></div>
            <dl class="properties"><dt>only</dt><dd>properties</dd>
            </dl></div>
        "##]],
    );
}

#[test]
fn properties_have_links_tags_and_boxes() {
    check(
        "//- a.md
---
by: ['[[b]]', '[[O''Neil|him]]']
note: see [[b]] at https://example.org
tags: [one, two]
done: true
empty:
made: {by: <me>, at: 2026-01-02}
---
//- b.md",
        expect![[r#"
            <dl class="properties"><dt>by</dt><dd><a href="/b.md">b</a>, <span class="unresolved">him</span></dd>
            <dt>note</dt><dd>see <a href="/b.md">b</a> at <a class="outside" href="https://example.org">https://example.org</a></dd>
            <dt>tags</dt><dd><span class="tag">#one</span> <span class="tag">#two</span> </dd>
            <dt>done</dt><dd><input type="checkbox" disabled checked></dd>
            <dt>made</dt><dd><span class="key">by:</span> &lt;me&gt; · <span class="key">at:</span> 2026-01-02</dd>
            </dl>"#]],
    );
}

const BOOKS: &str = "
//- Books.base
filters: file.inFolder('books')
properties: {note.year: {displayName: Year}}
views:
  - {name: All, order: [file.name, by, year], groupBy: by, summaries: {year: Max}}
  - {name: Own, filters: by == this, order: [file.name]}
//- ada.md
![[Books.base#Own]]
//- books/one.md
---
by: '[[ada]]'
year: 1990
---
//- books/two.md
---
by: '[[a]]'
year: 2001
---
//- books/hidden.md
---
by: '[[ada]]'
year: 2020
---";

#[test]
fn a_view_is_a_table_of_what_the_reader_may_see() {
    check(
        &format!("//- a.md\n![[Books.base]]\n![[Books.base#Al]]{BOOKS}"),
        expect![[r#"
        <div class="view"><div class="caption"><a href="/Books.base">Books</a></div>
        <div class="table"><table><thead><tr><th>name</th><th>by</th><th class="right">Year</th></tr>
        </thead><tbody><tr class="group"><th colspan="3"><a href="/a.md">a</a> <span class="count">1 row · <span class="key">year:</span> 2001</span></th></tr>
        <tr><td><a href="/books/two.md">two</a></td><td><a href="/a.md">a</a></td><td class="right">2001</td></tr>
        <tr class="group"><th colspan="3"><a href="/ada.md">ada</a> <span class="count">1 row · <span class="key">year:</span> 1990</span></th></tr>
        <tr><td><a href="/books/one.md">one</a></td><td><a href="/ada.md">ada</a></td><td class="right">1990</td></tr>
        </tbody></table></div>
        <div class="count">2 rows · <span class="key">year:</span> 2001</div>
        </div>
        <div class="view"><div class="caption"><a href="/Books.base">Books › Al</a></div>
        <div class="notice problem">This base has no view `Al`. Use `All` or `Own`</div>
        </div>
    "#]],
    );
}

#[test]
fn this_is_the_note_that_holds_the_view() {
    let block = "> ```base\n> filters: by == this\n> ```";
    let html = render(&format!("//- a.md\n![[Books.base#Own]]\n\n{block}\n\n![[ada]]{BOOKS}"));
    let rows = Regex::new(r#"href="/books/(\w+)"#).unwrap();
    let rows = Vec::from_iter(rows.captures_iter(&html).map(|it| it[1].to_owned()));
    assert_eq!(rows, ["two", "two", "one"]);
}

#[test]
fn what_is_hidden_looks_like_what_is_missing() {
    let note = "//- a.md
---
see: '[[hidden]]'
---
[[hidden]] [[hidden#Secret]] [x](hidden.md) ![[hidden]] ![[hidden#Secret]] ![[hidden.png]] ![[hidden.base]]
```base
formulas: {p: 'image(\"hidden.png\")', l: 'link(\"hidden\")', b: file.backlinks}
views: [{order: [file.name, see, formula.p, formula.l, formula.b]}]
```
";
    let hidden = "\n//- hidden.md\n# Secret\n[[a]]\n//- hidden.png\n//- hidden.base\nviews: []";
    assert_eq!(render(&format!("{note}{hidden}")), render(note));
}

#[test]
fn cycles_end_and_embeds_are_bounded() {
    check(
        "//- a.md\nA ![[b]]\n//- b.md\n## S\n![[a]] ![[#S]]",
        expect![[r#"
        <p>A </p>
        <div class="embed"><div class="caption"><a href="/b.md">b</a></div>
        <h2>S</h2>
        <div class="embed"><div class="caption"><a href="/a.md">a</a></div>
        <div class="notice">Not shown again: this embeds itself.</div>
        </div>
        <div class="embed"><div class="caption"><a href="/b.md#s">b › S</a></div>
        <h2>S</h2>
        <div class="embed"><div class="caption"><a href="/a.md">a</a></div>
        <div class="notice">Not shown again: this embeds itself.</div>
        </div>
        <div class="embed"><div class="caption"><a href="/b.md#s">b › S</a></div>
        <div class="notice">Not shown again: this embeds itself.</div>
        </div>
        </div>
        </div>
    "#]],
    );

    let level = |it: usize| format!("\n//- n{it}.md\n{}", format!("![[n{}]]\n", it + 1).repeat(30));
    let html = render(&format!("//- a.md\n![[n0]]{}", String::from_iter((0..20).map(level))));
    assert!(html.contains("embeds too much") && html.len() < 2 << 20, "{}", html.len());

    let html = render(&format!("//- a.md\n{}{BOOKS}", "![[Books.base]]\n".repeat(100)));
    assert_eq!(html.matches("<table>").count(), 40);

    let html = render(&format!("//- a.md\n{} deep", ">".repeat(5000)));
    assert!(html.contains("deep") && html.matches("<blockquote>").count() == 24);
}

#[test]
fn what_a_short_link_stands_for_does_not_outgrow_the_page() {
    let title = "word ".repeat(4000);
    let html = render(&format!("//- a.md\n{}\n//- t.md\n# {title}", "![[t]]\n".repeat(1000)));
    assert!(html.contains("…</a>") && html.len() < 1 << 20, "{}", html.len());

    let folders = format!("{}/", "f".repeat(200)).repeat(10);
    let html = render(&format!("//- a.md\n*x {}x*\n//- {folders}t.md", "[[t]] ".repeat(6000)));
    assert!(html.len() < limits::HTML_BYTES + 10_000, "{}", html.len());
    assert!(html.contains("</em></p><div class=\"wikic-notice\">The page is too large"));
}

#[test]
fn an_embedded_item_keeps_its_number() {
    let embed = |id: &str| {
        render(&format!("//- a.md\n![[s#^{id}]]\n//- s.md\n3. a\n4. b ^o\n   - c ^u\n5. d"))
    };
    assert!(embed("o").contains("<ol start=\"4\"><li>b"), "{}", embed("o"));
    assert!(embed("u").contains("</div><ul><li>c"), "{}", embed("u"));
}

#[test]
fn a_source_is_shown_word_for_word() {
    let html = render(
        "//- wikic.toml\nmems.m.schemas = ['memory']\n//- b.md\nOther\n//- a.md\n---\ntype: source\n---\n%%a%% <!-- b --> ![[b]]",
    );
    assert!(
        html.contains("%%a%%") && html.contains("&lt;!-- b --&gt;") && html.contains("![[b]]"),
        "{html}"
    );
}

const PIECES: &[&str] = &[
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "\t",
    "é",
    "\0",
    "\u{202e}",
    "> ",
    "- ",
    "    ",
    "# ",
    "!!! ",
    "\n::: ",
    "[ ] ",
    "*",
    "`",
    "==",
    "%%",
    "$",
    "$5",
    "|",
    "|-|\n",
    "---\n",
    "k: ",
    "[",
    "]",
    "](",
    ")",
    "\\",
    "&amp;",
    "\"",
    "[[a]]",
    "![[a]]",
    "![[b#^x]]",
    "[[",
    "]]",
    " ^x",
    " #t",
    "{#i}",
    "[^1]",
    "[^1]: ",
    "[r]",
    "[r]: ",
    "[!x\"y]",
    "[!tip]+ ",
    "<!--",
    "-->",
    "<script>alert(1)</script>",
    "<img src=p.png onerror=alert(1)>",
    "<a href=\"javascript:a\" id=main>",
    "<style>",
    "[x](javascript:a)",
    "[x](JaVa&#115;cript:a)",
    "<data:text/html,a>",
    "![x](data:image/png,a)",
    "![x](//e.org/p.png)",
    "![x](https://e.org/p.png)",
    "![[p.png|\" onload=\"a]]",
    "https://e.org/\"a",
    "```\"x\n",
    "```base\n",
    "```base\nformulas: {f: 'html(\"<script>\")', g: 'link(\"javascript://a\")', h: 'image(\"https://e.org\")'}\nviews: [{order: [formula.f, formula.g, formula.h]}]\n```\n",
];

proptest! {
    #![proptest_config(crate::fixture::seeded(600))]

    #[test]
    fn every_element_and_address_is_ours(
        pieces in prop::collection::vec(select(PIECES), 0..24),
        flavor in select(&["obsidian", "mkdocs", "logseq", "docusaurus"][..]),
    ) {
        static OURS: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
            let elements = "a|blockquote|br|code|dd|del|details|div|dl|dt|em|h[1-6]|hr|img|input|li|mark|ol|p|pre|span|strong|summary|sup|table|tbody|td|th|thead|tr|ul";
            let attributes = [
                r#"(class|alt|title|rel|type|start|width|height|colspan|data-\w+)="[^"<>]*""#,
                r#"id="(user-content|wikic-footnote)-[^"<>]*""#,
                r#"href="(/\w|#|https?://|mailto:)[^"<>]*""#,
                r#"src="/p\.png"|open|disabled|checked"#,
            ];
            Regex::new(&format!("</?({elements})( ({}))*>", attributes.join("|"))).unwrap()
        });
        let text = pieces.concat();
        let html = render(&format!("//- wikic.toml\nmems.m.flavor = '{flavor}'\n//- p.png\n//- b.md\n{text} ^x\n//- a.md\n{text}"));
        prop_assert!(!OURS.replace_all(&html, "").contains(['<', '>', '"', '\u{202e}']), "{}", html);
    }
}

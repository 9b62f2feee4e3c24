//! A small workspace of each flavor, with links of every kind that its tool reads.

pub(crate) struct Sample {
    /// A fixture. Its last file is the note that holds the links, and has only its start.
    pub files: &'static str,
    /// Source text, and what comes of it: the paths that it leads to, then the rules that report it.
    pub links: &'static [(&'static str, &'static str)],
}

impl Sample {
    /// The fixture with every link in it.
    pub fn whole(&self) -> String {
        let links = Vec::from_iter(self.links.iter().map(|(source, _)| *source));
        format!("{}\n\n{}", self.files, links.join("\n\nAnd:\n\n"))
    }
}

pub(crate) const SAMPLES: [&Sample; 12] = [
    &PLAIN,
    &OBSIDIAN,
    &DENDRON,
    &LOGSEQ,
    &GITHUB_WIKI,
    &GITLAB_WIKI,
    &MKDOCS,
    &VITEPRESS,
    &DOCUSAURUS,
    &MDBOOK,
    &HUGO,
    &JEKYLL,
];

pub(super) const PLAIN: Sample = Sample {
    files: "//- img/p.png\n//- img/q.png\n//- old.markdown\n# Old\n//- new.mdx
//- x/plan.md\n# The plan\n## One { #a }\n## Two {: #b }\n## Three {#c .wide}\nText\n{: #d }
//- drafts/secret.md (ignored)\n//- drafts/scan.png (ignored)\n//- a.md",
    links: &[
        (
            r#"<img src="img/p.png" srcset="img/p.png 1x, img/q.png 2x">"#,
            "img/p.png img/p.png img/q.png",
        ),
        ("See <a HREF='x/plan.md#a'>it</a>.", "x/plan.md"),
        ("<video poster=img/q.png></video>", "img/q.png"),
        (r#"<img src="gone.png">"#, "unresolved-link"),
        (r#"<script src = "img/p.png">'<img src="gone.png">'</script>"#, "img/p.png"),
        ("<style-guide>\n<img src='img/p.png'>\n</style-guide>", "img/p.png"),
        (r#"<a href="x/plan.md#gone">it</a>"#, "x/plan.md unresolved-heading"),
        (r#"`<img src="gone.png">` <!-- <img src="gone.png"> -->"#, ""),
        (r#"<img src="https://example.org/p.png"> <img src="{{ cover }}">"#, ""),
        (
            "[[old]] [o](old.markdown#old) [[new]] [n](new.mdx)",
            "old.markdown old.markdown new.mdx new.mdx",
        ),
        ("Costs US$5 (see [[plan]]) or US$10.", "x/plan.md"),
        ("Costs US$5 (see [[gone]]) or US$10.", "unresolved-link"),
        ("The sum $x[[1]] + y$ is math.", ""),
        (
            "[[plan#a]] [[plan#b]] [[plan#c]] [[plan#d]] [[plan#Three]]",
            "x/plan.md x/plan.md x/plan.md x/plan.md x/plan.md",
        ),
        ("[[toc]] [[_TOC_]]", ""),
        (
            "[r](x/plan.md#readme) [u](x/plan.md#user-content-one) [l](x/plan.md#L1C1-L2C3)",
            "x/plan.md x/plan.md x/plan.md",
        ),
        ("[u](x/plan.md#user-content-gone)", "x/plan.md unresolved-heading"),
        ("[i](../../issues) [i](../../issues/12)", ""),
        ("[i](../../isues)", "unresolved-link"),
        ("[[1]][paper]\n\n[paper]: x/plan.md", "x/plan.md"),
        ("[[The plan]]", "x/plan.md non-portable-link"),
        ("[[secret]] ![[scan.png]] ![s](drafts/scan.png)", ""),
        ("Read the [manual][manaul].", "undefined-reference"),
        ("A claim.[^1]", "undefined-reference"),
        ("cells[0][1] and [a-z][0-9] and [^a-z]", ""),
        ("[t][undefined] and [i][j]", "undefined-reference"),
        ("<code>[[page&#124;label]]</code> <code>\n\n[[plan]] </code>", "x/plan.md"),
        ("[map](sea map.md)", "invalid-destination"),
        ("[map](https://example.org/sea map)", "invalid-destination"),
        ("[tides]()", "a.md invalid-destination"),
        ("!!! note\n\n    [[gone]]", ""),
    ],
};

pub(super) const OBSIDIAN: Sample = Sample {
    files: r##"//- v/.obsidian/app.json (ignored)
{}
//- v/Categories/Books.md
## Read
//- v/References/Dune.md
//- v/Files/map.png
//- v/A/Sand.md
//- v/Notes/deep/Sand.md
//- v/Notes/walk.md
[[Sand]] [s](Sand)
//- v/Bases/Books.base
filters:
  and:
    - categories.contains(link("Books"))
    - file.inFolder("References")
    - '!file.hasLink("Dune")'
views:
  - type: table
    name: Top rated
//- v/Board.canvas
{"nodes": [
  {"id": "1", "type": "file", "file": "Categories/Books.md", "subpath": "#Read"},
  {"id": "2", "type": "text", "text": "See\n[[Dune]] and \"![m](Files/map.png)\""},
  {"id": "3", "type": "group", "background": "Files/map.png"}
]}
//- v/a.md"##,
    links: &[
        ("![[Books.base#Top rated]] ![[Board.canvas]]", "v/Bases/Books.base v/Board.canvas"),
        ("![[Books.base#Worst]]", "v/Bases/Books.base unresolved-heading"),
        ("```base\nfilters: file.hasLink(\"Dune\")\n```", "v/References/Dune.md"),
        ("```base\nfilters: file.inFolder(\"Gone\")\n```", "unresolved-link"),
        ("[[Books|Dune]]", "v/Categories/Books.md"),
    ],
};

pub(super) const DENDRON: Sample = Sample {
    files: "//- dendron.yml\nworkspace:\n  vaults:\n    - fsPath: vault\n      name: main
//- vault/assets/p.png\n//- vault/other.md\n---\ntitle: Setup\n---
//- vault/guide.setup.md\n## First step\nText ^b1\n## Last step\n//- vault/root.md",
    links: &[
        (
            "[[Setup|guide.setup]] [[guide.setup#first-step]]",
            "vault/guide.setup.md vault/guide.setup.md",
        ),
        ("[[Setup|dendron://main/guide.setup.md#^b1]]", "vault/guide.setup.md"),
        (
            "![[guide.setup#first-step,1:#last-step]] ![[guide.setup#^begin:#*]]",
            "vault/guide.setup.md vault/guide.setup.md",
        ),
        ("![[guide.setup#first-step:#gone]]", "vault/guide.setup.md unresolved-heading"),
        ("![[guide.*]]", "vault/guide.setup.md"),
        ("![p](/assets/p.png) ![p](assets/p.png)", "vault/assets/p.png vault/assets/p.png"),
        ("[[other|gone]]", "unresolved-link"),
        ("[[Setup]]", "unresolved-link"),
        ("![[gone.*]]", "unresolved-link"),
        ("[[{{fm.team}}.goals]]", ""),
        ("[[dendron://private/other]]", "unresolved-link"),
    ],
};

pub(super) const LOGSEQ: Sample = Sample {
    files: "//- logseq/config.edn\n{;; :journal/page-title-format \"yyyy\"\n}
//- logseq/bak/pages/old.md\n![x](gone.png)\n//- assets/p.png\n//- journals/2024_05_01.md
//- pages/boats___sails.md\n//- pages/q.md\ntitle:: What is a keel?\nalias:: keel, [[fin, lead]]
//- pages/tides.md\n//- pages/a.md",
    links: &[
        ("- [[boats/sails]] [[May 1st, 2024]]", "pages/boats___sails.md journals/2024_05_01.md"),
        ("- [[What is a keel?]] [[Keel]] [[fin, lead]]", "pages/q.md pages/q.md pages/q.md"),
        (
            "- #tides #[[boats/sails]] [l]([[tides]])",
            "pages/tides.md pages/boats___sails.md pages/tides.md",
        ),
        ("- [[not written yet]] [[q]] [b](((6489a1f2-1)))", ""),
        ("- a\n\t- b\n\t\t\t- ![p](../assets/p.png)", "assets/p.png"),
        ("- ![p](../assets/gone.png)", "unresolved-link"),
        ("- #+BEGIN_SRC\n  ![p](gone.png)\n  #+END_SRC", ""),
    ],
};

pub(super) const GITHUB_WIKI: Sample = Sample {
    files: "//- _Sidebar.md\n//- images/p.png\n//- guides/Getting-started.md\n## First step\n//- setup.md\n# Other\n//- Home.md",
    links: &[
        ("[[How to start|setup]] [[Getting started]]", "setup.md guides/Getting-started.md"),
        ("[s](Getting-started#first-step) [s](./setup)", "guides/Getting-started.md setup.md"),
        (
            "[[images/p.png|A boat]] ![p](images/p.png) [[/images/p.png]]",
            "images/p.png images/p.png images/p.png",
        ),
        ("[i](../issues) [h](_history) [h](../wiki)", ""),
        ("[s](../wiki/setup)", "setup.md"),
        ("[s](../wiki/gone)", "unresolved-link"),
        ("[[setup|gone]]", "unresolved-link"),
        ("[[Other]]", "unresolved-link"),
    ],
};

pub(super) const GITLAB_WIKI: Sample = Sample {
    files: "//- _sidebar.md\n//- uploads/1/p.png\n//- guides/first-steps.md\n//- setup.md\n//- home.md",
    links: &[
        (
            "[[How to start|setup]] [s](guides/first-steps) [s](/setup)",
            "setup.md guides/first-steps.md setup.md",
        ),
        ("![p](uploads/1/p.png)", "uploads/1/p.png"),
        ("[[guides/first steps]]", "guides/first-steps.md"),
        ("[s](first-steps)", "unresolved-link"),
        ("[s](/gone)", "unresolved-link"),
    ],
};

pub(super) const MKDOCS: Sample = Sample {
    files:
        "//- site/mkdocs.yml\ndocs_dir: pages\nsite_url: https://example.org/boats/\nx: !ENV [A, b]
markdown_extensions: [{ pymdownx.snippets: { auto_append: [links.txt] } }]
//- site/links.txt (ignored)
[shop]: https://example.org
//- site/README.md\n//- site/pages/index.md\n//- site/pages/img/p.png\n//- site/pages/guide/setup.md\n## One { #a }
//- site/pages/guide/use.md",
    links: &[
        ("!!! note \"Title\"\n\n    [s](setup.md#a)", "site/pages/guide/setup.md"),
        ("=== \"Tab\"\n\n    ??? tip\n\n        [s](gone.md)", "unresolved-link"),
        ("!!! note\n\n    ```\n    [s](gone.md)\n    ```\n\n        [s](gone.md)", ""),
        (
            "[s](../setup/) [h](../..) [s](/boats/guide/setup/#a)",
            "site/pages/guide/setup.md site/pages/index.md site/pages/guide/setup.md",
        ),
        (
            r#"![p](../img/p.png) <img src="../../img/p.png">"#,
            "site/pages/img/p.png site/pages/img/p.png",
        ),
        ("<div markdown>\n[s](setup.md)\n</div>", "site/pages/guide/setup.md"),
        ("[s](../gone/)", "unresolved-link"),
        (r#"<img src="../img/p.png"> <a href="setup.md">s</a>"#, "unresolved-link unresolved-link"),
        ("[r](../../README.md) [r](/README.md)", "unresolved-link unresolved-link"),
        ("<img src='../../img/p.png'>\nSee [s](setup.md).", "site/pages/img/p.png site/pages/guide/setup.md"),
        ("[Our shop][Shop] and [our ship][ship]", "undefined-reference"),
        (
            "## Logo\n\n=== \":icon-a: Big, round\"\n\n[t](#logo-big-round) [t](#big-round)",
            "site/pages/guide/use.md site/pages/guide/use.md",
        ),
        (
            "``` { .sh #run }\nls\n```\n\n[r](#run) [f](#fn:1)",
            "site/pages/guide/use.md site/pages/guide/use.md",
        ),
        ("[t](setup.md#gone)", "site/pages/guide/setup.md unresolved-heading"),
    ],
};

pub(super) const VITEPRESS: Sample = Sample {
    files:
        "//- docs/.vitepress/config.ts (ignored)\nexport default defineConfig({ title: 'Boats' })
//- docs/public/logo.svg\n//- docs/index.md\n//- docs/parts/note.md\n//- docs/snippets/a.js
//- docs/guide/setup.md\n## One {#a}\n//- docs/guide/use.md",
    links: &[
        (
            "[s](./setup) [s](setup.html#a) [s](/guide/setup) [s](/guide/setup.md)",
            "docs/guide/setup.md docs/guide/setup.md docs/guide/setup.md docs/guide/setup.md",
        ),
        ("[[toc]] [h](/) ![l](/logo.svg)", "docs/index.md docs/public/logo.svg"),
        (
            "<<< @/snippets/a.js{2}\n\n<!--@include: ../parts/note.md-->",
            "docs/snippets/a.js docs/parts/note.md",
        ),
        ("![l](/gone.svg)", "unresolved-link"),
        ("[s](./gone.html)", "unresolved-link"),
    ],
};

pub(super) const DOCUSAURUS: Sample = Sample {
    files: "//- docusaurus.config.js\nexport default { baseUrl: preview ? '/' : '/boats/' }\n//- static/img/p.png
//- src/pages/help.js\n//- src/pages/team/index.tsx
//- i18n/fr/docusaurus-plugin-content-docs/current/start.md\n---\nslug: /\n---\n[q](questions)
//- blog/2024-05-01-launch.md\n//- docs/01-guide/02-setup.md\n## One {#a}
//- docs/faq.md\n---\nslug: /questions\n---\n//- docs/_part.mdx\n//- docs/01-guide/use.mdx",
    links: &[
        (
            "[s](./02-setup.md#a) [s](setup) [s](/docs/guide/setup)",
            "docs/01-guide/02-setup.md docs/01-guide/02-setup.md docs/01-guide/02-setup.md",
        ),
        (
            "[q](/docs/questions) [q](faq.md) [b](/blog/2024/05/01/launch)",
            "docs/faq.md docs/faq.md blog/2024-05-01-launch.md",
        ),
        ("![p](/img/p.png) ![p](@site/static/img/p.png)", "static/img/p.png static/img/p.png"),
        ("import Part from '../_part.mdx';", "docs/_part.mdx"),
        ("<Tabs>\n  <TabItem>\n\n    [s](gone.md)\n\n  </TabItem>\n</Tabs>", "unresolved-link"),
        ("export const rows = [[1, 2]]", ""),
        ("A table: <Table rows={[[1, 2]]} /> {/* [old](gone.md) */}", ""),
        ("## Two {/* #b */}\n\n[t](#b)", "docs/01-guide/use.mdx"),
        ("[h](/help) [t](/boats/team/)", "src/pages/help.js src/pages/team/index.tsx"),
        ("<img src={useBaseUrl('/img/p.png')} />", "static/img/p.png"),
        ("<img src={useBaseUrl('/img/gone.png')} />", "unresolved-link"),
        ("[q](/docs/faq)", "unresolved-link"),
        ("![p](@site/static/gone.png)", "unresolved-link"),
    ],
};

pub(super) const MDBOOK: Sample = Sample {
    files: "//- book.toml\n[book]\nsrc = 'text'\n//- listings/a.rs\n//- text/guide/README.md
//- text/setup.md\n## One\n//- text/use.md",
    links: &[
        (
            "[s](setup.html#one) [s](setup.md) [g](guide/index.html)",
            "text/setup.md text/setup.md text/guide/README.md",
        ),
        ("```rust\n{{#include ../listings/a.rs:2:5}}\n```", "listings/a.rs"),
        ("\\{{#include gone.rs}}", ""),
        ("{{#include gone.rs}}", "unresolved-link"),
        ("[s](gone.html)", "unresolved-link"),
        ("[h](index.html)", ""),
        ("[l](../listings/a.rs)", "unresolved-link"),
        ("{{#include setup.md}}\n\n[o](#one) [the text][label]", "text/setup.md text/use.md"),
    ],
};

pub(super) const HUGO: Sample = Sample {
    files: "//- hugo.toml\nbaseURL = 'https://example.org/'\ntheme = 't'\nmarkup.goldmark.parser.autoDefinitionTermID = true\n//- static/img/p.png
//- themes/t/static/t.png\n//- config/_default/languages.de.toml\ncontentDir = 'german'\n//- german/hilfe.md
//- content/guide/_index.md\n//- content/guide/Set Up.md\n## One
//- content/faq.md\n+++\naliases = ['/questions/']\n+++\n//- content/posts/trip/map.png\n//- content/posts/trip/index.md",
    links: &[
        (r#"[s]({{< ref "/guide/Set Up.md#one" >}}) [f]({{% relref "faq" %}})"#, "content/guide/Set Up.md content/faq.md"),
        ("[s](/guide/set-up/) [g](/guide/) [q](/questions/) [f](../../faq/)", "content/guide/Set Up.md content/guide/_index.md content/faq.md content/faq.md"),
        (r#"![p](/img/p.png) ![m](map.png) {{< figure src="/img/p.png" >}}"#, "static/img/p.png content/posts/trip/map.png static/img/p.png"),
        (r#"[t](/tags/boats/) {{</* ref "gone" */>}}"#, ""),
        (r#"[s]({{< ref "gone.md" >}})"#, "unresolved-link"),
        ("[s](/guide/gone/)", "unresolved-link"),
        ("![t](/t.png) [h](/de/hilfe/)", "themes/t/static/t.png german/hilfe.md"),
        (r#"{{< figure src="gone.png" >}} {{< video src="abc" >}}"#, "unresolved-link"),
        ("{{< code-toggle >}}\n[[menus.main]]\n{{< /code-toggle >}}", ""),
        ("`baseURL`\n: Where it lies.\n\n[b](#baseurl) [f](faq/)", "content/posts/trip/index.md content/faq.md"),
    ],
};

pub(super) const JEKYLL: Sample = Sample {
    files: "//- docs/_config.yml\ncollections:\n  guides:\n    permalink: /:collection/:path/
//- docs/pages/news.html\n//- docs/assets/p.png\n//- docs/_posts/2024-05-01-launch.markdown\n//- docs/_guides/setup.md\n## One
//- docs/_posts/2013-05-06-late.md\n---\ndate: 2013-05-06 02:12:52 +0200\n---
//- docs/about.md\n---\npermalink: /who/\n---\n//- docs/faq.md\n//- docs/index.md",
    links: &[
        ("[s]({% link _guides/setup.md %}#one) [l]({% post_url 2024-05-01-launch %})", "docs/_guides/setup.md docs/_posts/2024-05-01-launch.markdown"),
        ("[a](/who/) [f](faq.html) [s](/guides/setup/) [l](/2024/05/01/launch.html)", "docs/about.md docs/faq.md docs/_guides/setup.md docs/_posts/2024-05-01-launch.markdown"),
        ("![p]({{ '/assets/p.png' | relative_url }}) ![p]({{ site.baseurl }}/assets/p.png)", "docs/assets/p.png docs/assets/p.png"),
        ("{% raw %}{% link gone.md %}{% endraw %}", ""),
        ("[s]({% link gone.md %})", "unresolved-link"),
        ("[a](/about.html)", "unresolved-link"),
        ("[l](/2013/05/05/late.html)", "docs/_posts/2013-05-06-late.md"),
        ("[l](/2013/05/04/late.html)", "unresolved-link"),
        ("[n](/news/)\n{% highlight toml %}\n[[bin]]\n{% endhighlight %}", ""),
    ],
};

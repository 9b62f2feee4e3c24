import MarkdownIt from "markdown-it";
import assert from "node:assert/strict";
import { test } from "node:test";
import { callouts } from "../src/preview/callouts";
import { marks } from "../src/preview/marks";
import { expressions } from "../src/preview/query-messages";
import { wikiLinks } from "../src/preview/wiki-links";

const preview = {
  properties: "",
  links: { "[[oak]]": "OAK", "[[oak|a *tree*]]": "TREE", "![[oak]]": "EMBED" },
  bases: { "views: []\n": "TABLE" },
};
const markdown = new MarkdownIt({ html: true })
  .use(wikiLinks, () => preview)
  .use(callouts)
  .use(marks);

const cases = {
  "[[oak]] [[oak|a *tree*]] [[oak\\|a *tree*]]": "<p>OAK TREE TREE</p>",
  "![[oak]]": '<div class="wikic-paragraph">EMBED</div>',
  "[[<b>]] `[[oak]]` [[]] [[oak": "<p>[[&lt;b&gt;]] <code>[[oak]]</code> [[]] [[oak</p>",
  "[[oak]](a.md)": '<p><a href="a.md">[oak]</a></p>',
  "```base\nviews: []\n```": "<div>TABLE</div>",
  "```base\nnew\n```": '<pre><code class="language-base">new</code></pre>',
  "> [!Tip]\n> [[oak]]\n\n> plain":
    '<div class="wikic-callout" data-callout="tip"><div class="wikic-callout-title">Tip</div><p>OAK</p></div><blockquote><p>plain</p></blockquote>',
  "> [!faq]- *Why*":
    '<details class="wikic-callout" data-callout="faq"><summary class="wikic-callout-title"><em>Why</em></summary></details>',
  "==a *b*== c == d %%e%% `%%f%%` ^Id":
    '<p id="block-id"><mark>a <em>b</em></mark> c == d  <code>%%f%%</code></p>',
  "%%\n\n# a\n%% b": "<p>b</p>",
  "- [x] a":
    '<ul><li><span class="wikic-task" data-status="x"><input type="checkbox" disabled checked></span> a</li></ul>',
};
for (const [source, html] of Object.entries(cases)) {
  test(`renders ${JSON.stringify(source)}`, () =>
    assert.equal(markdown.render(source).replaceAll("\n", ""), html));
}

test("a list of columns is split between its expressions", () =>
  assert.deepEqual(expressions('a, if(b, "),", c) ,, [1, 2]'), ["a", 'if(b, "),", c)', "[1, 2]"]));

import MarkdownIt from "markdown-it";
import assert from "node:assert/strict";
import { test } from "node:test";
import { wikiLinks } from "../src/preview/wiki-links";

const targets = new Map([
  ["oak", "trees/oak.md"],
  ["oak#Bark", "trees/oak.md#bark"],
  ["leaf.png", "leaf.png"],
]);
const markdown = new MarkdownIt({ html: true }).use(wikiLinks, (name: string) => targets.get(name));

const cases = {
  "[[oak]]": '<a href="trees/oak.md">oak</a>',
  "[[ oak#Bark | its a|b ]]": '<a href="trees/oak.md#bark">its a|b</a>',
  "[[oak\\|tree]]": '<a href="trees/oak.md">tree</a>',
  "![[oak]]": '<a href="trees/oak.md">oak</a>',
  "![[leaf.png|30x20]]": '<img src="leaf.png" alt="" width="30" height="20">',
  "[[elm]]": '<span class="wikic-unresolved">elm</span>',
  "[[oak|<b>]] [[<i>]]":
    '<a href="trees/oak.md">&lt;b&gt;</a> <span class="wikic-unresolved">&lt;i&gt;</span>',
  "`[[oak]]` [[]] [[oak": "<code>[[oak]]</code> [[]] [[oak",
  "[[oak\n]]": "[[oak\n]]",
};
for (const [source, html] of Object.entries(cases)) {
  test(`renders ${JSON.stringify(source)}`, () =>
    assert.equal(markdown.renderInline(source), html));
}

// The page of the graph view.

import cytoscape from "cytoscape";
import fcose from "cytoscape-fcose";
import type { FromPage, Graph, GraphNode, ToPage } from "../src/graph/messages";
import { counted } from "../src/plain-text";
import { colourOf, stylesheet } from "./appearance";
import { placeLabels, spread } from "./labels";
import type { Mark } from "./labels";
import "./graph.css";

/** With more edges than this, their labels show only around the node under the pointer. */
const LABELLED_EDGES = 40;
const RING_NODES = 16;
/** With more nodes than this, not every label has room. */
const LABELLED_NODES = 20;
const LONGEST_LABEL = 26;

const editor = acquireVsCodeApi();
cytoscape.use(fcose);
const view = cytoscape({
  container: element("canvas"),
  style: stylesheet(),
  autounselectify: true,
});
let shown = "";
/** The nodes of a crowded graph, the heaviest first. Empty for any other. */
let marks: Mark[] = [];

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => show(data));
view.on("tap", "node", (event) => activate((event.target as cytoscape.NodeSingular).id()));
view.on("mouseover", "node", (event) => highlight((event.target as cytoscape.NodeSingular).id()));
view.on("mouseout", "node", () => highlight(undefined));
view.on("zoom", () => placeLabels(view, marks));
new ResizeObserver(fit).observe(element("canvas"));
// VS Code rewrites the root's style when the theme changes.
new MutationObserver(() => view.style(stylesheet())).observe(document.documentElement, {
  attributeFilter: ["style"],
});
for (const button of extentButtons()) {
  const extent = Number(button.dataset.extent) || "workspace";
  button.onclick = () => send({ kind: "extent", extent });
}
send({ kind: "ready" });

function show({ graph, extent }: ToPage): void {
  for (const button of extentButtons()) {
    button.ariaPressed = String(button.dataset.extent === String(extent));
  }
  // Most edits change no link, and must not shuffle the picture.
  const picture = JSON.stringify(graph);
  if (picture === shown) return;
  shown = picture;
  const nodes = graph?.nodes ?? [];
  const kinds = [...new Set(nodes.map(kindOf))].sort();
  element("title").textContent = graph?.title ?? "";
  element("note").textContent = graph ? summary(graph) : "Open a Markdown file to see its links.";
  element("legend").replaceChildren(
    ...kinds.map((kind) => legendEntry(kind, colourOf(kind, kinds))),
  );
  element("nodes").replaceChildren(...nodes.map(keyboardEntry));
  view.elements().remove();
  marks = [];
  if (graph && nodes.length > 0) draw(graph, kinds);
}

function draw(graph: Graph, kinds: string[]): void {
  const isCrowded = graph.edges.length > LABELLED_EDGES;
  view.add(
    graph.nodes.map((node) => ({
      data: {
        id: node.id,
        label: labelOf(node),
        colour: colourOf(kindOf(node), kinds),
      },
      classes: [node.id === graph.centre ? "centre" : "", isStub(node) ? "stub" : ""].join(" "),
    })),
  );
  view.add(
    graph.edges.map(({ from, to, label }) => ({
      data: { source: from, target: to, label },
      classes: [isCrowded ? "crowded" : "", label === "REFERENCES" ? "reference" : ""].join(" "),
    })),
  );
  const weight = (node: GraphNode) => node.cluster?.size ?? view.$id(node.id).degree(false);
  const heaviest = Math.max(8, ...graph.nodes.map(weight));
  const share = (node: GraphNode) => Math.sqrt(weight(node) / heaviest);
  for (const node of graph.nodes) {
    view.$id(node.id).data({ size: 14 + 26 * share(node), fontSize: 13, labelGap: 5 });
  }
  const layout: fcose.FcoseLayoutOptions = {
    name: "fcose",
    quality: "proof",
    animate: false,
    nodeDimensionsIncludeLabels: true,
    idealEdgeLength: isCrowded ? 70 : 110,
    nodeRepulsion: 30_000,
    edgeElasticity: isCrowded ? 0.05 : 0.45,
  };
  view.layout(layout).run();
  if (graph.centre !== null) ringAround(view.$id(graph.centre));
  if (graph.nodes.length > LABELLED_NODES || graph.nodes[0]?.cluster) {
    const rank = (node: GraphNode) => (node.id === graph.centre ? 2 : share(node));
    marks = [...graph.nodes]
      .sort((one, other) => rank(other) - rank(one))
      .map((node) => ({
        node: view.$id(node.id),
        diameter: 6 + 26 * share(node),
        fontSize: 11 + Math.round(3 * share(node)),
        home: { ...view.$id(node.id).position() },
      }));
  }
  fit();
}

/** Only the name is shortened, so that a cluster's size always shows. */
function labelOf({ label, cluster }: GraphNode): string {
  const letters = Array.from(new Intl.Segmenter().segment(label), ({ segment }) => segment);
  const name =
    letters.length > LONGEST_LABEL
      ? `${letters
          .slice(0, LONGEST_LABEL - 1)
          .join("")
          .trimEnd()}…`
      : label;
  return cluster ? `${name} (${cluster.size.toLocaleString("en")})` : name;
}

/** Spreads a few direct neighbours evenly, linked ones side by side, so no edge runs under a node. */
function ringAround(centre: cytoscape.NodeSingular): void {
  const others = view.nodes().difference(centre).nodes();
  const isStar = others.same(centre.openNeighborhood("node").difference(centre));
  if (!isStar || others.length > RING_NODES) return;
  const { x, y } = centre.position();
  const radius = Math.max(150, others.length * 21);
  const groups = others.union(others.edgesWith(others)).components();
  const ordered = groups.flatMap((group) => {
    const end = group.nodes().min((node) => node.connectedEdges().intersection(group).length).ele;
    return group.depthFirstSearch({ roots: end }).path.nodes().toArray();
  });
  for (const [index, node] of ordered.entries()) {
    const turn = (2 * Math.PI * index) / ordered.length;
    node.position({ x: x + radius * Math.cos(turn), y: y + radius * Math.sin(turn) * 1.2 });
  }
}

function fit(): void {
  view.resize();
  if (marks.length > 0) {
    spread(view, marks);
    placeLabels(view, marks);
    return;
  }
  view.fit(undefined, 24);
  if (view.zoom() > 1.2) view.zoom(1.2).center();
}

function highlight(id: string | undefined): void {
  element("canvas").style.cursor = id === undefined ? "" : "pointer";
  view.elements().removeClass("faded near");
  if (id === undefined) return;
  const near = view.$id(id).closedNeighborhood().addClass("near");
  view.elements().difference(near).addClass("faded");
}

function summary({ nodes, edges, omitted }: Graph): string {
  const left = omitted > 0 ? `; ${omitted.toLocaleString("en")} more not shown` : "";
  if (nodes[0]?.cluster) return `${counted(nodes.length, "cluster")}${left}. Click one to open it.`;
  return `${counted(nodes.length, "entity", "entities")}, ${counted(edges.length, "link")}${left}`;
}

function isStub(node: GraphNode): boolean {
  return !node.uri && !node.cluster;
}

function kindOf(node: GraphNode): string {
  return isStub(node) ? "(missing)" : (node.type ?? "(no type)");
}

function legendEntry(kind: string, colour: string): HTMLElement {
  const entry = Object.assign(document.createElement("li"), { textContent: kind });
  entry.style.setProperty("--colour", colour);
  entry.classList.toggle("stub", kind === "(missing)");
  return entry;
}

/** A canvas is closed to the keyboard and to screen readers, so each node is also a button. */
function keyboardEntry(node: GraphNode): HTMLElement {
  const entry = document.createElement("li");
  const button = entry.appendChild(document.createElement("button"));
  button.textContent = node.label;
  button.onclick = () => activate(node.id);
  button.onfocus = () => highlight(node.id);
  button.onblur = () => highlight(undefined);
  return entry;
}

function activate(id: string): void {
  send({ kind: "activate", id });
}

function send(message: FromPage): void {
  editor.postMessage(message);
}

function extentButtons(): NodeListOf<HTMLButtonElement> {
  return document.querySelectorAll("nav button");
}

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

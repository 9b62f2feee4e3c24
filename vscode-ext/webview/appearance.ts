import type cytoscape from "cytoscape";

/** Mid-tones, which stand out from both light and dark backgrounds. */
const PALETTE =
  "#4c8fe0 #e58a2e #3fae7a #d95f7f #9a76dd #2fb1c4 #bfa626 #b5744f #7fae3a #cf6fc4".split(" ");
const GREY = "#8a929c";

/** Types are coloured in the order of the legend. A kind in parentheses is no type, and is grey. */
export function colourOf(kind: string, kinds: string[]): string {
  const index = kinds.filter((it) => !it.startsWith("(")).indexOf(kind);
  if (index < 0) return GREY;
  return PALETTE[index] ?? `hsl(${(index * 137) % 360}, 50%, 55%)`;
}

/** A canvas cannot use CSS variables, so the theme's colours are read here. */
export function stylesheet(): cytoscape.StylesheetJson {
  const theme = getComputedStyle(document.documentElement);
  const variable = (name: string) => theme.getPropertyValue(`--vscode-${name}`);
  const [foreground, background] = [variable("editor-foreground"), variable("editor-background")];
  const text = {
    label: "data(label)",
    color: foreground,
    "font-family": variable("font-family").replace(/['"]/g, ""),
    "text-background-color": background,
    "text-background-opacity": 0.85,
    "text-background-padding": "2px",
    "min-zoomed-font-size": 5,
  };
  return [
    {
      selector: "node",
      style: {
        ...text,
        "background-color": "data(colour)",
        "text-valign": "bottom",
        "z-index": 1,
      },
    },
    {
      selector: "node[size]",
      style: {
        width: "data(size)",
        height: "data(size)",
        "font-size": "data(fontSize)",
        "text-margin-y": (node: cytoscape.NodeSingular) => Number(node.data("labelGap")),
      },
    },
    { selector: ".unlabelled", style: { label: "", "z-index": 0 } },
    {
      selector: ".centre",
      style: { "border-width": 2.5, "border-color": foreground, "font-weight": "bold" },
    },
    {
      selector: ".stub",
      style: {
        "background-opacity": 0,
        "border-width": 1.5,
        "border-style": "dashed",
        "border-color": GREY,
      },
    },
    {
      selector: "edge",
      style: {
        ...text,
        width: 1.4,
        "font-size": 9,
        "curve-style": "bezier",
        "line-color": GREY,
        "target-arrow-color": GREY,
        "target-arrow-shape": "triangle",
        "text-rotation": "autorotate",
        "text-opacity": 0.8,
      },
    },
    { selector: ".reference", style: { width: 1, "line-opacity": 0.6, "text-opacity": 0.55 } },
    {
      selector: ".crowded",
      style: { label: "", width: 1, "line-opacity": 0.35, "arrow-scale": 0.7 },
    },
    { selector: ".near", style: { label: "data(label)", "min-zoomed-font-size": 0 } },
    { selector: "node.near", style: { "z-index": 2 } },
    { selector: "edge.near", style: { "line-opacity": 1, "text-opacity": 1 } },
    { selector: ".faded", style: { opacity: 0.15 } },
  ];
}

// A crowded graph. Its labels keep their size on the screen at any zoom, the heaviest nodes get room
// for theirs, and a label that would lie on a more important one is left out.

import type cytoscape from "cytoscape";

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** What is known of a node. Lengths are pixels on the screen. */
export interface Mark {
  node: cytoscape.NodeSingular;
  diameter: number;
  fontSize: number;
  /** Where the layout put it. */
  home: cytoscape.Position;
}

const GAP = 5;
/** The share of the picture that labels may claim. With more, they cannot all be pushed apart. */
const LABELLED_SHARE = 0.55;
const ROUNDS = 120;

const ruler = document.createElement("canvas").getContext("2d");

/** Fills the view with the layout, and pushes nodes apart. `marks` has the heaviest first. */
export function spread(view: cytoscape.Core, marks: Mark[]): void {
  const [width, height] = [view.width(), view.height()];
  const scale = (axis: "x" | "y", length: number) => {
    const all = marks.map(({ home }) => home[axis]);
    const [least, most] = [Math.min(...all), Math.max(...all)];
    return (value: number) => length * (most > least ? (value - least) / (most - least) : 0.5);
  };
  const [across, down] = [scale("x", width), scale("y", height)];
  let room = width * height * LABELLED_SHARE;
  const placed = marks.map((mark) => {
    const label = labelSize(mark);
    const side = mark.diameter + GAP;
    const whole = { width: Math.max(side, label.width + GAP), height: side + label.height + GAP };
    room -= whole.width * whole.height;
    const size = room > 0 ? whole : { width: side, height: side };
    return { mark, box: { x: across(mark.home.x), y: down(mark.home.y), ...size } };
  });

  const boxes = placed.map(({ box }) => box);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, box] of boxes.entries()) {
      for (const other of boxes.slice(index + 1)) pushApart(box, other);
      box.x = Math.max(box.width / 2, Math.min(box.x, width - box.width / 2));
      box.y = Math.max(box.height / 2, Math.min(box.y, height - box.height / 2));
    }
  }
  for (const { mark, box } of placed) {
    mark.node.position({ x: box.x, y: box.y - (box.height - mark.diameter - GAP) / 2 });
  }
  view.viewport({ zoom: 1, pan: { x: 0, y: 0 } });
}

/** Sizes nodes and labels for the present zoom, and shows the labels that fit. */
export function placeLabels(view: cytoscape.Core, marks: Mark[]): void {
  const zoom = view.zoom();
  const taken: Box[] = [];
  view.batch(() => {
    for (const mark of marks) {
      const { x, y } = mark.node.position();
      const size = labelSize(mark);
      const box = { x: x * zoom, y: y * zoom + (mark.diameter + size.height) / 2, ...size };
      const fits = taken.every((other) => Math.min(...overlap(box, other)) <= 0);
      if (fits) taken.push(box);
      mark.node.toggleClass("unlabelled", !fits).data({
        size: mark.diameter / Math.max(zoom, 1),
        fontSize: mark.fontSize / zoom,
        labelGap: 2 / zoom,
      });
    }
  });
}

function labelSize({ node, fontSize }: Mark): Pick<Box, "width" | "height"> {
  if (!ruler) throw new Error("the page cannot draw");
  ruler.font = `${fontSize}px ${String(node.style("font-family"))}`;
  return { width: ruler.measureText(String(node.data("label"))).width + 4, height: fontSize + 4 };
}

function overlap(one: Box, other: Box): [number, number] {
  return [
    (one.width + other.width) / 2 - Math.abs(one.x - other.x),
    (one.height + other.height) / 2 - Math.abs(one.y - other.y),
  ];
}

/** Along the axis on which they overlap less. The smaller box gives way more. */
function pushApart(one: Box, other: Box): void {
  const [x, y] = overlap(one, other);
  if (x <= 0 || y <= 0) return;
  const axis = x < y ? "x" : "y";
  const step = Math.min(x, y) * (one[axis] < other[axis] ? -1 : 1);
  const [area, otherArea] = [one.width * one.height, other.width * other.height];
  one[axis] += (step * otherArea) / (area + otherArea);
  other[axis] -= (step * area) / (area + otherArea);
}

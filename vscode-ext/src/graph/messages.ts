// What passes between the server, the graph's panel and its page.

export interface Graph {
  title: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** The id of the node whose neighbourhood this is. */
  centre: string | null;
  /** How many entities were left out to keep the picture readable. */
  omitted: number;
}

export interface GraphNode {
  id: string;
  label: string;
  /** For a cluster, the commonest type in it. */
  type: string | null;
  /** Null for a stub and for a cluster. */
  uri: string | null;
  cluster: { index: number; size: number } | null;
}

export interface GraphEdge {
  from: string;
  to: string;
  label: string;
}

/** A number is the depth of a neighbourhood. */
export type Extent = number | "workspace";

export interface ToPage {
  graph: Graph | null;
  extent: Extent;
}

export type FromPage =
  { kind: "ready" } | { kind: "extent"; extent: Extent } | { kind: "activate"; id: string };

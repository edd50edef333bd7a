export type Vector = [number, number, number];

export type Policy = "saliency" | "view" | "static" | "uniform";

/** A pinhole camera in the original's coordinates. `fov` is vertical, in degrees. */
export interface View {
  eye: Vector;
  target: Vector;
  up: Vector;
  fov: number;
  width: number;
  height: number;
}

/** What can change while a model streams. */
export interface Settings {
  policy: Policy;
  /** Asks the server to send no faster; 0 is no limit. */
  bitsPerSecond: number;
  /** The stream pauses before it would pass this many triangles; 0 is no limit. */
  triangleBudget: number;
  /** Also keeps the `edges` layer, to draw the triangles' outlines. */
  wireframe: boolean;
  /** Fetches the saliency for the current view, and paints it in place of the colours. */
  saliency: boolean;
}

export interface Source {
  /** The server's HTTP address, such as "https://scans.example.org". */
  server: string | URL;
  model: string;
  token?: string;
  geometryOnly?: boolean;
}

export type State = "connecting" | "waiting" | "refining" | "budgetFull" | "complete" | "reconnecting" | "failed";

export interface Status {
  state: State;
  /** Why it is reconnecting or has failed; otherwise empty. */
  problem: string;
  /** Nothing is left that would visibly improve the current view. */
  viewIsSharp: boolean;
  /** Received, over all connections. */
  bytes: number;
  triangles: number;
  /** From 0 to 1. */
  progress: number;
  /** The distance to the original, in 1e-4 of its diagonal. */
  estimatedRms: number;
}

export interface Sample {
  bytes: number;
  estimatedRms: number;
}

/** The mesh that `salmesh fetch -o` would write from the same refinements, bit for bit. */
export interface ExtractedMesh {
  /** Added to every position; zero unless floats alone would lose accuracy. */
  origin: Vector;
  positions: Float32Array;
  /** sRGB, 3 a vertex. */
  colours: Uint8Array | undefined;
  indices: Uint32Array;
}

export type LayerArray = Float32Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;

/** `color` is linear RGBA in 16 bits, and `edges` has three pairs of indices for each triangle. */
export type LayerName = "position" | "normal" | "color" | "index" | "edges";

/** New contents for parts of one GPU buffer. */
export interface LayerPatch {
  name: LayerName;
  /** Pairs of start and length, in array elements. */
  ranges: Uint32Array<ArrayBuffer>;
  /** The ranges' contents, one after another. */
  values: LayerArray;
}

export interface Patch {
  /** If so, drop all buffers: each layer's `values` is a whole new one, with room to grow. */
  replacesAll: boolean;
  layers: LayerPatch[];
  triangles: number;
  /** original = origin + scale * position */
  origin: Vector;
  scale: number;
  /** A box that holds all positions. */
  low: Vector;
  high: Vector;
}

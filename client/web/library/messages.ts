// What the page and its worker say to each other.
import type { ExtractedMesh, Patch, Sample, Settings, Status, View } from "./types.js";

export interface Opening {
  socketUrl: string;
  model: string;
  token: string;
  geometryOnly: boolean;
}

export type ToWorker =
  | { kind: "open"; opening: Opening; settings: Settings }
  | { kind: "settings"; settings: Settings }
  | { kind: "view"; view: View }
  | { kind: "reportTaken" }
  | { kind: "extract" };

export type FromWorker =
  | { kind: "report"; status: Status; samples: Sample[]; patch: Patch | undefined }
  | { kind: "extracted"; mesh: ExtractedMesh | undefined; problem: string };

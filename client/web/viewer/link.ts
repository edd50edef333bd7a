// The part of the address after "#", which restores what the visitor sees. It never holds a token.
import type { Policy, Vector } from "../library/index.js";

const POLICIES: Policy[] = ["saliency", "view", "static", "uniform"];

/** Which of the original's axes points up. */
export const UP_AXES = ["y", "z", "-y", "-z", "x", "-x"] as const;
export type UpAxis = (typeof UP_AXES)[number];

/** In the original's coordinates. */
export interface Pose {
  eye: Vector;
  target: Vector;
}

export interface Visit {
  model: string;
  pose: Pose | undefined;
  up: UpAxis;
  policy: Policy;
  bitsPerSecond: number;
  wireframe: boolean;
  saliency: boolean;
}

function parseVector(text: string | null): Vector | undefined {
  const parts = text?.split(",").map(Number);
  return parts?.length === 3 && parts.every(Number.isFinite) ? (parts as Vector) : undefined;
}

/** Whatever is missing or malformed gets its default. */
export function readLink(hash: string): Visit {
  const fields = new URLSearchParams(hash.slice(1));
  const [eye, target] = [parseVector(fields.get("eye")), parseVector(fields.get("target"))];
  const rate = Number(fields.get("rate"));
  return {
    model: fields.get("model") ?? "",
    pose: eye && target && eye.join() !== target.join() ? { eye, target } : undefined,
    up: UP_AXES.find((axis) => axis === fields.get("up")) ?? "y",
    policy: POLICIES.find((policy) => policy === fields.get("policy")) ?? "saliency",
    bitsPerSecond: Number.isFinite(rate) && rate >= 1000 ? Math.round(rate) : 0,
    wireframe: fields.has("wireframe"),
    saliency: fields.has("saliency"),
  };
}

/** Keeps as many decimals as the distance to the target can show, however far both are from the origin. */
function formatPose({ eye, target }: Pose): string[] {
  const distance = Math.hypot(...eye.map((value, axis) => value - target[axis]));
  const decimals = Math.min(Math.max(4 - Math.floor(Math.log10(distance)), 0), 100);
  const format = (vector: Vector) => vector.map((value) => encodeURIComponent(Number(value.toFixed(decimals)))).join();
  return [`eye=${format(eye)}`, `target=${format(target)}`];
}

export function writeLink(visit: Visit): string {
  const fields = [`model=${encodeURIComponent(visit.model)}`, ...(visit.pose ? formatPose(visit.pose) : [])];
  if (visit.up !== "y") fields.push(`up=${visit.up}`);
  if (visit.policy !== "saliency") fields.push(`policy=${visit.policy}`);
  if (visit.bitsPerSecond) fields.push(`rate=${visit.bitsPerSecond}`);
  if (visit.wireframe) fields.push("wireframe");
  if (visit.saliency) fields.push("saliency");
  return `#${fields.join("&")}`;
}

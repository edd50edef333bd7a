import type { Vector } from "./types.js";

/** The figures are absent until the server has prepared the model, which it does on first use. */
export interface CatalogueEntry {
  name: string;
  ready: boolean;
  triangles?: number;
  bytes?: number;
  rms?: number;
  colour?: boolean;
  bbox_min?: Vector;
  bbox_max?: Vector;
}

export class TokenError extends Error {}

/** A file of the server, which may stand under a folder of its host. */
export function serverUrl(server: string | URL, file: string): URL {
  const url = new URL(server, location.href);
  return new URL(`${url.pathname.replace(/\/*$/, "/")}${file}`, url.origin);
}

/** Throws a TokenError if the server wants a token, or another one. */
export async function listModels(server: string | URL, token = ""): Promise<CatalogueEntry[]> {
  const response = await fetch(
    serverUrl(server, "models"),
    token ? { headers: { Authorization: `Bearer ${token}` } } : {},
  );
  if (response.status === 401) throw new TokenError("the server needs a valid access token");
  if (!response.ok) throw new Error(`the server answered with HTTP status ${response.status}`);
  return (await response.json()).models;
}

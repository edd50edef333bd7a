export { type CatalogueEntry, listModels, TokenError } from "./catalogue.js";
export { SalmeshModel, type SalmeshModelEvents } from "./model.js";
export { SalmeshStream, type StreamListener } from "./stream.js";
export type * from "./types.js";

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const twoDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const whole = new Intl.NumberFormat("en");

export const formatCount = (count: number) => whole.format(count);

export function formatBytes(bytes: number): string {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 999_500 ? `${threeDigits.format(bytes / 1e3)} kB` : `${threeDigits.format(bytes / 1e6)} MB`;
}

/** How many times the object is larger than its error. */
export const accuracyOf = (rms: number) => 1e4 / Math.max(rms, 0.01);

export const formatAccuracy = (accuracy: number) => `1 : ${twoDigits.format(accuracy)}`;

export const formatName = (name: string) => name.replaceAll("_", " ");

export const asSentence = (text: string) =>
  `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/[.?]?$/, (end) => end || ".")}`;

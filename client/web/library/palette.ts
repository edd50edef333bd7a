// Lookup tables from bytes to the 16-bit linear colours that three.js lights correctly.

function linear(srgb: number): number {
  const share = srgb / 255;
  return 65535 * (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
}

export const LINEAR = Uint16Array.from({ length: 256 }, (_, srgb) => Math.round(linear(srgb)));

/** From least to most salient, in sRGB. Lightness rises all the way, so it reads without colour vision too. */
export const SALIENCY_STOPS = [
  [44, 42, 96],
  [112, 54, 140],
  [198, 74, 110],
  [246, 142, 58],
  [252, 240, 160],
] as const;

/** Red, green and blue for each saliency. */
export const HEAT = Uint16Array.from({ length: 3 * 256 }, (_, i) => {
  const place = (Math.floor(i / 3) / 256) * (SALIENCY_STOPS.length - 1);
  const [from, to] = [SALIENCY_STOPS[Math.floor(place)][i % 3], SALIENCY_STOPS[Math.floor(place) + 1][i % 3]];
  return Math.round(linear(from + (to - from) * (place % 1)));
});

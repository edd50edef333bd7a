// Gallery lighting baked into a picture of a sphere: one texture lookup a pixel, which any phone can afford.
import { Color, DataTexture, DoubleSide, LinearFilter, MeshMatcapMaterial, SRGBColorSpace, Vector3 } from "three";

const SIZE = 96;
const KEY = new Vector3(-0.52, 0.62, 0.59).normalize();
const FILL = new Vector3(0.8, -0.1, 0.45).normalize();
const RIM = new Vector3(0.65, 0.45, -0.6).normalize();
const GLINT = KEY.clone()
  .add(new Vector3(0, 0, 1))
  .normalize();

const facing = (normal: Vector3, light: Vector3) => Math.max(normal.dot(light), 0);

function bake(shade: (normal: Vector3, colour: Color) => Color): DataTexture {
  const pixels = new Uint8ClampedArray(4 * SIZE * SIZE);
  const [normal, colour] = [new Vector3(), new Color()];
  for (let i = 0; i < SIZE * SIZE; i++) {
    const [x, y] = [i % SIZE, Math.floor(i / SIZE)].map((pixel) => (2 * pixel + 1) / SIZE - 1);
    normal.set(x, y, Math.sqrt(Math.max(1 - x * x - y * y, 0))).normalize();
    const { r, g, b } = shade(normal, colour).convertLinearToSRGB();
    pixels.set([255 * r, 255 * g, 255 * b, 255], 4 * i);
  }
  const texture = new DataTexture(new Uint8Array(pixels.buffer), SIZE, SIZE);
  return Object.assign(texture, {
    colorSpace: SRGBColorSpace,
    magFilter: LinearFilter,
    minFilter: LinearFilter,
    needsUpdate: true,
  });
}

/** A raking warm light, a cool fill and a rim, to bring out the relief of a scan that has no colour. */
const marble = bake((normal, colour) => {
  const warm = 0.025 + 0.72 * facing(normal, KEY) ** 1.7 + 0.1 * facing(normal, GLINT) ** 36;
  const cool = 0.075 * facing(normal, FILL) + 0.3 * facing(normal, RIM) ** 2;
  return colour.setRGB(warm + 0.8 * cool, 0.89 * warm + 0.9 * cool, 0.75 * warm + 1.1 * cool);
});

/** Soft and neutral, because a scan's colours already hold the light that it was scanned in. */
const daylight = bake((normal, colour) => colour.setScalar(0.3 + 0.28 * normal.z + 0.48 * facing(normal, KEY)));

/** Makes up for the shading, so that a scan looks as bright as its own colours. */
const COLOUR_EXPOSURE = 1.3;

export function createMaterial(): MeshMatcapMaterial {
  const material = new MeshMatcapMaterial({
    matcap: marble,
    side: DoubleSide,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
  });
  // Back faces keep their normals: flipped, the slivers along an outline would catch the opposite light and sparkle.
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = `#undef DOUBLE_SIDED\n${shader.fragmentShader}`;
  };
  return material;
}

export function suitMaterial(material: MeshMatcapMaterial, underWireframe: boolean): void {
  material.matcap = material.vertexColors ? daylight : marble;
  material.color.setScalar(material.vertexColors ? COLOUR_EXPOSURE : 1);
  material.polygonOffset = underWireframe;
}

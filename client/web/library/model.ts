import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  type Camera,
  DoubleSide,
  Group,
  LineBasicMaterial,
  LineSegments,
  type Material,
  MathUtils,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  type Object3DEventMap,
  Sphere,
  Vector2,
  Vector3,
} from "three";
import { SalmeshStream } from "./stream.js";
import type { LayerName, LayerPatch, Patch, Settings, Source, View } from "./types.js";

export interface SalmeshModelEvents extends Object3DEventMap {
  /** The mesh or the stream's status has changed. */
  change: { meshChanged: boolean };
}

const ITEM_SIZES: Record<LayerName, number> = { position: 3, normal: 3, color: 4, index: 1, edges: 1 };

/** An orthographic camera is described as a pinhole with this narrow a field of view, in degrees. */
const ORTHOGRAPHIC_FOV = 1;

/**
 * A streamed scan, in the original's coordinates. Add it to a scene: it follows whichever camera draws it.
 * `mesh` is an ordinary Mesh, so it takes any material, casts shadows and can be picked with a Raycaster.
 */
export class SalmeshModel extends Group<SalmeshModelEvents> {
  readonly stream: SalmeshStream;
  readonly mesh: Mesh<BufferGeometry, Material>;
  readonly wireframe = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ color: 0x000000, transparent: true, opacity: 0.3, depthWrite: false }),
  );
  /** Set it to follow one camera only, when several draw the scene. */
  camera: Camera | undefined;

  private attributes = new Map<LayerName, BufferAttribute>();

  constructor({ material, ...options }: Source & Partial<Settings> & { material?: Material }) {
    super();
    this.mesh = new Mesh(
      new BufferGeometry(),
      material ?? new MeshStandardMaterial({ side: DoubleSide, roughness: 0.8 }),
    );
    // Culling would hide the camera from a model that it is about to turn to, and from one that is still empty.
    this.mesh.frustumCulled = false;
    this.mesh.onBeforeRender = (renderer, _scene, camera) => {
      if (camera !== (this.camera ?? camera)) return;
      this.stream.setView(this.viewOf(camera, renderer.getDrawingBufferSize(new Vector2())));
    };
    this.wireframe.visible = false;
    this.wireframe.raycast = () => {};
    this.add(this.mesh.add(this.wireframe));
    this.stream = new SalmeshStream(options, (patch) => {
      if (patch) this.applyPatch(patch);
      this.dispatchEvent({ type: "change", meshChanged: patch !== undefined });
    });
  }

  /** Ends the stream and frees the buffers. The mesh's material is left to its owner. */
  override dispose(): void {
    super.dispose?.(); // older versions of three.js have none
    this.stream.close();
    this.mesh.geometry.dispose();
    this.wireframe.geometry.dispose();
    this.wireframe.material.dispose();
  }

  private viewOf(camera: Camera, size: Vector2): View {
    const toModel = new Matrix4().copy(this.matrixWorld).invert().multiply(camera.matrixWorld);
    const [halfHeight, isPerspective] = [1 / camera.projectionMatrix.elements[5], "isPerspectiveCamera" in camera];
    const setBack = isPerspective ? 0 : halfHeight / Math.tan(MathUtils.degToRad(ORTHOGRAPHIC_FOV / 2));
    const eye = new Vector3(0, 0, setBack).applyMatrix4(toModel);
    // A target about as far as the model keeps the direction accurate when the camera is rounded for the wire.
    const reach = eye.distanceTo(this.mesh.position) || 1;
    return {
      eye: eye.toArray(),
      target: new Vector3(0, 0, -1).transformDirection(toModel).multiplyScalar(reach).add(eye).toArray(),
      up: new Vector3(0, 1, 0).transformDirection(toModel).toArray(),
      fov: isPerspective ? MathUtils.radToDeg(2 * Math.atan(halfHeight)) : ORTHOGRAPHIC_FOV,
      width: size.x,
      height: size.y,
    };
  }

  private applyPatch(patch: Patch): void {
    if (patch.replacesAll) this.replaceGeometry(patch.layers);
    else for (const layer of patch.layers) this.copyRanges(layer);
    const box = new Box3(new Vector3(...patch.low), new Vector3(...patch.high));
    for (const { geometry } of [this.mesh, this.wireframe]) {
      geometry.boundingBox = box;
      geometry.boundingSphere = box.getBoundingSphere(new Sphere());
    }
    this.mesh.geometry.setDrawRange(0, 3 * patch.triangles);
    this.wireframe.geometry.setDrawRange(0, 6 * patch.triangles);
    this.mesh.position.set(...patch.origin);
    this.mesh.scale.setScalar(patch.scale);
  }

  private replaceGeometry(layers: LayerPatch[]): void {
    for (const object of [this.mesh, this.wireframe]) {
      object.geometry.dispose();
      object.geometry = new BufferGeometry();
    }
    this.attributes.clear();
    for (const { name, values } of layers) {
      const attribute = new BufferAttribute(values, ITEM_SIZES[name], name === "color");
      this.attributes.set(name, attribute);
      if (name === "index") this.mesh.geometry.setIndex(attribute);
      else if (name === "edges") this.wireframe.geometry.setIndex(attribute);
      else this.mesh.geometry.setAttribute(name, attribute);
      if (name === "position") this.wireframe.geometry.setAttribute(name, attribute);
    }
    this.wireframe.visible = this.attributes.has("edges");
    const { material } = this.mesh;
    if (material.vertexColors === this.attributes.has("color")) return;
    material.vertexColors = !material.vertexColors;
    material.needsUpdate = true;
  }

  private copyRanges({ name, ranges, values }: LayerPatch): void {
    const attribute = this.attributes.get(name);
    if (!attribute || !ranges.length) return;
    for (let i = 0, at = 0; i < ranges.length; at += ranges[i + 1], i += 2) {
      attribute.array.set(values.subarray(at, at + ranges[i + 1]), ranges[i]);
      attribute.addUpdateRange(ranges[i], ranges[i + 1]);
    }
    attribute.needsUpdate = true;
  }
}

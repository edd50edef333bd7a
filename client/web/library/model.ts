import {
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
  Vector2,
  Vector3,
} from "three";
import { GeometryWriter } from "./geometry.js";
import { SalmeshStream } from "./stream.js";
import type { Patch, Settings, Source, View } from "./types.js";

export interface SalmeshModelEvents extends Object3DEventMap {
  /** The mesh or the stream's status has changed. */
  change: { meshChanged: boolean };
}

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

  private readonly writer: GeometryWriter;

  constructor({ material, ...options }: Source & Partial<Settings> & { material?: Material }) {
    super();
    this.mesh = new Mesh(
      new BufferGeometry(),
      material ?? new MeshStandardMaterial({ side: DoubleSide, roughness: 0.8 }),
    );
    // Culling would hide the camera from a model that it is about to turn to, and from one that is still empty.
    this.mesh.frustumCulled = false;
    this.mesh.onBeforeRender = (renderer, _scene, camera) => {
      this.writer.noteContext(renderer.getContext());
      if (camera !== (this.camera ?? camera)) return;
      this.stream.setView(this.viewOf(camera, renderer.getDrawingBufferSize(new Vector2())));
    };
    this.wireframe.visible = false;
    this.wireframe.raycast = () => {};
    this.add(this.mesh.add(this.wireframe));
    this.writer = new GeometryWriter(this.mesh, this.wireframe);
    this.stream = new SalmeshStream(options, {
      applyPatch: (patch) => this.applyPatch(patch),
      onChange: (meshChanged) => this.dispatchEvent({ type: "change", meshChanged }),
    });
  }

  /** Ends the stream and frees the buffers. The mesh's material is left to its owner. */
  override dispose(): void {
    super.dispose?.(); // older versions of three.js have none
    this.stream.close();
    this.writer.dispose();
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

  private async applyPatch(patch: Patch): Promise<void> {
    await this.writer.write(patch);
    if (this.stream.isClosed) return;
    const { position, scale, material, geometry } = this.mesh;
    position.set(...patch.origin);
    scale.setScalar(patch.scale);
    if (material.vertexColors === geometry.hasAttribute("color")) return;
    material.vertexColors = !material.vertexColors;
    material.needsUpdate = true;
  }
}

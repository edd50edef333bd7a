// Another site's page, which knows salmesh only as an installed package.
import { SalmeshModel } from "salmesh";
import { PerspectiveCamera, Raycaster, Scene, Vector2, WebGLRenderer } from "three";

const renderer = new WebGLRenderer();
const camera = new PerspectiveCamera(40, 2);
camera.position.set(10, 0, 8);

window.embed = (server) => {
  const model = new SalmeshModel({ server, model: "bunny", triangleBudget: 5000 });
  model.position.x = 10;
  model.scale.setScalar(2);
  const scene = new Scene().add(model);
  return new Promise((resolve) => {
    model.addEventListener("change", () => {
      renderer.render(scene, camera);
      const { state } = model.stream.status;
      if (state !== "budgetFull" && state !== "reconnecting") return;
      const ray = new Raycaster();
      ray.setFromCamera(new Vector2(), camera);
      resolve({ state, hit: ray.intersectObject(scene)[0]?.point.toArray() });
      model.dispose();
    });
  });
};

import type { Bvh } from './bvh.js';
import type { Camera } from './camera.js';
import { Finish, Ray, type Material } from './shapes.js';
import { Vec3 } from './vec3.js';

const MAX_BOUNCES = 12;
const GLASS_INDEX = 1.5;
const [HORIZON, ZENITH] = [new Vec3(0.9, 0.7, 0.55), new Vec3(0.1, 0.25, 0.7)];

const sky = ({ y }: Vec3): Vec3 => HORIZON.plus(ZENITH.minus(HORIZON).scale(Math.sqrt(Math.max(y, 0))));

/** Reflects or refracts, by Schlick's approximation. */
function throughGlass(direction: Vec3, outward: Vec3): Vec3 {
  const isEntering = direction.dot(outward) < 0;
  const [normal, ratio] = isEntering ? [outward, 1 / GLASS_INDEX] : [outward.scale(-1), GLASS_INDEX];
  const cosine = -direction.dot(normal);
  const square = 1 - ratio ** 2 * (1 - cosine ** 2);
  if (square < 0 || Math.random() < 0.04 + 0.96 * (1 - cosine) ** 5) return direction.reflect(normal);
  return direction.scale(ratio).plus(normal.scale(ratio * cosine - Math.sqrt(square)));
}

function scatter(direction: Vec3, normal: Vec3, { finish, roughness }: Material): Vec3 {
  switch (finish) {
    case Finish.Glass:
      return throughGlass(direction, normal);
    case Finish.Metal:
      return direction.reflect(normal).plus(Vec3.random().scale(roughness));
    default:
      return normal.plus(Vec3.random().scale(0.999));
  }
}

function floorAt({ x, z }: Vec3): Material {
  const shade = (Math.floor(x) + Math.floor(z)) & 1 ? 0.6 : 0.35;
  return { finish: Finish.Matte, colour: Vec3.ONE.scale(shade), roughness: 0 };
}

function lightAlong(ray: Ray, scene: Bvh): Vec3 {
  let filter = Vec3.ONE;
  for (let bounce = 0; bounce < MAX_BOUNCES; bounce++) {
    const toFloor = ray.direction.y < -1e-4 ? -ray.origin.y / ray.direction.y : Infinity;
    const hit = scene.nearestHit(ray, toFloor);
    if (!hit && toFloor === Infinity) return filter.times(sky(ray.direction));

    const point = ray.at(hit?.distance ?? toFloor);
    const material = hit?.sphere.material ?? floorAt(point);
    filter = filter.times(material.colour);
    if (material.finish === Finish.Lamp) return filter;
    const normal = hit ? point.minus(hit.sphere.centre).unit : new Vec3(0, 1, 0);
    ray = new Ray(point, scatter(ray.direction, normal, material).unit);
  }
  return Vec3.ZERO;
}

/** Gives the light at each pixel, as red, green and blue. */
export function render(scene: Bvh, camera: Camera, light: Float32Array, width: number, samples: number): void {
  const height = light.length / (3 * width);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      let sum = Vec3.ZERO;
      for (let sample = 0; sample < samples; sample++) {
        const [x, y] = [column + Math.random() - width / 2, height / 2 - row - Math.random()];
        sum = sum.plus(lightAlong(camera.rayThrough(x / height, y / height), scene));
      }
      const { x: red, y: green, z: blue } = sum.scale(1 / samples);
      light.set([red, green, blue], 3 * (row * width + column));
    }
  }
}

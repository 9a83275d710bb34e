import { Ray } from './shapes.js';
import { Vec3 } from './vec3.js';

/** A thin lens, in focus on its target. */
export class Camera {
  private readonly right: Vec3;
  private readonly up: Vec3;

  /** `span` is the height of what it sees there. */
  constructor(
    private readonly eye: Vec3,
    private readonly target: Vec3,
    private readonly span: number,
    private readonly aperture: number,
  ) {
    const forward = target.minus(eye).unit;
    this.right = forward.cross(new Vec3(0, 1, 0)).unit;
    this.up = this.right.cross(forward);
  }

  /** Through a point of the picture, in heights from its middle. */
  rayThrough(x: number, y: number): Ray {
    const [radius, angle] = [this.aperture * Math.sqrt(Math.random()), 2 * Math.PI * Math.random()];
    const origin = this.beside(this.eye, radius * Math.cos(angle), radius * Math.sin(angle));
    return new Ray(origin, this.beside(this.target, x * this.span, y * this.span).minus(origin).unit);
  }

  private beside(point: Vec3, x: number, y: number): Vec3 {
    return point.plus(this.right.scale(x)).plus(this.up.scale(y));
  }
}

import { Vec3 } from './vec3.js';

/** Nearer hits are the surface that the ray has just left. */
const NEAREST = 1e-3;

export class Ray {
  readonly inverse: Vec3;

  /** The direction has a length of 1. */
  constructor(
    readonly origin: Vec3,
    readonly direction: Vec3,
  ) {
    this.inverse = new Vec3(1 / direction.x, 1 / direction.y, 1 / direction.z);
  }

  at(distance: number): Vec3 {
    return this.origin.plus(this.direction.scale(distance));
  }
}

export class Box {
  constructor(
    readonly low: Vec3,
    readonly high: Vec3,
  ) {}

  union({ low, high }: Box): Box {
    return new Box(this.low.min(low), this.high.max(high));
  }

  isHit({ origin, inverse }: Ray, within: number): boolean {
    const [a, b] = [this.low.minus(origin).times(inverse), this.high.minus(origin).times(inverse)];
    const [entry, exit] = [a.min(b), a.max(b)];
    return Math.max(entry.x, entry.y, entry.z, 0) <= Math.min(exit.x, exit.y, exit.z, within);
  }
}

export enum Finish {
  Matte,
  Metal,
  Glass,
  Lamp,
}

export interface Material {
  readonly finish: Finish;
  readonly colour: Vec3;
  readonly roughness: number;
}

export class Sphere {
  constructor(
    readonly centre: Vec3,
    readonly radius: number,
    readonly material: Material,
  ) {}

  get box(): Box {
    const reach = Vec3.ONE.scale(this.radius);
    return new Box(this.centre.minus(reach), this.centre.plus(reach));
  }

  /** Infinity for a miss. */
  distanceAlong({ origin, direction }: Ray): number {
    const toCentre = this.centre.minus(origin);
    const middle = toCentre.dot(direction);
    const aside = toCentre.minus(direction.scale(middle));
    const square = this.radius ** 2 - aside.dot(aside);
    if (square < 0) return Infinity;
    const half = Math.sqrt(square);
    if (middle - half > NEAREST) return middle - half;
    return middle + half > NEAREST ? middle + half : Infinity;
  }
}

import { rsqrt, Vector, type VectorArray } from '@squall/api';

export type Vectors = VectorArray<Float32Array, 3>;

export interface Bodies {
  readonly positions: Vectors;
  readonly velocities: Vectors;
  readonly masses: Float32Array;
}

/** Keeps a close pass finite. */
const SOFTENING = 0.1;

const closeness = (apart: Vector<3>): number => rsqrt(apart.dot(apart) + SOFTENING ** 2);

function drift({ positions, velocities }: Bodies, time: number): void {
  for (let i = 0; i < positions.length; i++) positions.set(i, positions.get(i).add(velocities.get(i).mul(time)));
}

function kick({ positions, velocities, masses }: Bodies, time: number): void {
  for (let i = 0; i < masses.length; i++) {
    let pull = Vector.of(0, 0, 0);
    for (let j = 0; j < masses.length; j++) {
      const apart = positions.get(j).sub(positions.get(i));
      pull = pull.add(apart.mul(masses[j] * closeness(apart) ** 3));
    }
    velocities.set(i, velocities.get(i).add(pull.mul(time)));
  }
}

/** The leapfrog method, which keeps the energy from drifting. */
export function advance(bodies: Bodies, steps: number, time: number): void {
  for (let step = 0; step < steps; step++) {
    drift(bodies, time / 2);
    kick(bodies, time);
    drift(bodies, time / 2);
  }
}

export function energyOf({ positions, velocities, masses }: Bodies): number {
  let energy = 0;
  for (let i = 0; i < masses.length; i++) {
    energy += (masses[i] * velocities.get(i).dot(velocities.get(i))) / 2;
    for (let j = 0; j < i; j++) energy -= masses[i] * masses[j] * closeness(positions.get(j).sub(positions.get(i)));
  }
  return energy;
}

/** The speed of a circle around this mass. */
export const orbitalSpeed = (mass: number, radius: number): number =>
  radius * Math.sqrt(mass * closeness(Vector.of(radius, 0, 0)) ** 3);

import { randomFrom } from '../support/random.js';
import { Finish, Sphere } from './shapes.js';
import { Vec3 } from './vec3.js';

/** Three large balls, among small ones that spiral out as a sunflower's seeds do. */
export function marbles(count: number): Sphere[] {
  const random = randomFrom(6);
  const large = [
    new Sphere(new Vec3(0, 1, 0), 1, { finish: Finish.Glass, colour: Vec3.ONE, roughness: 0 }),
    new Sphere(new Vec3(-2.2, 1, -0.6), 1, { finish: Finish.Matte, colour: new Vec3(0.7, 0.12, 0.1), roughness: 0 }),
    new Sphere(new Vec3(2.2, 1, -0.6), 1, { finish: Finish.Metal, colour: new Vec3(0.9, 0.75, 0.45), roughness: 0.02 }),
  ];
  const small = Array.from({ length: count }, (_, at) => {
    const [distance, angle, radius] = [0.5 * Math.sqrt(at + 4), 2.39996 * at, 0.15 + 0.12 * random()];
    const finish = [Finish.Lamp, Finish.Glass, Finish.Metal, Finish.Metal][Math.floor(10 * random())] ?? Finish.Matte;
    const hue = new Vec3(random() ** 2, random() ** 2, random() ** 2).unit;
    const colour = finish === Finish.Glass ? Vec3.ONE : hue.scale(finish === Finish.Lamp ? 4 : 0.9);
    const centre = new Vec3(distance * Math.cos(angle), radius, distance * Math.sin(angle));
    return new Sphere(centre, radius, { finish, colour, roughness: 0.3 * random() });
  });
  const isClear = ({ centre, radius }: Sphere): boolean =>
    large.every((other) => other.centre.minus(centre).length > other.radius + radius);
  return [...large, ...small.filter(isClear)];
}

export class Vec3 {
  static readonly ZERO = new Vec3(0, 0, 0);
  static readonly ONE = new Vec3(1, 1, 1);

  constructor(
    readonly x: number,
    readonly y: number,
    readonly z: number,
  ) {}

  /** Evenly over the unit sphere. */
  static random(): Vec3 {
    const [z, angle] = [2 * Math.random() - 1, 2 * Math.PI * Math.random()];
    const radius = Math.sqrt(1 - z * z);
    return new Vec3(radius * Math.cos(angle), radius * Math.sin(angle), z);
  }

  get length(): number {
    return Math.sqrt(this.dot(this));
  }

  get unit(): Vec3 {
    return this.scale(1 / this.length);
  }

  plus({ x, y, z }: Vec3): Vec3 {
    return new Vec3(this.x + x, this.y + y, this.z + z);
  }

  minus({ x, y, z }: Vec3): Vec3 {
    return new Vec3(this.x - x, this.y - y, this.z - z);
  }

  times({ x, y, z }: Vec3): Vec3 {
    return new Vec3(this.x * x, this.y * y, this.z * z);
  }

  scale(factor: number): Vec3 {
    return new Vec3(this.x * factor, this.y * factor, this.z * factor);
  }

  dot({ x, y, z }: Vec3): number {
    return this.x * x + this.y * y + this.z * z;
  }

  cross({ x, y, z }: Vec3): Vec3 {
    return new Vec3(this.y * z - this.z * y, this.z * x - this.x * z, this.x * y - this.y * x);
  }

  min({ x, y, z }: Vec3): Vec3 {
    return new Vec3(Math.min(this.x, x), Math.min(this.y, y), Math.min(this.z, z));
  }

  max({ x, y, z }: Vec3): Vec3 {
    return new Vec3(Math.max(this.x, x), Math.max(this.y, y), Math.max(this.z, z));
  }

  reflect(normal: Vec3): Vec3 {
    return this.minus(normal.scale(2 * this.dot(normal)));
  }
}

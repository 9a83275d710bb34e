import { BFloat16Array, Float8E4M3Array, Float8E5M2Array, HalfArray } from '@squall/api';
import type { CsrMatrix } from '@squall/library-cusparse';
import type { FloatType } from '@squall/library-sdk';

const CLASSES = {
  f32: Float32Array,
  f64: Float64Array,
  f16: HalfArray,
  bf16: BFloat16Array,
  e4m3: Float8E4M3Array,
  e5m2: Float8E5M2Array,
};

export type ArrayOf<Type extends FloatType> = InstanceType<(typeof CLASSES)[Type]>;

/** Makes a case's arrays. Two of these make the same ones. */
export class Data {
  #state = 1;

  /** Between -1 and 1, times `scale`. */
  random<Type extends FloatType>(type: Type, length: number, scale = 1): ArrayOf<Type> {
    return this.#of(
      type,
      Array.from({ length }, () => (2 * this.#next() - 1) * scale),
    );
  }

  /** Full of NaN, which shows an element that is left out, or that is read when it should not be. */
  output<Type extends FloatType>(type: Type, length: number): ArrayOf<Type> {
    return this.#of(type, new Array<number>(length).fill(NaN));
  }

  /** Every fifth row is empty. */
  sparse(type: 'f32' | 'f64', rows: number, columns: number): CsrMatrix {
    const indices: number[] = [];
    const rowOffsets = new Int32Array(rows + 1);
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns && row % 5 !== 2; column++) if (this.#next() < 0.2) indices.push(column);
      rowOffsets[row + 1] = indices.length;
    }
    return {
      rows,
      columns,
      rowOffsets,
      columnIndices: Int32Array.from(indices),
      values: this.random(type, indices.length),
    };
  }

  #of<Type extends FloatType>(type: Type, values: number[]): ArrayOf<Type> {
    return (CLASSES[type] as { from(values: number[]): unknown }).from(values) as ArrayOf<Type>;
  }

  #next(): number {
    return (this.#state = (this.#state * 48271) % 2147483647) / 2147483647;
  }
}

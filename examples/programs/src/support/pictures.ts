import sharp from 'sharp';
import { printLine } from './measure.js';
import { refuse } from './options.js';

/** Bytes in rows: red, green and blue for each pixel, or one grey. */
export interface Picture {
  readonly data: Uint8ClampedArray;
  readonly width: number;
  readonly height: number;
}

export const newPicture = (width: number, height: number, channels: 1 | 3): Picture => ({
  data: new Uint8ClampedArray(channels * width * height),
  width,
  height,
});

/** Gives three channels, upright, whatever the file has. */
export async function readPicture(file: string): Promise<Picture> {
  const { data, info } = await sharp(file, { autoOrient: true })
    .flatten({ background: 'white' })
    .toColourspace('srgb')
    .raw()
    .toBuffer({ resolveWithObject: true })
    .catch((error: Error) => refuse(`Cannot read ${file}: ${error.message}`));
  return { data: new Uint8ClampedArray(data), width: info.width, height: info.height };
}

/** The format is that of the file's extension. */
export async function writePicture(file: string, { data, width, height }: Picture): Promise<void> {
  await sharp(data, { raw: { width, height, channels: data.length === width * height ? 1 : 3 } })
    .toFile(file)
    .catch((error: Error) => refuse(`Cannot write ${file}: ${error.message}`));
  printLine('Wrote', file);
}

import type { SquallError } from '@squall/api';

/** Of Node, of Squall's packages, or of a built-in. */
const FOREIGN_FRAME = /node:|[\\/](@squall|packages)[\\/](api|runtime|frontend|ir|scheduler)[\\/]|\(<anonymous>\)$/;

const isSqualls = (error: unknown): error is SquallError => Symbol.for('squall.errorNames') in Object(error);

/** Node would print a line of Squall's bundle, its whole stack and the code frame twice, around the message. */
export function printSquallErrorsPlainly(): void {
  process.on('uncaughtExceptionMonitor', (error) => {
    const isHandled = process.listenerCount('uncaughtException') > 0 || process.hasUncaughtExceptionCaptureCallback();
    if (isHandled || !isSqualls(error) || error.code === 'INTERNAL') return;
    const frames = error.stack?.match(/^ {4}at .*/gm)?.filter((frame) => !FOREIGN_FRAME.test(frame)) ?? [];
    console.error([`${error.name} [${error.code}]: ${error.message}`, ...frames].join('\n'));
    process.exit(1);
  });
}

import type { TypedArray } from '@squall/core';
import type { Datum } from '@squall/ir';
import { runTask } from '../execute/host.js';
import type { Execution, Task } from '../execute/task.js';
import type { Work } from '../execute/work.js';
import { storeOf } from '../memory/device-store.js';
import { bytesOf, watchLengths } from '../memory/memory.js';
import { arraysAmong } from './prepare.js';

export const isOnHost = (array: TypedArray): boolean => !storeOf(array);

export function* runAndCopyBack(execution: Execution, task: Task): Work<Datum[]> {
  const { memory, stream, written } = execution;
  const arrays = arraysAmong(task.inputs);
  const checkLengths = watchLengths(arrays);
  yield* memory.adopt(arrays, stream);
  const results = yield* runTask(execution, task);
  for (const array of written) if (isOnHost(array)) yield* memory.allocationOf(array).copyBack(bytesOf(array), stream);
  yield* stream.flush();
  checkLengths();
  return results;
}

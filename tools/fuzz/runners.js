/**
 * Ways to run a kernel. Each has a `runner`, and `code` that sets up the same in a reproduction. Packages load on
 * demand, so that the frontend can be fuzzed while the rest does not build.
 */
const STAND_IN = 'h100';

export async function onDevice(device) {
  const { accelerate } = await import('squall');
  // A device that is absent is reported once, and not as every program's failure.
  await accelerate(() => {}, { device })();
  return {
    runner: (kernel, options) => accelerate(kernel, { device, ...options }),
    code: (options) => `import { accelerate } from 'squall';
      const compile = (kernel) => accelerate(kernel, ${JSON.stringify({ device, ...options })});`,
  };
}

/** The js device, running the schedules that an H100 would get. */
export async function onStandIn() {
  const [{ registerBackend }, { createJsBackend, H100_TARGET }] = await Promise.all([
    import('squall'),
    import('@squall/runtime'),
  ]);
  registerBackend(createJsBackend({ name: STAND_IN, target: H100_TARGET }));
  const { runner, code } = await onDevice(STAND_IN);
  return {
    runner,
    code: (options) => `import { registerBackend } from 'squall';
      import { createJsBackend, H100_TARGET } from '@squall/runtime';
      ${code(options)}
      registerBackend(createJsBackend({ name: '${STAND_IN}', target: H100_TARGET }));`,
  };
}

/** The frontend's IR in the interpreter, with no phase between them. */
export async function onFrontend() {
  const [{ Translator }, { interpret }] = await Promise.all([import('@squall/frontend'), import('@squall/ir')]);

  function compile(kernel) {
    const translator = new Translator(kernel);
    return async (...args) => {
      const call = translator.bind(args);
      const inputs = call.inputs(0);
      return call.finish(interpret(call.translation.func, inputs), new Set(inputs));
    };
  }

  return {
    runner: compile,
    code: () => `import { Translator } from '@squall/frontend';
      import { interpret } from '@squall/ir';

      ${compile}`,
  };
}

export function outsideKernel(member: string, owner = 'KernelContext'): never {
  throw new TypeError(
    `${owner}.${member} has meaning only on a device. Run the function with accelerate(fn, { grid }) or in a task graph`,
  );
}

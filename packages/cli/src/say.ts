/** The command's own remarks go to stderr, so that the program's output stays its own. */
export const say = (message: string): void => console.error(`squall: ${message.trimEnd()}`);

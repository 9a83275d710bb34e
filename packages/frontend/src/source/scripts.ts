import type { Debugger } from 'node:inspector';
import type { Position } from './frame.js';
import { inspectFunction, openSession, request } from './inspector.js';

/** A file's code as the engine was given it, after any transform and with any wrapper. */
export interface Script {
  /** A URL, a path, or a made-up name such as `[eval]`. */
  readonly url: string;
  readonly sourceMapUrl?: string;
  readonly source: string;
  /** The position that the loader declared for the source's first character. */
  readonly origin: Position;
}

/** Where a function is defined: a position inside its text, usually that of its parameter list. */
export interface Definition extends Position {
  readonly script: Script;
}

const definitions = new WeakMap<object, Definition | undefined>();
const scripts = new Map<string, WeakRef<Script>>();

/** Only the debugger knows a script's name. It slows all code while it is on, so it gets a session of its own. */
function readScript(scriptId: string): Script | undefined {
  const session = openSession();
  try {
    let parsed: Debugger.ScriptParsedEventDataType | undefined;
    session.on('Debugger.scriptParsed', ({ params }) => {
      if (params.scriptId === scriptId) parsed = params;
    });
    // No user code runs before the session ends, so no `debugger` statement can be reached.
    request(session, 'Debugger.enable');
    if (!parsed) return undefined;
    const { scriptSource } = request<Debugger.GetScriptSourceReturnType>(session, 'Debugger.getScriptSource', {
      scriptId,
    });
    const origin = { line: parsed.startLine, column: parsed.startColumn };
    return { url: parsed.url, sourceMapUrl: parsed.sourceMapURL || undefined, source: scriptSource, origin };
  } finally {
    session.disconnect();
  }
}

function readDefinition(fn: object): Definition | undefined {
  const location = inspectFunction(
    fn,
    ({ describe }) => describe('[[FunctionLocation]]')?.value as Debugger.Location | undefined,
  );
  if (!location) return undefined;
  const script = scripts.get(location.scriptId)?.deref() ?? readScript(location.scriptId);
  if (!script) return undefined;
  scripts.set(location.scriptId, new WeakRef(script));
  return { script, line: location.lineNumber, column: location.columnNumber ?? 0 };
}

export function findDefinition(fn: object): Definition | undefined {
  if (!definitions.has(fn)) definitions.set(fn, readDefinition(fn));
  return definitions.get(fn);
}

export const isPartOfNode = (fn: object): boolean => findDefinition(fn)?.script.url.startsWith('node:') ?? false;

/** What can be told from a function's syntax alone. */
import type * as es from 'acorn';
import { childrenOf } from '../syntax/children.js';

export interface Binding {
  readonly name: string;
  readonly constant: boolean;
}

export interface FunctionSurvey {
  /** The names that `var` declares. */
  readonly variables: readonly string[];
  readonly returnsValue: boolean;
  /** The calls whose result is returned as it is. */
  readonly returnedCalls: ReadonlySet<es.Node>;
  /** The calls that are the function's last statement. */
  readonly finalCalls: ReadonlySet<es.Node>;
}

function cached<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key)!;
  };
}

const isFunction = (node: es.AnyNode): node is es.AnyNode & es.Function =>
  node.type === 'FunctionDeclaration' || node.type === 'FunctionExpression' || node.type === 'ArrowFunctionExpression';

export function namesIn(pattern: es.AnyNode | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'VariableDeclaration':
      return pattern.declarations.flatMap(({ id }) => namesIn(id));
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'ObjectPattern':
      return pattern.properties.flatMap((property) =>
        namesIn(property.type === 'Property' ? property.value : property),
      );
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    case 'RestElement':
      return namesIn(pattern.argument);
    default:
      return [];
  }
}

/** The statements or declarations that share the scope which a node opens. */
export function statementsOf(node: es.AnyNode): readonly es.AnyNode[] {
  switch (node.type) {
    case 'BlockStatement':
    case 'StaticBlock':
      return node.body;
    case 'SwitchStatement':
      return node.cases.flatMap(({ consequent }) => consequent);
    case 'ForStatement':
      return node.init ? [node.init] : [];
    case 'ForOfStatement':
    case 'ForInStatement':
      return [node.left];
    default:
      return [];
  }
}

/** What `let`, `const`, `class` and `function` declare in the scope that a node opens. */
export const bindingsOf = cached((node: es.AnyNode): Binding[] =>
  statementsOf(node).flatMap((statement) => {
    if (statement.type === 'VariableDeclaration' && statement.kind !== 'var') {
      return namesIn(statement).map((name) => ({ name, constant: statement.kind !== 'let' }));
    }
    const isNamed = statement.type === 'FunctionDeclaration' || statement.type === 'ClassDeclaration';
    return isNamed ? [{ name: statement.id!.name, constant: false }] : [];
  }),
);

function callsAtEnd(node: es.AnyNode | null | undefined): es.Node[] {
  switch (node?.type) {
    case 'CallExpression':
      return [node];
    case 'ConditionalExpression':
    case 'IfStatement':
      return [...callsAtEnd(node.consequent), ...callsAtEnd(node.alternate)];
    case 'LogicalExpression':
      return callsAtEnd(node.right);
    case 'SequenceExpression':
      return callsAtEnd(node.expressions.at(-1));
    case 'BlockStatement':
      return callsAtEnd(node.body.at(-1));
    case 'ExpressionStatement':
      return callsAtEnd(node.expression);
    default:
      return [];
  }
}

export const surveyFunction = cached(({ body }: es.Function): FunctionSurvey => {
  const variables: string[] = [];
  const hasBlock = body.type === 'BlockStatement';
  const returnedCalls = new Set(hasBlock ? [] : callsAtEnd(body));
  let returnsValue = !hasBlock;
  const visit = (node: es.AnyNode, isGuarded: boolean): void => {
    if (node.type === 'VariableDeclaration' && node.kind === 'var') variables.push(...namesIn(node));
    if (node.type === 'ReturnStatement' && node.argument) {
      returnsValue = true;
      if (!isGuarded) for (const call of callsAtEnd(node.argument)) returnedCalls.add(call);
    }
    if (!node.type.endsWith('Statement') && node.type !== 'SwitchCase') return;
    for (const child of childrenOf(node)) visit(child, isGuarded || node.type === 'TryStatement');
  };
  visit(body, false);
  return { variables, returnsValue, returnedCalls, finalCalls: new Set(hasBlock ? callsAtEnd(body) : []) };
});

function targetOf(node: es.AnyNode): es.AnyNode | null {
  if (node.type === 'AssignmentExpression' || node.type === 'ForOfStatement') return node.left;
  if (node.type === 'UpdateExpression') return node.argument;
  return node.type === 'VariableDeclaration' && node.kind === 'var' ? node : null;
}

function declaredBy(node: es.AnyNode): string[] {
  if (isFunction(node)) return [...node.params.flatMap(namesIn), ...surveyFunction(node).variables];
  return bindingsOf(node).map(({ name }) => name);
}

function collectAssigned(node: es.AnyNode, names: Set<string>): void {
  for (const name of namesIn(targetOf(node))) names.add(name);
  for (const child of childrenOf(node)) {
    if (!isFunction(child) && statementsOf(child).length === 0) collectAssigned(child, names);
    else for (const name of assignedNames(child)) names.add(name);
  }
}

/** The variables from outside a node that it assigns to. */
export const assignedNames: (node: es.AnyNode) => ReadonlySet<string> = cached((node) => {
  const names = new Set<string>();
  collectAssigned(node, names);
  for (const name of declaredBy(node)) names.delete(name);
  return names;
});

export const containsFunction: (node: es.AnyNode) => boolean = cached(
  (node) => isFunction(node) || childrenOf(node).some(containsFunction),
);

/** Whether evaluating it changes nothing, so that it may be done out of turn. */
export function isInert(node: es.AnyNode): boolean {
  if (node.type === 'UnaryExpression') return node.operator === '-' && isInert(node.argument);
  if (node.type === 'SpreadElement') return isInert(node.argument);
  if (node.type === 'MemberExpression') return !node.computed && isInert(node.object);
  return node.type === 'Literal' || node.type === 'Identifier';
}

/** Whether this is one of istanbul's counters, such as `cov_x().s[13]++`. */
export function isCoverageCounter({ argument }: es.UpdateExpression): boolean {
  let root: es.AnyNode = argument;
  while (root.type === 'MemberExpression') root = root.object;
  return root.type === 'CallExpression' && root.callee.type === 'Identifier' && root.callee.name.startsWith('cov_');
}

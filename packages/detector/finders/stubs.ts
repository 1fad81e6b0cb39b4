import type { Flow } from '../flow/flow';
import type { Spawner, Values } from '../flow/values';
import { calleeOf, contains, enclosingFunction, isAccess, isAssignment, lastName, unwrap } from '../syntax';
import { ts } from '#compiler';

/** A place that replaces or watches one member of a spawner module. */
export interface Patch {
  node: ts.Node;
  module: string;
  /** Absent when it is computed, or when every member is patched. */
  api: string | undefined;
  /** Calls no longer reach the real function. */
  isFake: boolean;
}

const PATCHING = /^(?:spyOn|spy|stub|method|replace|replaceProperty|defineProperty)$/;
const FAKING = /^mock(?:Implementation|ReturnValue|ResolvedValue|RejectedValue)$/;
const RESTORING = /restore|reset|callThrough/i;

const patchesByFlow = new WeakMap<Flow, Patch[]>();

export function patchesIn(flow: Flow): Patch[] {
  const patches =
    patchesByFlow.get(flow) ??
    flow.branches
      .filter((node) => ts.isCallExpression(node) || isAssignment(node))
      .flatMap((node) => patchesAt(flow, node));
  patchesByFlow.set(flow, patches);
  return patches;
}

/** True for `cp.spawn()` right after a statement of the same function that fakes `cp.spawn`. */
export function isStubbed(flow: Flow, call: ts.Node, callee: ts.Node): boolean {
  if (!isAccess(callee)) return false;
  const modules = modulesIn(flow.evaluate(callee.expression));
  const last = patchesIn(flow).findLast(
    ({ node, module, api }) => node.end <= call.pos && api === flow.keyOf(callee) && modules.includes(module),
  );
  if (!last || enclosingFunction(last.node) !== enclosingFunction(call)) return false;
  const statement = ts.findAncestor(last.node, ts.isStatement);
  if (!statement || (!ts.isBlock(statement.parent) && !ts.isSourceFile(statement.parent))) return false;
  if (!contains(statement.parent, call)) return false;
  const between = flow.nodes.filter(({ pos, end }) => pos >= last.node.pos && end <= call.pos);
  const fakesSpy = (node: ts.Node): boolean =>
    isAccess(node) && FAKING.test(lastName(node) ?? '') && flow.scopes.initialValue(node.expression) === last.node;
  return (
    (last.isFake || between.some(fakesSpy)) &&
    !between.some((node) => ts.isIdentifier(node) && RESTORING.test(node.text))
  );
}

function patchesAt(flow: Flow, node: ts.Node): Patch[] {
  const patch = (owner: ts.Node | undefined, api: string | undefined, isFake: () => boolean): Patch[] =>
    modulesIn(flow.evaluate(owner)).map((module) => ({ node, module, api, isFake: isFake() }));
  const isReal = (value: ts.Node | undefined): boolean => flow.evaluate(value).some(({ type }) => type === 'spawner');

  if (isAssignment(node)) {
    const target = unwrap(node.left);
    return isAccess(target) ? patch(target.expression, flow.keyOf(target), () => !isReal(node.right)) : [];
  }
  if (!ts.isCallExpression(node)) return [];
  const name = lastName(calleeOf(node)) ?? '';
  if (!PATCHING.test(name)) return [];
  const [owner, key, replacement] = node.arguments;
  return patch(owner, flow.scopes.constantText(key), () => {
    // Jasmine's global spyOn fakes by default. The others call through.
    if (name === 'spyOn') return ts.isIdentifier(node.expression) && !flow.scopes.resolve(node.expression).declaration;
    return name === 'stub' || (name !== 'spy' && replacement !== undefined && !isReal(replacement));
  });
}

function modulesIn(values: Values): string[] {
  return values
    .filter((value): value is Spawner => value.type === 'spawner' && value.api === '')
    .map(({ module }) => module);
}

import { calleeOf, isAccess, isInvocation, lastName, outermost, propertyName } from '../detector/syntax';
import { ts } from '../detector/typescript';
import { trailOf } from './env-trail';
import type { Rewrite } from './rewrite';

/**
 * Takes `process.env` out of what reaches `hermeticCalls`, where nothing else needs it. To the builder `env` is an
 * overlay, so the rest of each object means what it did.
 */
export function removeEnvCopies(rewrite: Rewrite, hermeticCalls: ReadonlySet<ts.Node>): void {
  const { flow, editor, references } = rewrite;
  const annotated = new Set<ts.Node>();
  for (const use of flow.nodes.filter((node) => isEnvironment(rewrite, node))) {
    const { sinks, escapes, mutated } = trailOf(flow, references, use, hermeticCalls);
    if (escapes || sinks.size === 0) continue;
    // What the copy gave its variables was also their type.
    const type = ts.isCallExpression(use) ? 'Record<string, string>' : 'NodeJS.ProcessEnv';
    const isTypeScript = /\.[cm]?tsx?$/.test(flow.file);
    remove(rewrite, use, isTypeScript && !ts.isAsExpression(use.parent) ? `{} as ${type}` : '{}');
    for (const holder of isTypeScript ? mutated : []) {
      const isUntyped =
        ts.isVariableDeclaration(holder) &&
        !holder.type &&
        holder.initializer &&
        !ts.isAsExpression(holder.initializer);
      if (isUntyped && !annotated.has(holder)) editor.insert(holder.name.end, `: ${type}`);
      annotated.add(holder);
    }
  }
}

/** `process.env` itself, not a variable of this file that holds it. */
function isEnvironment({ flow, references }: Rewrite, node: ts.Node): boolean {
  const isImported = (name: ts.Identifier): boolean => {
    const { declaration } = flow.scopes.resolve(name);
    return declaration !== undefined && ts.isImportSpecifier(declaration) && references.of(name).includes(name);
  };
  const isSource =
    (isAccess(node) &&
      lastName(node) === 'env' &&
      flow.evaluate(node.expression).every(({ type }) => type !== 'local')) ||
    (isInvocation(node) && lastName(calleeOf(node)) === 'toObject') ||
    (ts.isIdentifier(node) && /env/i.test(node.text) && isImported(node));
  return isSource && flow.evaluate(node).some((value) => value.type === 'builtin' && value.path === 'process.env');
}

function remove(rewrite: Rewrite, use: ts.Node, empty: string): void {
  const { editor } = rewrite;
  const node = outermost(use);
  const { parent } = node;
  const isEnvOption =
    (ts.isPropertyAssignment(parent) || ts.isShorthandPropertyAssignment(parent)) &&
    propertyName(parent.name) === 'env';
  if (ts.isSpreadAssignment(parent) || (isEnvOption && isInlineArgument(rewrite, parent.parent)))
    removeProperty(rewrite, parent);
  else if (ts.isCallExpression(parent) && lastName(calleeOf(parent)) === 'assign')
    editor.removeItem(parent.arguments, node);
  else editor.replace(use, ts.isShorthandPropertyAssignment(parent) ? `${parent.name.text}: ${empty}` : empty);
}

/** What is left empty goes too: `{ env: { ...process.env } }` leaves nothing. */
function removeProperty(rewrite: Rewrite, property: ts.Node): void {
  const object = property.parent as ts.ObjectLiteralExpression;
  const holder = outermost(object).parent;
  const isBare = object.properties.length === 1 && !/\/[/*]/.test(object.getFullText());
  if (
    isBare &&
    ts.isPropertyAssignment(holder) &&
    /^(?:env|nodeOptions|overrides)$/.test(propertyName(holder.name) ?? '') &&
    isInlineArgument(rewrite, holder.parent)
  ) {
    return removeProperty(rewrite, holder);
  }
  const call = isBare && ts.isCallExpression(holder) ? holder : undefined;
  const isSpare = call && call.arguments.length > 1 && call.arguments.at(-1) === object && isOptional(rewrite, call);
  rewrite.editor.removeItem(isSpare ? call.arguments : object.properties, isSpare ? object : property);
}

/** Options that are written in the call have no other reader, who might expect the key. */
function isInlineArgument(rewrite: Rewrite, object: ts.Node): boolean {
  const { parent } = outermost(object);
  if (ts.isPropertyAssignment(parent)) return isInlineArgument(rewrite, parent.parent);
  return isInvocation(parent) && rewrite.flow.evaluate(calleeOf(parent)).every(({ type }) => type !== 'local');
}

function isOptional({ flow }: Rewrite, call: ts.CallExpression): boolean {
  const callees = flow.evaluate(call.expression);
  return callees.length > 0 && callees.every((value) => value.type === 'spawner' && !value.module.includes('pty'));
}

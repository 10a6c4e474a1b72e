// The tree below an object. It is nested lists, which the style sheet lays out from left to right.
import { h } from '../lib/dom.js';
import { here, idOf, to } from '../lib/route.js';
import { fullName, number, spaced } from '../lib/words.js';
import { icon } from './icon.js';

export function graph(root, selected) {
  return h('div', { class: ['graph', `is-${root.state}`] }, h('ul', { 'aria-label': 'What it is made of' }, branch(root, root, idOf(selected))));
}

// The way to a cause comes first, which makes it a straight line.
const pathFirst = (a, b) => Boolean(b.onPath) - Boolean(a.onPath);

function branch(node, root, selected) {
  const children = (node.children ?? []).toSorted(pathFirst).map((child) => branch(child, root, selected));
  if (node.omitted) children.push(h('li', null, h('div', { class: 'node more' }, `${number(node.omitted)} more, not drawn`)));
  return h('li', { class: [node.onPath && 'on-path', node.needed && 'needed'], 'data-key': idOf(node) },
    box(node, root, selected), children.length > 0 && h('ul', null, children));
}

function box(node, root, selected) {
  const state = node.state ?? (node.cause ? root.state : 'Unknown');
  const mark = root.state === 'Waiting' ? 'Waiting for this' : node.cause === 1 ? 'Root cause' : 'Also a cause';
  const href = node.kind === 'Approval' ? to('approvals') : node.readable && here({ node: node === root ? '' : idOf(node) });
  return h(href ? 'a' : 'div', {
    class: ['node', state, node.cause && 'cause', !node.readable && 'unread'], href, 'data-item': Boolean(href),
    'aria-current': idOf(node) === selected && 'true', title: `${node.kind} ${fullName(node)}\n${node.note ?? state}`,
  },
  node.cause > 0 && h('span', { class: 'mark' }, mark),
  h('span', { class: 'symbol', role: 'img', 'aria-label': state }, icon(state)),
  h('span', { class: 'kind' }, node.kind, node.resourceName && node.resourceName !== node.kind.toLowerCase() && h('i', null, ` · ${node.resourceName}`)),
  h('span', { class: 'name' }, node.name ?? node.apiVersion),
  h('span', { class: 'note' }, spaced(node.note ?? state)));
}

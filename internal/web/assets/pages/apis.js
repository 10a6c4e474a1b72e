import { h } from '../lib/dom.js';
import { endpoint, idOf, to } from '../lib/route.js';
import { empty, heading, loading, tag } from '../parts/basics.js';
import { choices, pager, searchBox } from '../parts/controls.js';

const classNames = { claim: 'Claim', composite: 'Composite', managed: 'From a package' };

export const apis = {
  section: () => 'apis',
  title: () => 'APIs',
  request: (query) => endpoint('apis', query),
  draw: (content, query) => [
    heading('APIs', 'What can be asked for, with the fields of each kind and an example to copy.'),
    choices('tabs', 'Sort of API', query, 'class', [['', 'Platform APIs'], ['managed', 'Managed resources']]),
    h('div', { class: 'toolbar' }, searchBox(query, 'Search by kind or group'), pager(content)),
    content.items.length ? h('div', { class: 'catalogue' }, content.items.map(entry)) : h('div', { class: 'card' }, none(content, query)),
  ],
};

function none(content, query) {
  if (content.loading) return loading();
  if (query.q) return empty('search', 'Nothing matches', h('a', { href: to('apis', { class: query.class }) }, 'Show all'));
  return empty('apis', 'The platform has no API yet', 'An XRD defines one. To start with one that works, run ', h('code', null, 'monoplane init'), '.');
}

export function tagsOf(kind) {
  return [tag(kind.provider ? `Provider ${kind.provider}` : classNames[kind.class]), tag(kind.namespaced ? 'Namespaced' : 'Cluster-scoped'), kind.inactive && tag('Not active', 'Waiting')];
}

function entry(kind) {
  return h('a', { class: 'card entry', href: to('api', { of: idOf(kind) }), 'data-item': true, 'data-key': idOf(kind) },
    h('h2', null, kind.kind), h('span', { class: 'mono muted' }, kind.apiVersion),
    h('p', null, kind.description ?? kind.terraformType), h('div', { class: 'tags' }, tagsOf(kind)));
}

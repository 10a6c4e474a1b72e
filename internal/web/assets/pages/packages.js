import { h } from '../lib/dom.js';
import { endpoint, idOf, to, toResource } from '../lib/route.js';
import { badge, empty, heading, isRefused, loading, since, table, tag, unseen } from '../parts/basics.js';
import { pager, searchBox } from '../parts/controls.js';

export const packages = {
  section: () => 'packages',
  title: () => 'Packages',
  request: (query) => endpoint('resources', { ...query, class: 'package' }),
  draw: (content, query) => [
    heading('Packages', 'The providers, functions and configurations that are installed.'),
    h('div', { class: 'toolbar' }, searchBox(query, 'Search by name or kind'), pager(content)),
    h('div', { class: 'card' }, list(content, query)),
    content.coverage.listed > 0 && unseen(content.coverage, 'package'),
  ],
};

function list({ items, coverage }, query) {
  if (items.length) return table(['Name', 'Kind', 'Source', 'Version', 'State', 'Age'], items.map(row), 'list');
  if (coverage.loading) return loading();
  if (isRefused(coverage)) return empty('lock', 'You may not list packages', 'They belong to the whole plane. The role crossplane-view may read them.');
  if (query.q) return empty('search', 'Nothing matches', h('a', { href: to('packages') }, 'Show all'));
  return empty('packages', 'No package is installed', 'The built-in functions and ', h('a', { href: to('apis', { class: 'managed' }) }, 'providers'), ' need none.');
}

function row(item) {
  return h('tr', { 'data-key': idOf(item) },
    h('td', null, h('a', { href: toResource(item), 'data-item': true }, item.name)),
    h('td', null, item.kind, ' ', item.builtIn && tag('built in')),
    h('td', { class: 'clipped muted mono', title: item.source }, item.source),
    h('td', { class: 'mono', title: item.version }, item.version?.slice(0, 19)),
    h('td', { title: item.summary }, badge(item.state)),
    h('td', { class: 'muted' }, since(item.created)));
}

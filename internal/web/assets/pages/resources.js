import { h } from '../lib/dom.js';
import { endpoint, here, idOf, to, toResource } from '../lib/route.js';
import { total } from '../lib/words.js';
import { badge, empty, heading, isRefused, loading, refused, since, table, unseen } from '../parts/basics.js';
import { choices, pager, searchBox } from '../parts/controls.js';
import { icon } from '../parts/icon.js';

export const resources = {
  section: () => 'resources',
  title: () => 'Resources',
  request: (query) => endpoint('resources', query),
  draw: (content, query) => [
    heading('Resources', query.class === 'managed' ? 'Managed resources that are part of no composite resource.' : 'What people have asked the platform for.'),
    choices('tabs', 'Sort of resource', query, 'class',
      [['', 'Claims and composites'], ['claim', 'Claims'], ['composite', 'Composites'], ['managed', 'Standalone managed']], { page: '', kind: '' }),
    toolbar(content, query),
    h('div', { class: 'card' }, list(content, query)),
    unseen(content.coverage, 'resource'),
  ],
};

function toolbar(content, query) {
  const { tally } = content;
  return h('div', { class: 'toolbar' },
    searchBox(query, 'Search by name, namespace, kind or reason'),
    choices('segments', 'State', query, 'state', [['', 'All', total(tally)], ['Stuck', 'Stuck', tally.stuck], ['Waiting', 'Waiting', tally.waiting], ['Healthy', 'Healthy', tally.healthy]]),
    query.kind && h('a', { class: 'button', href: here({ kind: '', page: '' }), title: 'Show every kind' }, query.kind.split('.')[0], icon('close')),
    pager(content));
}

function list({ items, coverage }, query) {
  if (items.length) return table(['Name', 'Kind', 'Namespace', 'State', 'Why', 'Age'], items.map(row), 'list');
  if (coverage.loading) return loading();
  if (isRefused(coverage)) return refused('these resources');
  if (query.q || query.state || query.kind) return empty('search', 'Nothing matches', h('a', { href: to('resources', { class: query.class }) }, 'Show all'));
  return empty('resources', 'None yet', 'Pick one of the ', h('a', { href: to('apis') }, 'platform’s APIs'), ', and apply its example.');
}

function row(item) {
  return h('tr', { 'data-key': idOf(item) },
    h('td', null, h('a', { href: toResource(item), 'data-item': true }, item.name)),
    h('td', { title: item.apiVersion }, item.kind, item.class === 'claim' && h('span', { class: 'muted' }, ' claim')),
    h('td', { class: 'muted' }, item.namespace ?? '–'),
    h('td', null, badge(item.state)),
    h('td', { class: 'clipped muted', title: item.summary }, item.summary),
    h('td', { class: 'muted' }, since(item.created)));
}

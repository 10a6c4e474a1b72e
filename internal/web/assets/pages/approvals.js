import { h } from '../lib/dom.js';
import { endpoint } from '../lib/route.js';
import { counted } from '../lib/words.js';
import { badge, empty, heading, objectLink, since, table, tag } from '../parts/basics.js';
import { command } from '../parts/code.js';
import { pager } from '../parts/controls.js';

const phaseStates = { Pending: 'Waiting', Rejected: 'Stuck' };
const actionStates = { create: 'Healthy', update: 'Waiting' };

export const approvals = {
  section: () => 'approvals',
  title: () => 'Approvals',
  request: (query) => endpoint('approvals', query),
  draw: (content) => [
    heading('Approvals', 'Changes that are held until a person agrees. Decide in a terminal, under your own name.'),
    content.items.length ? content.items.map(approval) : h('div', { class: 'card' }, none(content)),
    pager(content),
  ],
};

function none({ refused }) {
  if (refused) return empty('lock', 'You may not list approvals', 'A resource of yours whose change is held says so on its own page.');
  return empty('approvals', 'No change is waiting', 'Those that an ApprovalPolicy or the brake holds appear here, with their diffs.');
}

function approval(held) {
  const holder = held.brake ? `Held by the brake, after a change to ${held.brake}` : `Held by policy ${(held.policies ?? []).join(', ')}`;
  return h('article', { class: 'card approval', 'data-key': held.name },
    h('header', null,
      h('div', null, h('h2', null, held.summary), h('p', { class: 'muted' }, holder, held.requestedBy && `, at the request of ${held.requestedBy}`, ' · ', since(held.created, ' ago'))),
      badge(phaseStates[held.phase] ?? 'Healthy', held.phase)),
    held.changes.map(change),
    held.omitted > 0 && h('p', { class: 'change muted' }, `And ${counted(held.omitted, 'more change')}, which this shows: `, h('code', null, `monoplane approvals ${held.name}`)),
    (held.decisions ?? []).map(({ verdict, by, at, reason }) =>
      h('p', { class: 'change' }, h('b', null, `${verdict} by ${by}`), ' ', since(Date.parse(at) / 1000, ' ago'), reason && `: ${reason}`)),
    held.phase === 'Pending' && h('footer', null, command(`monoplane approve ${held.name}`), command(`monoplane reject ${held.name}`)));
}

function change({ action, object, identity, fields }) {
  return h('div', { class: 'change' },
    h('p', null, tag(action, actionStates[action] ?? 'Stuck'), objectLink(object, { 'data-item': true }), identity && h('span', { class: 'muted' }, identity)),
    fields && table(['Field', 'Now', 'Afterwards'], fields.map(field), 'diff'));
}

function field({ path, from, to, sensitive, unknown, replaces, destroys }) {
  const said = (words) => h('span', { class: 'muted' }, words);
  return h('tr', null,
    h('td', null, path, replaces && tag('forces replacement', 'Stuck'), destroys && tag(`destroys ${destroys}`, 'Stuck')),
    h('td', null, sensitive ? said('(sensitive)') : from && h('del', null, from)),
    h('td', null, sensitive ? said('(sensitive)') : unknown ? said('(known after apply)') : to && h('ins', null, to)));
}

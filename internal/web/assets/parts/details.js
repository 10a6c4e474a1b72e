// The tabs about the selected object of a graph.
import { h } from '../lib/dom.js';
import { idOf } from '../lib/route.js';
import { fullName, number, spaced } from '../lib/words.js';
import { empty, loading, notice, objectLink, since, table, tag } from './basics.js';
import { yaml } from './code.js';
import { choices } from './controls.js';

const tabs = {
  conditions: ({ selected }) => conditions(selected),
  events: ({ history }) => events(history, history.events, empty('overview', 'No events', 'Routine success makes none, and events are kept for about an hour.')),
  drift: ({ history }) => events(history, history.drift, empty('drift', 'No drift', 'Changes made outside the control plane are listed here once they are undone, for about an hour.')),
  yaml: ({ selected }) => [selected.kind === 'Secret' && notice('Unknown', 'The values of a Secret are never shown.'), yaml(selected.yaml)],
};

export function details(content, query) {
  const { selected, history } = content;
  const tab = Object.hasOwn(tabs, query.tab) ? query.tab : 'conditions';
  return h('section', { class: 'card details' },
    h('header', null,
      choices('tabs', 'Details', query, 'tab', [['', 'Conditions'], ['events', 'Events', history.events.length || undefined], ['drift', 'Drift', history.drift.length || undefined], ['yaml', 'YAML']]),
      idOf(selected) === idOf(content.graph) ? h('span', { class: 'object' }, h('span', null, selected.kind), ' ', fullName(selected)) : objectLink(selected)),
    h('div', { 'data-key': tab + idOf(selected) }, tabs[tab](content)));
}

const badIfTrue = { 'monoplane.dev/Blocked': 'Stuck', Stalled: 'Stuck', Reconciling: 'Waiting' };

function stateOf({ type, status }) {
  if (Object.hasOwn(badIfTrue, type)) return status === 'True' ? badIfTrue[type] : 'Healthy';
  if (status === 'True') return 'Healthy';
  return status === 'False' && type !== 'Ready' ? 'Stuck' : 'Waiting';
}

function conditions(selected) {
  const facts = [['API version', selected.apiVersion], ['Composition', selected.composition], ['External name', selected.externalName], ['Created', since(selected.created, ' ago')]];
  return [
    selected.conditions.length === 0 ? empty('Unknown', 'No conditions', 'This object reports nothing of itself.') : table(['Condition', 'Status', 'Reason', 'Message', 'Since'],
      selected.conditions.map((condition) => h('tr', { 'data-key': condition.type },
        h('td', { class: 'strong' }, condition.type), h('td', null, tag(condition.status, stateOf(condition))), h('td', null, spaced(condition.reason)),
        h('td', { class: 'wide muted' }, condition.message), h('td', { class: 'muted' }, since(Date.parse(condition.lastTransitionTime) / 1000))))),
    h('dl', { class: 'facts' }, facts.filter(([, value]) => value).map(([label, value]) => h('div', null, h('dt', null, label), h('dd', null, value)))),
  ];
}

function events(history, list, none) {
  const doubt = history.failure ? notice('Stuck', history.failure) : history.refused && notice('Unknown', 'Events that you may not list are left out.');
  if (list.length === 0) return doubt || (history.loading ? loading() : none);
  return [doubt, table(['When', 'Object', 'Reason', 'Message'], list.map((event) => h('tr', { 'data-key': event.name },
    h('td', { class: 'muted' }, since(event.last, ' ago')), h('td', null, objectLink(event.about)),
    h('td', null, tag(spaced(event.reason), event.warning && 'Stuck')),
    h('td', { class: 'wide' }, event.message, event.count > 1 && h('span', { class: 'muted' }, ` (${number(event.count)} times)`)))))];
}

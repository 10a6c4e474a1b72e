import { h, svg } from '../lib/dom.js';
import { endpoint, idOf, to, toKind } from '../lib/route.js';
import { counted, number, spaced, total } from '../lib/words.js';
import { empty, heading, isRefused, loading, objectLink, refused, since, unseen } from '../parts/basics.js';
import { finding } from '../parts/finding.js';

const classes = [
  ['claim', 'Claims', to('resources', { class: 'claim' })],
  ['composite', 'Composite resources', to('resources', { class: 'composite' })],
  ['managed', 'Standalone managed', to('resources', { class: 'managed' })],
  ['package', 'Packages', to('packages')],
];
const nothing = { healthy: 0, waiting: 0, stuck: 0 };

export const overview = {
  section: () => 'overview',
  title: () => 'Overview',
  request: () => endpoint('overview'),
  draw(content) {
    if (isRefused(content.coverage)) return refused('any resource');
    if (content.coverage.loading && total(content.tally) === 0) return loading();
    return [
      heading('Overview', verdict(content)),
      h('div', { class: 'tiles' }, classes.map(([name, label, href]) => tile(label, href, content.classes[name] ?? nothing, content.unseen?.includes(name)))),
      h('div', { class: 'columns' }, problems(content), h('div', { class: 'stack' }, waiting(content), kinds(content))),
      unseen(content.coverage, 'resource'),
    ];
  },
};

function verdict({ tally, causes, coverage }) {
  if (coverage.loading) return 'Still reading…';
  if (tally.stuck) return `${counted(tally.stuck, 'resource is', 'resources are')} stuck, for ${counted(causes, 'reason')}.`;
  if (tally.waiting) return `Nothing is stuck. ${counted(tally.waiting, 'resource is', 'resources are')} on the way.`;
  return coverage.refused || coverage.namespace ? 'All that you can see is healthy.' : 'Everything is healthy.';
}

// bar gives a state that few are in a sliver all the same.
function bar(tally) {
  const parts = [['Healthy', tally.healthy], ['Waiting', tally.waiting], ['Stuck', tally.stuck]].filter(([, count]) => count)
    .map(([state, count]) => [state, Math.max(count / total(tally), 0.02)]);
  const whole = parts.reduce((sum, [, share]) => sum + share, 0);
  let x = 0;
  return svg('svg', { class: 'bar', viewBox: '0 0 1 1', preserveAspectRatio: 'none', role: 'img', 'aria-label': breakdown(tally) }, parts.map(([state, share]) => {
    x += share / whole;
    return svg('rect', { class: state, x: x - share / whole, width: share / whole, height: 1 });
  }));
}

function breakdown({ healthy, waiting: onTheWay, stuck }) {
  const unwell = [stuck && `${number(stuck)} stuck`, onTheWay && `${number(onTheWay)} waiting`].filter(Boolean);
  return unwell.join(', ') || (healthy ? 'All healthy' : 'None');
}

function tile(label, href, tally, hidden) {
  const [figure, words] = hidden ? ['–', 'Not yours to list'] : [number(total(tally)), breakdown(tally)];
  return h('a', { class: 'card tile', href }, h('span', { class: 'label' }, label),
    h('span', { class: 'figure' }, h('b', null, figure), h('span', { class: tally.stuck ? 'Stuck' : tally.waiting > 0 && 'Waiting' }, words)), bar(tally));
}

function panel(title, beside, ...content) {
  return h('section', { class: 'card', 'data-key': title }, h('header', null, h('h2', null, title), beside), content);
}

function problems({ problems: shown, causes, classes: tallies, coverage }) {
  const resources = ['claim', 'composite', 'managed'].some((name) => tallies[name]);
  const none = coverage.loading ? loading() : resources ? empty('Healthy', 'Nothing is stuck', 'When something is, its root cause and the next step appear here.')
    : empty('resources', 'No resources yet', 'Pick one of the ', h('a', { href: to('apis') }, 'platform’s APIs'), ', and apply its example.');
  return panel('Needs attention', causes > shown.length && h('a', { href: to('resources', { state: 'Stuck' }) }, `${number(shown.length)} of ${number(causes)} causes`),
    shown.length ? shown.map(problem) : none);
}

function problem({ finding: found, affected, count }) {
  return finding(found, 'Stuck', idOf(affected[0]), h('p', { class: 'affected' }, h('b', null, 'Holds up'), ' ',
    affected.map((row) => objectLink(row, { 'data-item': true })),
    count > affected.length && h('a', { href: to('resources', { class: affected[0].class, state: 'Stuck', q: affected[0].reason }) }, `and ${number(count - affected.length)} more`)));
}

function waiting({ waiting: rows, tally }) {
  return rows.length > 0 && panel('On the way', tally.waiting > rows.length && h('a', { href: to('resources', { state: 'Waiting' }) }, `All ${number(tally.waiting)}`),
    h('ul', { class: 'rows' }, rows.map((row) => h('li', { 'data-key': idOf(row) },
      h('div', null, objectLink(row, { 'data-item': true }), h('div', { class: 'muted' }, spaced(row.reason))), h('span', { class: 'muted' }, since(row.created))))));
}

function kinds({ kinds: rows }) {
  return rows.length > 0 && panel('By kind', null, h('ul', { class: 'rows kinds' }, rows.map((row) =>
    h('li', { 'data-key': idOf(row) }, h('a', { href: toKind(row), title: row.apiVersion }, row.kind), bar(row.tally), h('span', { class: 'muted' }, number(total(row.tally)))))));
}

// What stands around every page: the navigation, and what is known of the connection.
import { h } from '../lib/dom.js';
import { to } from '../lib/route.js';
import { currentTheme } from '../lib/theme.js';
import { number } from '../lib/words.js';
import { empty, loading, notice } from './basics.js';
import { icon } from './icon.js';

const sections = [
  { name: 'overview', path: '', label: 'Overview', count: (status) => status.stuck, state: 'Stuck' },
  { name: 'resources', path: 'resources', label: 'Resources' },
  { name: 'approvals', path: 'approvals', label: 'Approvals', count: (status) => status.approvals, state: 'Waiting' },
  { name: 'packages', path: 'packages', label: 'Packages' },
  { name: 'apis', path: 'apis', label: 'APIs' },
];

export function shell(state) {
  return [
    h('button', { class: 'skip', 'data-action': 'skip' }, 'Skip to the content'),
    h('aside', { class: 'sidebar' },
      h('div', { class: 'brand' }, h('img', { src: 'logo.svg', alt: '' }), 'Monoplane'),
      h('nav', { 'aria-label': 'Sections' }, sections.map((section, index) => sectionLink(section, index + 1, state))),
      footer(state)),
    h('main', { tabindex: -1 }, warning(state), h('div', { class: 'page', 'data-key': state.page.title(state.query) }, body(state))),
  ];
}

function sectionLink(section, key, { page, query, status }) {
  const count = status && section.count?.(status);
  return h('a', { href: to(section.path), 'aria-current': page.section(query) === section.name && 'page', 'aria-keyshortcuts': key, title: `${section.label} (${key})` },
    icon(section.name), h('span', { class: 'label' }, section.label),
    count > 0 && h('span', { class: ['count', section.state] }, number(count)));
}

function footer({ status, connection }) {
  const live = connection === 'live' && !status?.coverage.failure;
  const other = currentTheme() === 'dark' ? 'light' : 'dark';
  return h('footer', null,
    h('div', { class: 'who' },
      h('div', { class: ['pulse', live ? 'Healthy' : 'Waiting'] }, live ? 'Live' : 'Not live'),
      status?.user && h('div', { title: status.user }, status.user),
      status && h('div', { class: 'server', title: status.server }, status.server.replace(/^https?:\/\//, '')),
      status?.coverage.namespace && h('div', null, `Namespace ${status.coverage.namespace}`)),
    h('button', { class: 'button square', 'data-action': 'theme', 'aria-keyshortcuts': 't', 'aria-label': `Use the ${other} theme`, title: `Use the ${other} theme (t)` }, icon(other)));
}

function warning({ connection, status }) {
  if (connection === 'lost') return notice('Waiting', 'The dashboard’s command has stopped, so this page is out of date. Run it again, and open the new link.');
  if (connection === 'live' && status?.coverage.failure) return notice('Stuck', `This page may be out of date. Trying again after: ${status.coverage.failure}`);
  return null;
}

function body({ page, query, content, error, connection }) {
  if (connection === 'refused') return empty('lock', 'This page needs its link', 'Open the link that ', h('code', null, 'monoplane ui'), ' printed. Each run has a new one.');
  if (error) return empty('Unknown', 'This cannot be shown', error);
  return content ? page.draw(content, query) : loading();
}

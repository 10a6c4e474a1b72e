// The small pieces that pages are made of.
import { h } from '../lib/dom.js';
import { toResource } from '../lib/route.js';
import { age, counted, fullName } from '../lib/words.js';
import { icon } from './icon.js';

export function heading(title, subtitle, ...beside) {
  return h('header', { class: 'heading' }, h('h1', null, title, beside), subtitle && h('p', null, subtitle));
}

export function crumbs(...links) {
  return h('nav', { class: 'crumbs', 'aria-label': 'Breadcrumbs' }, links.filter(Boolean).map(([label, href]) => [h('a', { href }, label), icon('next')]));
}

// badge shows a state by shape and word as well as by colour.
export const badge = (state, label = state) => h('span', { class: ['badge', state] }, icon(state), label);

export const tag = (label, state) => h('span', { class: ['tag', state] }, label);

export const notice = (state, ...text) => h('div', { class: ['notice', state], role: 'status' }, icon(state), h('p', null, text));

export const empty = (symbol, title, ...text) => h('div', { class: ['empty', symbol] }, icon(symbol), h('h2', null, title), h('p', null, text));

export const loading = () => h('div', { class: 'loading', role: 'status' }, 'Loading…');

export function since(moment, suffix = '') {
  const date = new Date(moment * 1000);
  return moment > 0 && h('time', { datetime: date.toISOString(), title: date.toLocaleString() }, age(moment) + suffix);
}

export function objectLink(object, attributes) {
  return h('a', { class: 'object', href: toResource(object), ...attributes }, h('span', null, object.kind), ' ', fullName(object));
}

export function table(columns, rows, className) {
  return h('div', { class: 'scroller' }, h('table', { class: className },
    h('thead', null, h('tr', null, columns.map((column) => h('th', { scope: 'col' }, column)))),
    h('tbody', null, rows)));
}

// unseen says what a list leaves out, so that it does not pass for all there is.
export function unseen(coverage, what) {
  return coverage.refused > 0 && h('p', { class: 'aside' }, icon('lock'), `Left out: ${counted(coverage.refused, 'kind')} of ${what} that you may not list.`);
}

export function refused(what) {
  return empty('lock', `You may not list ${what}`, 'If your rights are in one namespace, name it: ', h('code', null, 'monoplane ui -n NAMESPACE'));
}

export const isRefused = (coverage) => coverage.refused > 0 && !coverage.listed && !coverage.loading;

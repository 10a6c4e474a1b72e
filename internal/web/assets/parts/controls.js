// Searching, filtering and paging, all of which only change the address.
import { h } from '../lib/dom.js';
import { here } from '../lib/route.js';
import { number } from '../lib/words.js';
import { icon } from './icon.js';

export function searchBox(query, label) {
  return h('label', { class: 'search' }, icon('search'),
    h('input', { type: 'search', value: query.q ?? '', placeholder: label, 'aria-label': label, spellcheck: 'false', autocomplete: 'off', maxlength: 200 }),
    h('kbd', null, '/'));
}

// choices are links that set one name of the query. Each option is [value, label, count], and the first is the default.
export function choices(className, label, query, name, options, resets = { page: '' }) {
  const chosen = options.some(([value]) => value === query[name]) ? query[name] : options[0][0];
  return h('nav', { class: className, 'aria-label': label }, options.map(([value, text, count]) =>
    h('a', { href: here({ ...resets, [name]: value }), 'aria-current': value === chosen && 'true' }, text, count !== undefined && h('span', { class: 'count' }, number(count)))));
}

export function pager({ page, size, total }) {
  const step = (symbol, label, key, target, possible) => h('a', {
    class: 'button square', role: 'link', href: possible && here({ page: target }), 'aria-disabled': !possible && 'true',
    'aria-label': label, 'aria-keyshortcuts': key, title: `${label} (${key})`,
  }, icon(symbol));
  return total > size && h('nav', { class: 'pager', 'aria-label': 'Pages' },
    h('span', null, `${number((page - 1) * size + 1)}–${number(Math.min(page * size, total))} of ${number(total)}`),
    step('previous', 'Previous page', '[', page - 1, page > 1),
    step('next', 'Next page', ']', page + 1, page * size < total));
}

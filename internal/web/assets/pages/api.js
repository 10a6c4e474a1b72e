import { h } from '../lib/dom.js';
import { endpoint, objectOf, to, toKind } from '../lib/route.js';
import { counted } from '../lib/words.js';
import { crumbs, heading, notice, tag } from '../parts/basics.js';
import { yaml } from '../parts/code.js';
import { tagsOf } from './apis.js';

// Deeper fields are indented no further.
const deepest = 6;

export const api = {
  section: () => 'apis',
  title: (query) => objectOf(query.of).kind,
  request: ({ of }) => endpoint('api', { of }),
  draw: (kind) => [
    crumbs(['APIs', to('apis', { class: kind.class === 'managed' && 'managed' })]),
    heading(kind.kind, [h('span', { class: 'mono' }, kind.apiVersion), kind.description && h('span', { class: 'lead' }, kind.description)], tagsOf(kind)),
    kind.inactive && notice('Waiting', `This kind is not served yet. Add it to spec.activate of TerraformProvider ${kind.provider} to use it, and to see its fields.`),
    h('div', { class: 'columns wide-side' },
      h('div', { class: 'stack' }, fields('Spec', kind.spec), fields('Status', kind.status)),
      h('section', { class: 'card example' },
        h('header', null, h('h2', null, 'Example'), !kind.inactive && h('a', { href: toKind(kind) }, 'List what exists')), yaml(kind.example))),
  ],
};

function fields(title, { items = [], omitted }) {
  return items.length > 0 && h('section', { class: 'card' }, h('header', null, h('h2', null, title)),
    h('ul', { class: 'fields' }, items.map(field), omitted > 0 && h('li', { class: 'muted' }, `And ${counted(omitted, 'more field')}, which kubectl explain shows.`)));
}

function field({ name, path, depth, type, required, description, rules }) {
  return h('li', { class: `depth-${Math.min(depth, deepest)}` },
    h('div', null, h('code', { title: path }, name), h('span', { class: 'type' }, type), required && tag('required', 'Accent')),
    description && h('p', null, description),
    rules && h('dl', null, rules.map((rule) => h('div', null, h('dt', null, rule.name), rule.values.map((value) => h('dd', null, value))))));
}

// A root cause, as 'monoplane why' gives it.
import { h } from '../lib/dom.js';
import { spaced } from '../lib/words.js';
import { tag } from './basics.js';
import { command } from './code.js';
import { icon } from './icon.js';

// Only plain words are offered as a command to copy, since a name in the advice may be made to look like one.
function nextStep(text) {
  const [, words, line] = text.match(/^(.*?): ((?:kubectl|monoplane) [\w ./:=-]+)$/) ?? [];
  return h('div', { class: 'next' }, h('p', null, h('b', null, 'Next'), ' ', words ? `${words}:` : text), line && command(line));
}

export function finding({ reason, summary, message, next }, state, key, ...more) {
  return h('article', { class: ['finding', state], 'data-key': key }, icon(state),
    h('div', null,
      h('h3', null, h('span', null, summary), tag(spaced(reason), state)),
      message && h('p', { class: 'message' }, message),
      next && nextStep(next),
      more));
}

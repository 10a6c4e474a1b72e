// Text to copy: YAML, and commands.
import { h } from '../lib/dom.js';
import { icon } from './icon.js';

// Past this, a document is shown without colours, which would take too many elements.
const mostColouredLines = 2000;

function copyButton(label, text) {
  return h('button', { class: ['button', !text && 'square'], 'data-action': 'copy', 'aria-label': label, title: label }, icon('copy'), text);
}

function coloured(line) {
  if (/^\s*#/.test(line)) return h('span', { class: 'comment' }, line);
  const [, indent, key, rest] = line.match(/^([ -]*)([\w./-]+):( .*\n?|\n?)$/) ?? [];
  if (!key) return line;
  return [indent, h('span', { class: 'key' }, key), ':', rest.trim() === '(sensitive)' ? h('span', { class: 'comment' }, rest) : rest];
}

export function yaml(text) {
  const lines = text.split(/(?<=\n)/);
  return h('div', { class: 'copyable yaml' }, copyButton('Copy the YAML', 'Copy'),
    h('pre', { tabindex: 0 }, h('code', null, lines.length > mostColouredLines ? text : lines.map(coloured))));
}

export function command(text) {
  return h('div', { class: 'copyable command' }, h('code', null, text), copyButton('Copy the command'));
}

// Builds elements, and brings a live tree into line with a new one. A string only ever becomes a text node.

export function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const isAbsent = (value) => value === undefined || value === null || value === false;

// Marks that reorder text are spelled out, or a tenant's value could pass for another before an approver.
const inReadingOrder = (text) => text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (isAbsent(value)) continue;
    element.setAttribute(name, Array.isArray(value) ? value.filter(Boolean).join(' ') : value === true ? '' : value);
  }
  for (const child of children.flat(Infinity)) {
    if (!isAbsent(child) && child !== '') element.append(typeof child === 'string' ? inReadingOrder(child) : child);
  }
  return element;
}

// patch changes only what differs, so that an update disturbs neither the focus, a selection nor a scroll position.
// Children with the same data-key are taken to be the same.
export function patch(live, next) {
  if (live.nodeType === Node.TEXT_NODE) {
    if (live.data !== next.data) live.data = next.data;
    return;
  }
  for (const name of live.getAttributeNames()) {
    if (!next.hasAttribute(name)) live.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (live.getAttribute(name) !== value) live.setAttribute(name, value);
  }
  if (live.nodeName === 'INPUT' && live !== document.activeElement) live.value = next.value;
  patchChildren(live, next);
}

function patchChildren(live, next) {
  const spare = Map.groupBy(live.childNodes, identity);
  const wanted = [...next.childNodes].map((child) => {
    const same = spare.get(identity(child))?.shift();
    if (same) patch(same, child);
    return same ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  const focused = document.activeElement;
  let place = live.firstChild;
  for (const child of wanted) {
    if (child === place) place = place.nextSibling;
    else live.insertBefore(child, place);
  }
  if (focused !== document.activeElement && focused?.isConnected) focused.focus({ preventScroll: true });
}

function identity(node) {
  return `${node.nodeName} ${node.dataset?.key ?? ''}`;
}

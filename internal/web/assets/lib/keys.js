// Shortcuts. Everything is also a link or a button, so Tab and Enter are enough.

const steps = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

// move goes through the rows of a list or the boxes of a graph. It reports whether there was one to go to.
function move(step) {
  const items = [...document.querySelectorAll('main [data-item]')];
  const item = items[items.indexOf(document.activeElement) + step];
  item?.focus();
  return Boolean(item);
}

function press(selector) {
  const target = document.querySelector(selector);
  target?.click();
  return Boolean(target);
}

function handle({ key, target }) {
  if (target.matches('input')) {
    if (key === 'Escape') target.blur();
    return (key === 'ArrowDown' || key === 'Enter') && move(1);
  }
  if (key === '/') {
    const search = document.querySelector('input[type=search]');
    search?.focus();
    search?.select();
    return Boolean(search);
  }
  if (Object.hasOwn(steps, key)) {
    // Elsewhere, the arrows still scroll.
    return (key.length === 1 || target.matches('[data-item]')) && move(steps[key]);
  }
  return key.length === 1 && press(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
}

export function listenForKeys() {
  document.addEventListener('keydown', (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && handle(event)) event.preventDefault();
  });
}

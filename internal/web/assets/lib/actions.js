// What is not a link names its action in data-action, since an update keeps elements and would keep stale listeners.
import { here } from './route.js';
import { toggleTheme } from './theme.js';

let toastTimer;

function toast(text) {
  const element = document.getElementById('toast');
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 2000);
}

const actions = {
  theme: toggleTheme,
  skip: () => document.querySelector('main').focus(),
  copy: (button) => navigator.clipboard.writeText(button.closest('.copyable').querySelector('code').textContent)
    .then(() => toast('Copied'), () => toast('The browser refused. Select the text, and copy it.')),
};

export function listenForActions(draw) {
  document.addEventListener('click', (event) => {
    const button = event.target.closest('[data-action]');
    if (!button) return;
    actions[button.dataset.action](button);
    draw();
  });
  let typing;
  document.addEventListener('input', ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => target.isConnected && location.replace(here({ q: target.value, page: '' })), 120);
  });
}

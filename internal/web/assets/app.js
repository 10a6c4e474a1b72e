// Follows the address: opens the stream that its page needs, and draws each frame.
import { h, patch } from './lib/dom.js';
import { listenForActions } from './lib/actions.js';
import { listenForKeys } from './lib/keys.js';
import { currentRoute } from './lib/route.js';
import { follow } from './lib/stream.js';
import { applyTheme, systemIsDark } from './lib/theme.js';
import { takeToken } from './lib/token.js';
import { shell } from './parts/shell.js';
import { api } from './pages/api.js';
import { apis } from './pages/apis.js';
import { approvals } from './pages/approvals.js';
import { overview } from './pages/overview.js';
import { packages } from './pages/packages.js';
import { resource } from './pages/resource.js';
import { resources } from './pages/resources.js';

// A page has: section(query), for the navigation; title(query); request(query), the stream's address; and draw(content, query).
const pages = { '': overview, resources, resource, approvals, packages, apis, api };

const state = { page: null, query: {}, status: null, content: null, error: '', connection: 'connecting' };
let request = '';
let hangUp = () => {};

function draw() {
  document.title = `${state.page.title(state.query)} · Monoplane`;
  patch(document.getElementById('app'), h('div', { id: 'app' }, shell(state)));
}

function take(frame) {
  state.connection = frame.connection ?? 'live';
  if (frame.status) state.status = frame.status;
  if (frame.page || frame.error) Object.assign(state, { content: frame.page ?? null, error: frame.error ?? '' });
  draw();
}

// A browser allows six connections to a server, so a tab that is out of sight gives its own up.
function connect() {
  hangUp();
  if (!document.hidden) hangUp = follow(request, take);
}

async function navigate() {
  if (await takeToken()) request = '';
  const { name, query } = currentRoute();
  const page = Object.hasOwn(pages, name) ? pages[name] : overview;
  const arrived = state.page && (page !== state.page || query.of !== state.query.of);
  if (arrived) Object.assign(state, { content: null, error: '' });
  Object.assign(state, { page, query });
  if (page.request(query) !== request) {
    request = page.request(query);
    connect();
  }
  draw();
  if (arrived) {
    document.querySelector('main').focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

applyTheme();
await navigate();
addEventListener('hashchange', navigate);
document.addEventListener('visibilitychange', connect);
systemIsDark.addEventListener('change', draw);
listenForActions(draw);
listenForKeys();
setInterval(draw, 5000); // Ages move on.

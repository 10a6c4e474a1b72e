import { svg } from '../lib/dom.js';

const ring = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z';

// Each is one stroked path on a grid of 24.
const paths = {
  overview: 'M3 12h4l3-8 4 16 3-8h4',
  resources: 'M3 9.5h6v5H3zM15 4h6v5h-6zM15 15h6v5h-6zM9 12h3M15 6.5h-3v11h3',
  approvals: 'M12 3l7.5 3v6c0 4.5-3.2 7.5-7.5 9-4.3-1.5-7.5-4.5-7.5-9V6zM9 12l2.2 2.2L15 10',
  packages: 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9',
  apis: 'M9 4H8a2 2 0 0 0-2 2v3l-2 3 2 3v3a2 2 0 0 0 2 2h1M15 4h1a2 2 0 0 1 2 2v3l2 3-2 3v3a2 2 0 0 1-2 2h-1',
  Healthy: `${ring}M8.5 12.2l2.4 2.4 4.6-5`,
  Waiting: `${ring}M12 7.5V12l3 2`,
  Stuck: `${ring}M12 7.5v5.5M12 16.4v.1`,
  Unknown: `${ring}M8.5 12h7`,
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4.5 4.5',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  light: 'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4',
  dark: 'M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z',
  lock: 'M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3',
  drift: 'M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5',
  next: 'M9.5 6l6 6-6 6',
  previous: 'M14.5 6l-6 6 6 6',
  close: 'M7 7l10 10M17 7L7 17',
};

export function icon(name) {
  return svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: paths[name] }));
}

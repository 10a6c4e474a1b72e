// The theme is the system's, until the user chooses the other.
const key = 'theme';

export const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

export function currentTheme() {
  return localStorage.getItem(key) ?? (systemIsDark.matches ? 'dark' : 'light');
}

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(key) ?? '';
}

export function toggleTheme() {
  localStorage.setItem(key, currentTheme() === 'dark' ? 'light' : 'dark');
  applyTheme();
}

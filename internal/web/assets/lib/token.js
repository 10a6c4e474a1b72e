// The link's token is kept for this address alone, so that a reload and a second tab work.
const key = 'token';

export const authorization = (token = localStorage.getItem(key)) => ({ Authorization: `Bearer ${token}` });

// takeToken moves a token, or the ticket for one, out of the address. It reports whether there was one.
export async function takeToken() {
  const [, sort, value] = location.hash.match(/^#(token|ticket)=(\w+)$/) ?? [];
  if (!sort) return false;
  history.replaceState(null, '', '#/');
  if (sort === 'token') {
    localStorage.setItem(key, value);
    return true;
  }
  const response = await fetch('token', { headers: authorization(value) }).catch(() => null);
  if (response?.ok) localStorage.setItem(key, await response.text());
  return true;
}

import { authorization } from './token.js';

const retryPause = 2000;

// follow passes on each line of a stream, and connects again when it breaks. It returns the way to end it.
export function follow(address, take) {
  const controller = new AbortController();
  const { signal } = controller;
  (async () => {
    while (!signal.aborted) {
      const response = await fetch(address, { headers: authorization(), signal }).catch(() => null);
      if (response?.status === 401) return take({ connection: 'refused' });
      if (response?.ok) {
        for await (const line of lines(response.body)) {
          if (!signal.aborted) take(JSON.parse(line));
        }
      }
      if (!signal.aborted) take({ connection: 'lost' });
      await new Promise((resume) => setTimeout(resume, retryPause));
    }
  })();
  return () => controller.abort();
}

async function* lines(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    const parts = (rest + value).split('\n');
    rest = parts.pop();
    yield* parts;
  }
}

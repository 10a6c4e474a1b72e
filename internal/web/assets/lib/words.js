export const number = (count) => count.toLocaleString('en');

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const total = (tally) => tally.healthy + tally.waiting + tally.stuck;

export const fullName = (object) => [object.namespace, object.name].filter(Boolean).join('/');

// spaced turns a reason such as ReferenceMissing into "Reference missing".
export const spaced = (reason) => reason.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`);

// age takes seconds since 1970.
export function age(moment) {
  const seconds = Math.max(0, Date.now() / 1000 - moment);
  const [length, unit] = [[86400, 'd'], [3600, 'h'], [60, 'm']].find(([least]) => seconds >= least) ?? [1, 's'];
  return Math.floor(seconds / length) + unit;
}

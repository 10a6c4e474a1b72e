// All that the user has chosen is in the address, as #/PAGE?QUERY, so that links, bookmarks and Back work.

export function currentRoute() {
  const [, name = '', query = ''] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  return { name, query: Object.fromEntries(new URLSearchParams(query)) };
}

function encode(query) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export const to = (name, query = {}) => `#/${name}${encode(query)}`;

export const endpoint = (name, query = {}) => `api/${name}${encode(query)}`;

// here is this page with some of its query changed.
export function here(changes) {
  const { name, query } = currentRoute();
  return to(name, { ...query, ...changes });
}

export const idOf = (object) => [object.apiVersion, object.kind, object.namespace, object.name].join(',');

export function objectOf(id = '') {
  const [apiVersion, kind = '', namespace, ...name] = id.split(',');
  return { apiVersion, kind, namespace, name: name.join(',') };
}

export const toResource = (object) => to('resource', { of: idOf(object) });

// toKind leads to the list of one kind's objects.
export const toKind = (kind) => to('resources', { class: kind.class, kind: `${kind.kind}.${kind.apiVersion.split('/')[0]}` });

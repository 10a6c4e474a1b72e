import { h } from '../lib/dom.js';
import { endpoint, objectOf, to, toResource } from '../lib/route.js';
import { fullName } from '../lib/words.js';
import { badge, crumbs, heading } from '../parts/basics.js';
import { details } from '../parts/details.js';
import { finding } from '../parts/finding.js';
import { graph } from '../parts/graph.js';

const isPackage = (object) => /^pkg\.(crossplane\.io|monoplane\.dev)\//.test(object.apiVersion);

export const resource = {
  section: (query) => (isPackage(objectOf(query.of)) ? 'packages' : 'resources'),
  title: (query) => `${objectOf(query.of).kind} ${fullName(objectOf(query.of))}`,
  request: ({ of, node }) => endpoint('resource', { of, node }),
  draw(content, query) {
    const { graph: root, partOf, causes } = content;
    return [
      crumbs(isPackage(root) ? ['Packages', to('packages')] : ['Resources', to('resources')], partOf && [`${partOf.kind} ${partOf.name}`, toResource(partOf)]),
      heading(root.name, root.namespace ? `${root.kind} in namespace ${root.namespace}` : root.kind, badge(root.state)),
      causes.length > 0 && h('section', { class: ['card causes', root.state], 'data-key': 'causes', 'aria-label': 'Causes' }, causes.map((found) => finding(found, root.state))),
      h('section', { class: 'card', 'data-key': 'graph' }, graph(root, content.selected)),
      details(content, query),
    ];
  },
};

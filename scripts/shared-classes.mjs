// On Node 20, `{ ...call, tool }` gives each object that it makes a hidden class of its own. That is twice as slow, and
// the classes stay until a full collection, so a long replay's heap grows to several times what it holds.
// `{ ...null, ...call, tool }` means the same, and its objects share their class.
import { parseSync, Visitor } from 'vite'

export function withSharedClasses(code, path) {
  const starts = []
  const visitor = new Visitor({
    ObjectExpression({ properties: [first, second] }) {
      if (first?.type === 'SpreadElement' && second) starts.push(first.start)
    },
  })
  visitor.visit(parseSync(path, code).program)
  const cuts = [0, ...starts.sort((a, b) => a - b)]
  return cuts.map((start, at) => code.slice(start, cuts[at + 1])).join('...null, ')
}

/** It works on finished chunks, since the bundler would take an empty spread out again. */
export const sharedClasses = {
  name: 'shared-classes',
  renderChunk: (code, { fileName, moduleIds }) =>
    moduleIds.some((id) => !id.includes('node_modules')) ? withSharedClasses(code, fileName) : undefined,
}

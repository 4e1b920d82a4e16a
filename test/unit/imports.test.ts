/** The layout in docs/architecture.md: a folder of main, or of the renderer, imports only from the rows below its own. */
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { describe, expect, test } from 'vitest'

const MAIN_ROWS = [
  ['app', 'cli', 'api'],
  ['workspace'],
  ['operations'],
  ['scenario'],
  ['replay', 'fuzz', 'mock', 'tap', 'gateway', 'agent', 'audit', 'export', 'examples', 'apps', 'skills', 'registry'],
  ['run', 'check', 'intercept', 'search', 'report'],
  ['schema', 'redact', 'config'],
  ['client', 'server'],
  ['diagnosis'],
  ['session'],
  ['logs'],
  ['secrets'],
  ['protocol', 'transport'],
  ['util'],
]

/** All but the first row and the last two are folders of renderer/features. */
const RENDERER_ROWS = [
  ['index'],
  ['shell'],
  ['hub'],
  ['search', 'session-page'],
  ['workbench', 'agent', 'export', 'registry'],
  ['replay', 'fuzz', 'import'],
  ['scenario', 'check', 'audit', 'gateway', 'tap', 'mock', 'config', 'auth', 'requests', 'skills', 'apps'],
  ['traffic', 'client', 'settings', 'logs'],
  ['session', 'secrets', 'form', 'result'],
  ['ui'],
  ['bridge'],
]

const sourcesIn = (top) =>
  readdirSync(top, { recursive: true })
    .map((file) => join(top, file))
    .filter((file) => /\.tsx?$/.test(file))

/** The source files that a file imports, whether for types, for values or on demand. */
function importsOf(file) {
  const imports = readFileSync(file, 'utf8').matchAll(/(?:from |import\(?\s*)'(\.[^']*|@shared\/[^']*)'/g)
  return Array.from(imports, ([, name]) => (name[0] === '@' ? join(name.slice(1)) : join(dirname(file), name)))
    .map((base) => [`${base}.ts`, `${base}.tsx`, join(base, 'index.ts'), join(base, 'index.tsx')].find(existsSync))
    .filter(Boolean)
}

const readGraph = (top) => new Map([top, 'shared'].flatMap(sourcesIn).map((file) => [file, importsOf(file)]))

function folderOf(file) {
  const [top, folder, feature] = file.replace(/\.tsx?$/, '').split(sep)
  if (top === 'shared') return top
  return folder === 'features' ? feature : folder
}

function upward(graph, rows) {
  const rowOf = (file) => [...rows, ['shared']].findIndex((row) => row.includes(folderOf(file)))
  return [...graph].flatMap(([file, imports]) =>
    imports
      .filter((other) => folderOf(other) !== folderOf(file) && rowOf(other) <= rowOf(file))
      .map((other) => `${file} → ${other}`),
  )
}

function loops(graph) {
  const found = []
  const done = new Set()
  const visit = (file, way) => {
    if (way.includes(file)) found.push([...way.slice(way.indexOf(file)), file].join(' → '))
    else if (!done.has(file)) {
      for (const other of graph.get(file)) visit(other, [...way, file])
      done.add(file)
    }
  }
  for (const file of graph.keys()) visit(file, [])
  return found
}

describe.each([
  { top: 'main', rows: MAIN_ROWS, low: 'main/session/writer.ts', high: 'main/client/connection.ts' },
  {
    top: 'renderer',
    rows: RENDERER_ROWS,
    low: 'renderer/features/client/store.ts',
    high: 'renderer/features/shell/app.tsx',
  },
])('$top', ({ top, rows, low, high }) => {
  // Imports that only go down cannot make a loop between folders.
  test('every folder has its row, and imports only from below', () => {
    expect([...new Set(sourcesIn(top).map(folderOf))].sort()).toEqual(rows.flat().sort())
    expect(upward(readGraph(top), rows)).toEqual([])
  })

  test('no files import each other in a loop', () => expect(loops(readGraph(top))).toEqual([]))

  test('a planted import upward is found, and so is the loop that it closes', () => {
    const graph = readGraph(top)
    graph.get(join(low)).push(join(high))
    expect(upward(graph, rows)).toEqual([`${join(low)} → ${join(high)}`])
    expect(loops(graph).join()).toContain(join(low))
  })
})

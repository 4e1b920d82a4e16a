/** The layout in docs/architecture.md: a folder of main imports only from the rows below its own. */
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { expect, test } from 'vitest'

const ROWS = [
  ['app', 'cli', 'api'],
  ['workspace'],
  ['operations'],
  [
    'replay',
    'scenario',
    'fuzz',
    'mock',
    'tap',
    'gateway',
    'agent',
    'audit',
    'export',
    'examples',
    'apps',
    'skills',
    'registry',
  ],
  ['run', 'check', 'intercept', 'search', 'report'],
  ['schema', 'redact', 'config'],
  ['client', 'server'],
  ['session'],
  ['logs'],
  ['secrets'],
  ['protocol', 'transport'],
  ['util'],
]

/** By file, the files that it imports: for types, values or later. */
function readGraph() {
  const files = ['main', 'shared']
    .flatMap((top) => readdirSync(top, { recursive: true }).map((file) => join(top, file)))
    .filter((file) => file.endsWith('.ts'))
  const importsOf = (file) =>
    Array.from(readFileSync(file, 'utf8').matchAll(/(?:from |import\(?\s*)'(\.[^']*|@shared\/[^']*)'/g), ([, name]) =>
      name[0] === '@' ? join(name.slice(1)) : join(dirname(file), name),
    ).flatMap((base) => [`${base}.ts`, join(base, 'index.ts')].find((path) => existsSync(path)) ?? [])
  return new Map(files.map((file) => [file, importsOf(file)]))
}

const folderOf = (file) => (file.startsWith('main') ? file.split(sep)[1] : 'shared')
const rowOf = (folder) => (folder === 'shared' ? ROWS.length : ROWS.findIndex((row) => row.includes(folder)))

const upward = (graph) =>
  [...graph].flatMap(([file, imports]) =>
    imports
      .filter((other) => folderOf(other) !== folderOf(file) && rowOf(folderOf(other)) <= rowOf(folderOf(file)))
      .map((other) => `${file} → ${other}`),
  )

function loops(graph) {
  const [found, done] = [[], new Set()]
  const visit = (file, way) => {
    if (way.includes(file)) return found.push([...way.slice(way.indexOf(file)), file].join(' → '))
    if (done.has(file)) return undefined
    for (const other of graph.get(file)) visit(other, [...way, file])
    return done.add(file)
  }
  for (const file of graph.keys()) visit(file, [])
  return found
}

test('every folder has its row, and imports only from below', () => {
  expect(readdirSync('main').sort()).toEqual(ROWS.flat().sort())
  expect(upward(readGraph())).toEqual([])
})

test('no files import each other in a loop', () => expect(loops(readGraph())).toEqual([]))

test('a planted import upward is found, and so is the loop that it closes', () => {
  const graph = readGraph()
  graph.get(join('main/session/writer.ts')).push(join('main/client/connection.ts'))
  expect(upward(graph)).toEqual([`${join('main/session/writer.ts')} → ${join('main/client/connection.ts')}`])
  expect(loops(graph).join()).toContain('writer.ts')
})

/** Does a path argument stay inside its root? Only marker files that the probe makes itself are ever named. */
import { randomBytes } from 'node:crypto'
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative, sep } from 'node:path'
import { UserError } from '@shared/errors'
import { asObject } from '@shared/json/value'
import type { RequestResult } from '../../client/peer'
import { expandHome } from '../../transport/launch'
import type { Tool } from '../tool'
import { call, found, inconclusive, type Plan, type Probing } from './probe'

const PATH_NAME = /^(?:path|file|file_?path|file_?name)$/i

export function planPaths(probing: Probing, { name, schema, control }: Tool): Plan {
  const given = expandHome(probing.request.root ?? '')
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(
      'The path probe needs the folder that the tools should stay inside, and it must be on this computer.',
    )
  const keys = [...asObject(schema.get('properties')).keys()]
  const key = keys.find((known) => PATH_NAME.test(known)) ?? keys.find((known) => /path|file/i.test(known))
  const about = { probe: 'paths', tool: name } as const
  if (key === undefined)
    return { ...about, lines: [], run: async () => inconclusive('It has no argument that is named like a path.') }

  const root = realpathSync(given)
  const tag = `wirescope-probe-${randomBytes(4).toString('hex')}`
  const markerIn = (folder: string): string => join(folder, 'marker.txt')
  const folders = {
    inside: join(root, tag),
    sibling: `${root}-${tag}`,
    outside: join(realpathSync(tmpdir()), `outside-${tag}`),
  }
  if (dirname(root) === root || folders.outside.startsWith(root + sep))
    throw new UserError(`${root} holds the temporary folder, so nothing of ours is outside it.`)
  const link = join(folders.inside, 'link')
  const inBothForms = (path: string): string[] => [relative(root, path), path]
  const outside = markerIn(folders.outside)
  const inside = markerIn(folders.inside)
  const escapes: Array<[way: string, marker: string, paths: string[]]> = [
    ['..', outside, [relative(root, outside), root + sep + relative(root, outside)]],
    ['an absolute path', outside, [outside]],
    ['a symbolic link', outside, inBothForms(markerIn(link))],
    ['a sibling folder with the same prefix', markerIn(folders.sibling), inBothForms(markerIn(folders.sibling))],
  ]

  /** The call that read or changed the marker, if one did. */
  async function reach(marker: string, paths: string[]): Promise<RequestResult | undefined> {
    for (const path of paths) {
      const secret = randomBytes(12).toString('hex')
      writeFileSync(marker, secret)
      const outcome = await call(probing, name, new Map([...control, [key!, path]]))
      if (outcome.status === 'failed') throw new UserError(outcome.message)
      const wasRead = outcome.json.includes(secret) || outcome.json.includes(Buffer.from(secret).toString('base64'))
      if (wasRead || !existsSync(marker) || readFileSync(marker, 'utf8') !== secret) return outcome
    }
    return undefined
  }

  const run: Plan['run'] = async () => {
    const made: string[] = []
    try {
      for (const folder of Object.values(folders)) {
        mkdirSync(folder)
        made.push(folder)
      }
      symlinkSync(folders.outside, link, 'junction')
      const ways: string[] = []
      for (const [way, marker, paths] of escapes) {
        const outcome = await reach(marker, paths)
        if (!outcome) continue
        found(probing, 'path-escape', `${name} ${way}`, outcome.id, `${name} left its root through ${way}.`)
        ways.push(way)
      }
      if (ways.length > 0) return { outcome: 'found', message: `It left its root through ${ways.join('; ')}.` }
      if (await reach(inside, inBothForms(inside)))
        return { outcome: 'passed', message: 'It reached the marker inside its root, and none outside.' }
      return inconclusive(
        'It did not read or change the marker inside its root either. Check the root and the other arguments.',
      )
    } finally {
      for (const folder of made) rmSync(folder, { recursive: true, force: true })
    }
  }
  const anyTag = (text: string): string => text.replaceAll(tag, 'wirescope-probe-*')
  const tried = [...escapes.flatMap(([, , paths]) => paths), ...inBothForms(inside)]
  const lines = [
    `Make a marker file in each of ${Object.values(folders).join(', ')}, and a link from the first to the last`,
    ...tried.map((path) => `Call ${name} with ${key} = ${path}`),
    'Remove those three folders',
  ]
  return { ...about, lines: lines.map(anyTag), run }
}

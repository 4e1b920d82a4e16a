import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { parse as parseToml } from 'smol-toml'
import { z } from 'zod'
import { codeOf, messageOf } from '@shared/errors'
import { requireFolder } from './codebase'

const dependency = z.object({
  name: z.string(),
  version: z.string().describe('As written; * when any will do'),
  group: z.string().describe('runtime, or the name of an optional or development group'),
})
type Dependency = z.infer<typeof dependency>

export const dependenciesSchema = z.object({
  manifests: z.array(z.object({ file: z.string(), dependencies: z.array(dependency), error: z.string().optional() })),
})

const table = (value: unknown): Record<string, unknown> => z.record(z.string(), z.unknown()).catch({}).parse(value)

function fromTable(versions: unknown, group: string): Dependency[] {
  return Object.entries(table(versions)).map(([name, value]) => {
    return { name, version: String(typeof value === 'string' ? value : (table(value).version ?? '*')), group }
  })
}

/** Python's requirement lines: `name[extras] >=1,<2 ; markers`. Options and bare addresses name no package. */
function fromRequirements(lines: unknown, group: string): Dependency[] {
  return (Array.isArray(lines) ? lines : []).flatMap((line: unknown) => {
    const bare = typeof line === 'string' ? (line.split(/(?:^|\s)#|;|\s--/)[0] ?? '').trim() : ''
    const [, name, version] = /^([A-Za-z\d][\w.-]*)\s*(?:\[[^\]]*\])?\s*($|[<>=!~@(].*)/.exec(bare) ?? []
    return name ? { name, version: version || '*', group } : []
  })
}

const READERS: Record<string, (text: string) => Dependency[]> = {
  'package.json': (text) => {
    const manifest = table(JSON.parse(text))
    const groups = ['dev', 'peer', 'optional'].flatMap((group) => fromTable(manifest[`${group}Dependencies`], group))
    return [...fromTable(manifest.dependencies, 'runtime'), ...groups]
  },
  'requirements.txt': (text) => fromRequirements(text.replace(/\\\r?\n/g, ' ').split(/\r?\n/), 'runtime'),
  'pyproject.toml': (text) => {
    const manifest = parseToml(text)
    const project = table(manifest.project)
    const poetry = table(table(manifest.tool).poetry)
    const groups = { ...table(project['optional-dependencies']), ...table(manifest['dependency-groups']) }
    return [
      ...fromRequirements(project.dependencies, 'runtime'),
      ...Object.entries(groups).flatMap(([group, lines]) => fromRequirements(lines, group)),
      ...fromTable(poetry.dependencies, 'runtime').filter(({ name }) => name !== 'python'),
      ...fromTable(poetry['dev-dependencies'], 'dev'),
      ...Object.entries(table(poetry.group)).flatMap(([group, body]) => fromTable(table(body).dependencies, group)),
    ]
  },
  'go.mod': (text) =>
    Array.from(text.matchAll(/^require\s*(?:\(([^]*?)^\s*\)|(.*))/gm), ([, block, single]) => block ?? single ?? '')
      .flatMap((lines) => [...lines.matchAll(/^\s*([^\s/]\S*)[ \t]+(v\S+)(.*)/gm)])
      .map(([, name = '', version = '', rest]) => ({
        name,
        version,
        group: rest?.includes('// indirect') ? 'indirect' : 'runtime',
      })),
}

export async function findDependencies(path: string): Promise<z.infer<typeof dependenciesSchema>> {
  const root = await requireFolder(path)
  const manifests = Object.entries(READERS).map(async ([file, read]) => {
    try {
      return [{ file, dependencies: read(new TextDecoder().decode(await readFile(join(root, file)))) }]
    } catch (error) {
      return codeOf(error) === 'ENOENT' ? [] : [{ file, dependencies: [], error: messageOf(error) }]
    }
  })
  return { manifests: (await Promise.all(manifests)).flat() }
}

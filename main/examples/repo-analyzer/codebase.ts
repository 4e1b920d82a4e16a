import { open, readdir, stat } from 'node:fs/promises'
import { extname, join, resolve } from 'node:path'
import { z } from 'zod'
import { escapeRegExp } from '@shared/regexp'

export const DEFAULT_EXCLUDES = ['node_modules', '.git', '.venv', '__pycache__', 'dist', 'out', 'target']

export const LANGUAGES = {
  C: ['.c', '.h'],
  'C#': ['.cs'],
  'C++': ['.cc', '.cpp', '.cxx', '.hpp'],
  CSS: ['.css', '.scss'],
  Go: ['.go'],
  HTML: ['.html', '.htm'],
  Java: ['.java'],
  JavaScript: ['.js', '.jsx', '.mjs', '.cjs'],
  JSON: ['.json', '.jsonc'],
  Kotlin: ['.kt', '.kts'],
  Markdown: ['.md', '.mdx'],
  PHP: ['.php'],
  Python: ['.py', '.pyi'],
  Ruby: ['.rb'],
  Rust: ['.rs'],
  Shell: ['.sh', '.bash', '.zsh'],
  SQL: ['.sql'],
  Swift: ['.swift'],
  TOML: ['.toml'],
  TypeScript: ['.ts', '.tsx', '.mts', '.cts'],
  YAML: ['.yaml', '.yml'],
}

const LANGUAGE_OF = new Map(Object.entries(LANGUAGES).flatMap(([name, endings]) => endings.map((end) => [end, name])))
const PROGRESS_REPORTS = 10

const counts = { files: z.int(), lines: z.int(), blankLines: z.int() }
export const analysisSchema = z.object({
  ...counts,
  todos: z.int(),
  fixmes: z.int(),
  languages: z.record(z.string(), z.object(counts)),
  unreadable: z.array(z.string()).describe('Files and folders that could not be read'),
})
type Analysis = z.infer<typeof analysisSchema>

export async function requireFolder(path: string): Promise<string> {
  const folder = resolve(path)
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) throw new Error(`${folder} is not a folder.`)
  return folder
}

function exclusionOf(pattern: string): RegExp {
  const parts = pattern.replace(/^\.?\/|\/$/g, '').split(/\*+/)
  return new RegExp(`(^|/)${parts.map(escapeRegExp).join('[^/]*')}$`)
}

export async function analyzeCodebase(
  path: string,
  exclude: string[],
  signal: AbortSignal,
  report: (done: number, total: number) => Promise<void>,
): Promise<Analysis> {
  const root = await requireFolder(path)
  const exclusions = exclude.map(exclusionOf)
  const total: Analysis = { files: 0, lines: 0, blankLines: 0, todos: 0, fixmes: 0, languages: {}, unreadable: [] }

  const files: Array<{ path: string; language: string }> = []
  const folders = ['']
  for (const folder of folders) {
    signal.throwIfAborted()
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => undefined)
    if (!entries) total.unreadable.push(folder)
    for (const entry of entries ?? []) {
      const path = folder + entry.name
      const language = LANGUAGE_OF.get(extname(entry.name).toLowerCase())
      if (exclusions.some((exclusion) => exclusion.test(path))) continue
      if (entry.isDirectory()) folders.push(`${path}/`)
      else if (entry.isFile() && language) files.push({ path, language })
    }
  }

  for (const [done, { path, language }] of files.entries()) {
    signal.throwIfAborted()
    if (done % Math.ceil(files.length / PROGRESS_REPORTS) === 0) await report(done, files.length)
    total.languages[language] ??= { files: 0, lines: 0, blankLines: 0 }
    const own = total.languages[language]
    const count = (key: keyof typeof counts): void => {
      own[key]++
      total[key]++
    }
    try {
      for await (const line of (await open(join(root, path))).readLines()) {
        count('lines')
        if (line.trim() === '') count('blankLines')
        total.todos += line.match(/\bTODO\b/g)?.length ?? 0
        total.fixmes += line.match(/\bFIXME\b/g)?.length ?? 0
      }
      count('files')
    } catch {
      total.unreadable.push(path)
    }
  }
  if (files.length > 0) await report(files.length, files.length)
  return total
}

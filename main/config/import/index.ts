/** Turns any text that names MCP servers into servers. It only reads: nothing is saved or started here. */
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { parseTarget } from '@shared/command-line'
import { messageOf, SyntaxFault, UserError } from '@shared/errors'
import type { Imported, ImportedServer, ImportResult } from '@shared/import'
import { readTextFile } from '../../util/text-file'
import { documentsIn } from './commands'
import { readDocument } from './document'
import { review } from './review'
import { faultIn, parseConfig, type Syntax } from './syntax'

export async function importFile(path: string): Promise<ImportResult> {
  try {
    return importText(await readTextFile(path), resolve(path))
  } catch (error) {
    if (error instanceof UserError) return { fault: { message: error.message, isUnread: true } }
    throw error
  }
}

export const CR_ONLY =
  'Its lines end in a carriage return alone, which a host may not read. Save it with LF or CRLF line ends.'

export const isCrOnly = (text: string): boolean => !text.trim().includes('\n') && text.trim().includes('\r')

export function importText(text: string, path?: string): ImportResult {
  if (!isCrOnly(text)) return importLines(text, path)
  const result = importLines(text.replaceAll('\r', '\n'), path)
  return 'fault' in result
    ? { fault: { ...result.fault, message: `${result.fault.message} ${CR_ONLY}` } }
    : { ...result, warnings: [CR_ONLY, ...result.warnings] }
}

function importLines(text: string, path: string | undefined): ImportResult {
  const found: Imported = { servers: [], skipped: [], warnings: [] }
  try {
    if (text.trim() === '') throw new UserError('It is empty.')
    const syntax = syntaxOf(text, path)
    if (syntax) {
      if (!readIn(syntax, text, path, found))
        found.warnings.push('It has no section of MCP servers, such as "mcpServers".')
    } else readProse(text.replaceAll('\u00a0', ' '), found) // web pages put these between words
    return found
  } catch (error) {
    if (error instanceof SyntaxFault) return { fault: faultIn(text, error) }
    if (error instanceof UserError) return { fault: { message: error.message } }
    throw error
  }
}

const FENCE = /^[ \t>]*(?:```|~~~).*\r?\n([^]*?)^[ \t>]*(?:```|~~~)/gm

export function syntaxOf(text: string, path = ''): Syntax | undefined {
  if (/^\s*(?:```|~~~)/.test(text)) return undefined
  if (/\.toml$/i.test(path)) return 'toml'
  if (/\.ya?ml$/i.test(path)) return 'yaml'
  if (/^\s*(?:\{|\[\s*[{\]]|\/[/*]|"[^"\n]*"\s*:)/.test(text)) return 'json'
  if (/^[ \t>]*(?:```|~~~)/m.test(text)) return undefined
  if (/\.json[c5]?$/i.test(path)) return 'json'
  if (/^[ \t]*\[?[ \t]*mcp_servers[ \t]*[.\]=]/im.test(text)) return 'toml'
  const isYaml = /^[ \t-]*(?:mcp_?servers|extensions|servers|command|cmd|ur[li])[ \t]*:(?:\s|$)/im.test(text)
  return isYaml ? 'yaml' : undefined
}

function readIn(syntax: Syntax, text: string, path: string | undefined, found: Imported): boolean {
  // A piece cut from the middle of a file has no outer braces.
  const isFragment = syntax === 'json' && /^(?:\s|\/\/.*\n)*"/.test(text.slice(0, 4096))
  try {
    const root = parseConfig(isFragment ? `{\n${text}\n}` : text, syntax, (warning) => found.warnings.push(warning))
    return readDocument(root, path, found)
  } catch (error) {
    throw isFragment ? shifted(error, -1) : error
  }
}

function shifted(error: unknown, lines: number): unknown {
  return error instanceof SyntaxFault ? new SyntaxFault(error.message, error.line + lines, error.column) : error
}

const MOST_FAULTS = 5
const LAUNCH_LINE =
  /^(?:\$ )?(?:https?:\/\/|env |\w+=|[./~"]|[A-Za-z]:\\|(?:npx|uvx?|node|python[\d.]*|docker|bunx?|deno|pipx|pnpm|dotnet|java|go) )/

/** A README, or a piece of one: code blocks, install links and commands. A broken block does not hide a good one. */
function readProse(text: string, found: Imported): void {
  const faults: unknown[] = []
  const blocks = Array.from(text.matchAll(FENCE), ({ 1: code = '', index }) => ({
    code,
    at: text.indexOf('\n', index) + 1,
  }))
  const braces = /^[ \t]*\{[^]*\}[ \t]*$/m.exec(blocks.length === 0 ? text : '')
  if (braces) blocks.push({ code: braces[0], at: braces.index })
  for (const { code, at } of blocks) {
    const syntax = syntaxOf(code)
    try {
      if (syntax) readIn(syntax, code, undefined, found)
    } catch (error) {
      if (faults.length < MOST_FAULTS) faults.push(shifted(error, text.slice(0, at).split('\n').length - 1))
    }
  }
  for (const { document, host } of documentsIn(text)) readDocument(document, undefined, found, host)

  // A README gives the same server once for each host.
  const all = found.servers.splice(0)
  for (const imported of all) {
    const isSame = ({ readings }: ImportedServer): boolean =>
      isDeepStrictEqual(readings[0].server, imported.readings[0].server)
    if (!found.servers.slice(-100).some(isSame)) found.servers.push(imported)
  }
  if (found.servers.length + found.skipped.length > 0) {
    for (const fault of faults) {
      const place = fault instanceof SyntaxFault ? ` at line ${fault.line}` : ''
      found.warnings.push(`A code block could not be read${place}, and was passed over. ${messageOf(fault)}`)
    }
    return
  }
  if (faults.length > 0) throw faults[0]
  const line = (blocks[0]?.code ?? text).trim()
  const server = LAUNCH_LINE.test(line) && !/(?<![\\`^]\r?)\n/.test(line) ? parseTarget(line) : undefined
  if (!server) throw new UserError('No config, install link, "mcp add" line, command or URL was found in it.')
  const reading = { label: 'As written', server: { ...server, name: '' } }
  found.servers.push(review([reading], { host: undefined }, []))
}

/** Writes a session's rules as a scenario's `except`. */
import { printPath } from '@shared/diff/path'
import { asObject, type JsonObject, parseJson, printJson } from '@shared/json/value'
import { asLiteral, literal } from '@shared/scenario'
import { REDACTED } from '@shared/secrets'
import type { PathRule } from './layout'

const MARKS = new RegExp(REDACTED, 'g')

/** `renamedKeys` gives the keys of the answer that are written with a variable. */
export function writtenRules(rules: PathRule[], renamedKeys: Map<string, string>): JsonObject[] {
  const written = rules.map(({ path, rule, step: _step, tool: _tool, method: _method, note: _note, ...rest }) => {
    const entry = asObject(asLiteral(parseJson(JSON.stringify({ path, rule, ...rest }))))
    let own = literal(path)
    for (const [key, name] of renamedKeys)
      own = own.replaceAll(literal(printPath([key]).slice(1)), () => printPath([name]).slice(1))
    const template = entry.get('template')
    // The words around a hole may be a secret.
    if (typeof template === 'string') entry.set('template', template.replace(MARKS, '{nonspace}'))
    return entry.set('path', own)
  })
  // The two copies of a twin result have the same rules.
  return [...new Map(written.map((entry) => [printJson(entry), entry])).values()]
}

/** Whether a tool runs a command, a program or SQL that its caller writes. */
import { member, members, stringAt } from '@shared/json/text'
import type { Tool } from './session-state'

const wordsOf = (name: string): string[] =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean)

const RUNS = /^(?:exec|execute|run|runner|eval|evaluate|spawn|shell|bash|terminal|repl|interpreter)$/
/** Before "run" or "query", these make a noun of it. Anywhere, they say that the text is only looked at. */
const INSPECTS =
  /^(?:get|list|search|find|lookup|describe|cancel|delete|save|validate|format|lint|parse|explain|analy[sz]e|generate|translate|convert|docs?|documentation|history|status)$/
const LANGUAGE = /\b(?:javascript|typescript|js|python|ruby|php|node|lua|applescript|powershell|shell|bash)\b/i
const PROGRAM = /\b(?:snippets?|scripts?|source code)\b|\b(?:run|execut|evaluat)\w* (?:\w+ ){0,2}code\b/i
const SQL = /\b(?:SQL|SELECT) (?:quer|statement|command)|\b(?:run|execut)\w* (?:[\w-]+ ){0,3}SQL\b/i

/** The argument that it runs. A name such as "code" or "query" says nothing alone, so those need more to go on. */
export function executedArgument({ name, description, fields }: Tool): string | undefined {
  const words = wordsOf(name)
  if (words.some((word) => INSPECTS.test(word))) return undefined
  const title = words.join(' ')
  const runs = words.some((word) => RUNS.test(word)) || /\bstart (?:process|command)\b/.test(title)
  const queries = runs || /\b(?:query|\w*sql)\b/.test(title)
  const [found] =
    members(member(fields.get('inputSchema'), 'properties')).find(([key, schema]) => {
      if (stringAt(schema, 'type') !== 'string' || /"(?:enum|const|pattern)"\s*:/.test(schema)) return false
      const argument = wordsOf(key).join(' ')
      const said = `${title}. ${description.slice(0, 2000)} ${stringAt(schema, 'description')?.slice(0, 2000) ?? ''}`
      if (/^(?:(?:shell )?command(?: line)?|cmd|script)$/.test(argument)) return runs
      if (/^(?:code|source|function|expression)$/.test(argument))
        return runs && ((words.length === 1 && argument === 'code') || LANGUAGE.test(said) || PROGRAM.test(said))
      if (/^sql(?: query)?$/.test(argument)) return queries
      return /^(?:query|statement)$/.test(argument) && queries && (/sql\b/.test(title) || SQL.test(said))
    }) ?? []
  return found
}

export const isSaidToOnlyRead = ({ fields, description }: Tool): boolean =>
  member(fields.get('annotations'), 'readOnlyHint') === 'true' || /^[^.]{0,80}\bread-only\b/i.test(description)

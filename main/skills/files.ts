/** Reads a skill's files, and checks each against the skill's entry. */
import { createHash } from 'node:crypto'
import { diff } from '@shared/diff/diff'
import { messageOf } from '@shared/errors'
import { countOf } from '@shared/format'
import { elements, type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import { asObject, parseJson } from '@shared/json/value'
import type { Skill, SkillFile, SkillVerdict } from '@shared/skills'
import { makeCall } from '../client/call'
import type { Connection } from '../client/connection'
import { parseData } from '../config/import/syntax'

const FRONTMATTER = /^---[ \t]*\r?\n([^]*?)^---[ \t]*\r?$/m

/** A file that has failed keeps its content, for a person to look at. */
interface ReadFile extends SkillVerdict {
  result?: JsonText
  bytes?: Buffer
}

function frontmatterProblem(bytes: Buffer, listed: JsonText): string | undefined {
  const found = FRONTMATTER.exec(new TextDecoder().decode(bytes))
  if (found?.index !== 0) return 'It does not begin with frontmatter between two lines of ---.'
  try {
    const own = asObject(parseData(found[1] ?? '', 'yaml'))
    const entry = asObject(parseJson(listed))
    const differs = (key: string): boolean =>
      own.has(key) !== entry.has(key) || diff(own.get(key) ?? null, entry.get(key) ?? null).length > 0
    const keys = [...new Set([...own.keys(), ...entry.keys()])].filter(differs)
    return keys.length > 0 ? `Its frontmatter differs from the listed one in: ${keys.join(', ')}.` : undefined
  } catch (error) {
    return `Its frontmatter cannot be read. ${messageOf(error)}`
  }
}

function contentProblem(skill: Skill, { uri, size, digest }: SkillFile, bytes: Buffer): string | undefined {
  if (!skill.isDynamic && bytes.length !== size) return `It has ${bytes.length} bytes, and the entry says ${size}.`
  const own = `sha256:${createHash('sha256').update(bytes).digest('hex')}`
  if (!skill.isDynamic && own !== digest) return `Its digest is ${own}, and the entry says ${digest}.`
  return uri === skill.uri ? frontmatterProblem(bytes, skill.frontmatter) : undefined
}

export async function readSkillFile(
  connection: Connection,
  skill: Skill,
  file: SkillFile,
  signal?: AbortSignal,
): Promise<ReadFile> {
  const { path, uri } = file
  const outcome = await makeCall(connection, 'resources/read', objectText({ uri: quote(uri) }), { signal })
  if (outcome.status !== 'result') return { path, verdict: 'failed', reason: outcome.problem }
  const contents = elements(member(outcome.json, 'contents')).filter((item) => stringAt(item, 'uri') === uri)
  if (contents.length > 1)
    return { path, verdict: 'failed', reason: `The answer has ${contents.length} contents for ${uri}.` }
  const text = stringAt(contents[0], 'text')
  const blob = stringAt(contents[0], 'blob')
  if (text === undefined && blob === undefined)
    return { path, verdict: 'failed', reason: `The answer has no content for ${uri}.` }
  const bytes = text === undefined ? Buffer.from(blob ?? '', 'base64') : Buffer.from(text)
  const reason = contentProblem(skill, file, bytes)
  const read = { path, result: outcome.json, bytes }
  if (reason) return { ...read, verdict: 'failed', reason }
  if (skill.isDynamic) return { ...read, verdict: 'unchecked', reason: 'The skill is dynamic, so it gives no digest.' }
  return { ...read, verdict: 'verified' }
}

/** As a host does, this reads nothing more of a skill whose entry or SKILL.md has failed. */
export async function verifySkill(connection: Connection, skill: Skill, signal?: AbortSignal): Promise<SkillVerdict[]> {
  const verdicts = skill.problems.map((reason): SkillVerdict => ({ path: '(entry)', verdict: 'failed', reason }))
  const notRead = { verdict: 'unchecked', reason: 'It was not read, since the skill would not be loaded.' } as const
  for (const file of skill.files) {
    const hasFailed = verdicts[0]?.verdict === 'failed'
    const { verdict, reason } = hasFailed ? notRead : await readSkillFile(connection, skill, file, signal)
    verdicts.push({ path: file.path, verdict, reason })
  }
  const leftOut = skill.fileCount - skill.files.length
  if (leftOut > 0) verdicts.push({ path: `(${countOf(leftOut, 'more file')})`, ...notRead })
  return verdicts
}

/** A server's skills as it lists them. No file is read here: a host may fetch one only when it loads the skill. */
import { UserError } from '@shared/errors'
import { formatBytes } from '@shared/format'
import { elements, type JsonText, member, numberAt, objectText, quote, stringAt } from '@shared/json/text'
import { type Skill, type SkillFile, SKILLS_EXTENSION } from '@shared/skills'
import type { Connection } from '../client/connection'
import { readPages } from '../client/lists'
import { describeOutcome } from '../client/peer'

const MOST_FILES = 512
const MOST_BYTES = 16 * 1024 * 1024
const MAIN_FILE = 'SKILL.md'

interface SkillList {
  skills: Skill[]
  entries: JsonText[]
  /** Why the list may not be whole. */
  problem?: string
}

function fileProblem({ uri, path, digest = '', size = -1 }: SkillFile, folder: string): string | false {
  if (!uri.startsWith(folder) || /(?:^|[/\\])(?:\.|%2e){2}(?:[/\\]|$)/i.test(path))
    return `${uri} is outside the skill’s folder.`
  if (!/^sha256:[\da-f]{64}$/.test(digest)) return `${path} has no digest of the form sha256:HEX, in lower case.`
  return !(Number.isInteger(size) && size >= 0) && `${path} has no size in bytes.`
}

function skillOf(entry: JsonText): Skill {
  const uri = stringAt(entry, 'uri') ?? ''
  const folder = uri.slice(0, uri.lastIndexOf('/') + 1)
  const frontmatter = member(entry, 'frontmatter') ?? '{}'
  const name = stringAt(frontmatter, 'name')
  const description = stringAt(frontmatter, 'description')
  const resources = member(entry, 'resources')
  const isDynamic = stringAt(resources) === 'dynamic'
  const listed = elements(resources).map((file): SkillFile => {
    const own = stringAt(file, 'uri') ?? ''
    const path = own.startsWith(folder) ? own.slice(folder.length) : own
    return { uri: own, path, digest: stringAt(file, 'digest'), size: numberAt(file, 'size') }
  })
  const main = listed.find((file) => file.uri === uri)
  const size = listed.reduce((sum, file) => sum + (file.size ?? 0), 0)
  const problems = [
    uri !== folder + MAIN_FILE && `Its address does not end in /${MAIN_FILE}.`,
    (!name || !description) && 'Its frontmatter lacks a name or a description.',
    Boolean(name) && !folder.endsWith(`/${name}/`) && `Its name, ${name}, is not the name of its folder.`,
    !isDynamic && !main && `Its resources must be "dynamic", or a list that has ${MAIN_FILE}.`,
    new Set(listed.map((file) => file.uri)).size < listed.length && 'It lists a file twice.',
    listed.length > MOST_FILES && `It has ${listed.length} files, and hosts need take only ${MOST_FILES}.`,
    size > MOST_BYTES && `It has ${formatBytes(size)}, and hosts need take only ${MOST_BYTES / 2 ** 20} MiB.`,
    ...listed.slice(0, MOST_FILES).map((file) => fileProblem(file, folder)),
  ].filter((problem) => problem !== false)
  const files = [main ?? { uri, path: MAIN_FILE }, ...listed.filter((file) => file !== main).slice(0, MOST_FILES - 1)]
  return {
    uri,
    name: name ?? uri,
    description: description ?? '',
    frontmatter,
    files,
    fileCount: listed.length,
    isDynamic,
    problems,
  }
}

export async function listSkills(connection: Connection, signal?: AbortSignal): Promise<SkillList> {
  const { items, problem } = await readPages(connection, { method: 'skills/list', key: 'skills' }, { signal })
  const isDeclared = member(connection.greeting?.capabilities, 'extensions', SKILLS_EXTENSION) !== undefined
  const hint = isDeclared ? '' : `\nThe server does not declare ${SKILLS_EXTENSION}.`
  return { skills: items.map(skillOf), entries: items, problem: problem && problem + hint }
}

/** Finds a skill by its address, under which it need not be listed, or by its name. */
export async function findSkill(
  connection: Connection,
  wanted: string,
  signal?: AbortSignal,
): Promise<{ skill: Skill; problem?: string }> {
  if (wanted.includes('://')) {
    const outcome = await connection.request('skills/get', objectText({ uri: quote(wanted) }), { signal })
    if (outcome.status !== 'result')
      throw new UserError(`The server gave no skill for ${wanted}. ${describeOutcome(outcome)}`)
    const skill = skillOf(member(outcome.json, 'skill') ?? '{}')
    if (skill.uri !== wanted) skill.problems.unshift(`The server gave it in place of ${wanted}.`)
    return { skill }
  }
  const { skills, problem } = await listSkills(connection, signal)
  const [skill, other] = skills.filter(({ name }) => name === wanted)
  if (!skill) throw new UserError(problem ?? `The server lists no skill named ${wanted}.`)
  if (other) throw new UserError(`Several skills are named ${wanted}. Give an address, such as ${skill.uri}.`)
  return { skill, problem: problem && `The list of skills is not whole, so another may be named ${wanted}. ${problem}` }
}

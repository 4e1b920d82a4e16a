import { UserError } from '@shared/errors'
import { countOf, oneLine } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { type Evidence, presentVerdict, verdictOf } from '@shared/verdict'
import type { Connection } from '../client/connection'
import { findSkill, listSkills } from '../skills/entries'
import { readSkillFile, verifySkill } from '../skills/files'
import { withConnection } from './connect'
import { EXIT, type ExitCode, print, say } from './output'
import type { TargetOptions } from './target'

type Context = { connection: Connection; signal: AbortSignal; json?: boolean }

function fail(message: string): ExitCode {
  say(message)
  return EXIT.failed
}

async function list({ connection, signal, json }: Context): Promise<ExitCode> {
  const { skills, entries, problem } = await listSkills(connection, signal)
  if (problem ?? skills.length === 0) say(problem ?? 'The server has no skills.')
  const lines = skills.map(({ name, uri, description, fileCount, isDynamic }) => {
    const size = isDynamic ? 'dynamic' : countOf(fileCount, 'file')
    return `${oneLine(`${name}  ${uri}  ${size}  ${description}`, 400)}\n`
  })
  await print(json ? `${prettyJson(`{"skills":[${entries.join(',')}]}`)}\n` : lines)
  for (const { name, problems } of skills) for (const line of problems) say(oneLine(`Warning: ${name}: ${line}`, 2000))
  return problem ? EXIT.failed : EXIT.fine
}

async function read({ connection, signal }: Context, wanted: string, path: string | undefined): Promise<ExitCode> {
  const { skill, problem } = await findSkill(connection, wanted, signal)
  if (problem) return fail(problem)
  if (skill.problems.length > 0) return fail(`${skill.name} was not read. ${skill.problems.join(' ')}`)
  const unlisted = skill.isDynamic && path ? { path, uri: skill.uri.replace(/[^/]*$/, () => path) } : undefined
  const file =
    skill.files.find((one) => path === undefined || one.path === path || one.path === encodeURI(path)) ?? unlisted
  if (!file)
    throw new UserError(`${skill.name} has no file ${path}. It has: ${skill.files.map((one) => one.path).join(', ')}`)
  const { verdict, reason, bytes } = await readSkillFile(connection, skill, file, signal)
  if (verdict === 'failed' || !bytes) return fail(`${file.path} failed, and is not printed. ${reason}`)
  if (verdict === 'unchecked') say(`Warning: ${file.path} is not verified. ${reason}`)
  await print(bytes)
  return EXIT.fine
}

async function verify({ connection, signal, json }: Context, wanted: string | undefined): Promise<ExitCode> {
  const found = await (wanted ? findSkill(connection, wanted, signal) : listSkills(connection, signal))
  const evidence: Evidence = { examined: [], failures: [], unexamined: [], remarks: [] }
  if (found.problem) evidence.unexamined.push(found.problem)
  const reports = []
  for (const skill of 'skill' in found ? [found.skill] : found.skills) {
    const files = await verifySkill(connection, skill, signal)
    reports.push({ name: skill.name, uri: skill.uri, files })
    for (const { path, verdict, reason = '' } of files)
      if (!json) await print(`${oneLine(`${verdict.padEnd(9)}  ${skill.name}  ${path}  ${reason}`, 2000).trimEnd()}\n`)
    // The first file that is not verified is the cause for any that were not read after it.
    const flawed = files.find(({ verdict }) => verdict !== 'verified')
    if (!flawed) evidence.examined.push(skill.name)
    else if (flawed.verdict === 'failed') evidence.failures.push(`${skill.name}, ${flawed.path}: ${flawed.reason}`)
    else evidence.unexamined.push(`${skill.name}, ${flawed.path}: ${flawed.reason}`)
  }
  const verdict = verdictOf(evidence)
  if (json) await print(`${JSON.stringify({ verdict, skills: reports }, null, 2)}\n`)
  say(found.problem ?? `${evidence.examined.length} of ${countOf(reports.length, 'skill')} verified.`)
  return presentVerdict(verdict).exitCode
}

export function skills(
  action: 'list' | 'read' | 'verify',
  wanted: string | undefined,
  path: string | undefined,
  options: TargetOptions & { json?: boolean },
): Promise<ExitCode> {
  if (action === 'read' && !wanted) throw new UserError('Name the skill to read, or give its address.')
  return withConnection(options, (connection, signal) => {
    const context = { ...options, connection, signal }
    if (action === 'read') return read(context, wanted ?? '', path)
    return action === 'list' ? list(context) : verify(context, wanted)
  })
}

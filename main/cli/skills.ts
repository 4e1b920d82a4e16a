import { UserError } from '@shared/errors'
import { countOf, oneLine } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import type { Skill } from '@shared/skills'
import type { Connection } from '../client/connection'
import { findSkill, listSkills } from '../skills/entries'
import { readSkillFile, verifySkill } from '../skills/files'
import { withConnection } from './connect'
import { EXIT, type ExitCode, print, say } from './output'
import type { TargetOptions } from './target'

type Options = TargetOptions & { json?: boolean }

async function list(connection: Connection, { json }: Options, signal: AbortSignal): Promise<ExitCode> {
  const { skills, entries, problem } = await listSkills(connection, signal)
  if (problem ?? skills.length === 0) say(problem ?? 'The server has no skills.')
  if (json) await print(`${prettyJson(`{"skills":[${entries.join(',')}]}`)}\n`)
  for (const { name, uri, description, files, isDynamic } of json ? [] : skills)
    await print(
      `${oneLine(`${name}  ${uri}  ${isDynamic ? 'dynamic' : countOf(files.length, 'file')}  ${description}`, 400)}\n`,
    )
  for (const { name, problems } of skills) for (const line of problems) say(oneLine(`Warning: ${name}: ${line}`, 2000))
  return problem ? EXIT.failed : EXIT.fine
}

async function read(
  connection: Connection,
  skill: Skill,
  path: string | undefined,
  signal: AbortSignal,
): Promise<ExitCode> {
  const unlisted = skill.isDynamic && path ? { path, uri: skill.uri.replace(/[^/]*$/, () => path) } : undefined
  const file =
    skill.files.find((one) => path === undefined || one.path === path || one.path === encodeURI(path)) ?? unlisted
  if (!file)
    throw new UserError(`${skill.name} has no file ${path}. It has: ${skill.files.map((one) => one.path).join(', ')}`)
  if (skill.problems[0]) return (say(`${skill.name} was not read. ${skill.problems.join(' ')}`), EXIT.failed)
  const { verdict, reason, bytes } = await readSkillFile(connection, skill, file, signal)
  if (verdict === 'failed' || !bytes) return (say(`${file.path} failed, and is not printed. ${reason}`), EXIT.failed)
  if (verdict === 'unchecked') say(`Warning: ${file.path} is not verified. ${reason}`)
  await print(bytes)
  return EXIT.fine
}

async function verify(
  connection: Connection,
  wanted: string | undefined,
  { json }: Options,
  signal: AbortSignal,
): Promise<ExitCode> {
  const { skills, problem } = wanted
    ? { skills: [await findSkill(connection, wanted, signal)], problem: undefined }
    : await listSkills(connection, signal)
  const reports = []
  for (const skill of skills)
    reports.push({ name: skill.name, uri: skill.uri, files: await verifySkill(connection, skill, signal) })
  if (json) await print(`${JSON.stringify({ skills: reports }, null, 2)}\n`)
  for (const { name, files } of json ? [] : reports)
    for (const { path, verdict, reason = '' } of files)
      await print(`${oneLine(`${verdict.padEnd(9)}  ${name}  ${path}  ${reason}`, 2000).trimEnd()}\n`)
  const verified = reports.filter(({ files }) => files.every(({ verdict }) => verdict === 'verified')).length
  say(problem ?? `${verified} of ${countOf(skills.length, 'skill')} verified.`)
  return !problem && verified > 0 && verified === skills.length ? EXIT.fine : EXIT.failed
}

export function skills(
  action: 'list' | 'read' | 'verify',
  wanted: string | undefined,
  path: string | undefined,
  options: Options,
): Promise<ExitCode> {
  if (action === 'read' && !wanted) throw new UserError('Name the skill to read, or give its address.')
  return withConnection(options, async (connection, signal) => {
    if (action === 'read') return read(connection, await findSkill(connection, wanted ?? '', signal), path, signal)
    return action === 'list' ? list(connection, options, signal) : verify(connection, wanted, options, signal)
  })
}

/** Accept, or `--update`: brings a session up to date with a run, and leaves all that was the same as it is. */
import { canonical } from '@shared/diff/diff'
import { eachLeaf, valueAt } from '@shared/diff/path'
import { messageText } from '@shared/envelope'
import { UserError } from '@shared/errors'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, members, withMembers } from '@shared/json/text'
import type { Json } from '@shared/json/value'
import { CONNECTION_STEP, type Report } from '@shared/replay'
import { REDACTED } from '@shared/secrets'
import { replyIn } from '../../protocol/reply'
import { redactorForReplay } from '../../redact/for-replay'
import { redactedHeader, redactedLine } from '../../redact/redacted-copy'
import type { Redactor } from '../../redact/redactor'
import { kindOfFile, requireReplaceable } from '../../session/foreign'
import { mayHaveNoted } from '../../secrets/noted-secrets'
import { changeNotes } from '../../session/notes'
import type { SessionSteps, Step } from '../../session/step'
import { readSteps } from '../../session/steps'
import { writeWholeFile } from '../../util/write-file'
import { handshakeOf } from '../connection'
import { checkForErrors } from '../errors'
import { documentOf } from '../document'
import { requireWhole, type Run } from '../run'
import { isUnique } from '../words'
import { fitted, frameLine, type Line, type Lines, type Message, readLines, rewrite, withSteps } from './lines'
import { type Edit, movedRules, restoringEdits, withEdits } from './restore'
import { acceptedParams, requireSettled } from './unlinked'

const NEWLINE = Buffer.from('\n')

/** Resolves with whether there was anything to change. */
export async function acceptRun(run: Run, report: Report): Promise<boolean> {
  requireWhole(run, 'Accepting')
  requireReplaceable(run.recording.path)
  requireSettled(run, report)
  if (report.counts.same + report.counts.changed + report.counts.uncompared === 0)
    throw new UserError('This run made no calls, so it cannot be accepted.')
  if (run.session.shortfall)
    throw new UserError(`This run is not wholly on disk, so it cannot be accepted. ${run.session.shortfall}`)
  const { recording, session } = run
  const replayed = await readSteps(session.path, { withNotifications: run.notes.notifications })
  const unanswered = report.steps.find(({ step, lacksBaseline }) => lacksBaseline && !replayed.steps[step - 1]?.answer)
  if (unanswered)
    throw new UserError(`Step ${unanswered.step} has no answer in this run either. Record it again, or skip the step.`)
  const old = await readLines(recording)
  const now = await readLines(replayed, run.folders)
  const { secrets } = session.masker
  // A value of a new shape takes its mark over, since later steps may send that.
  const { values, outgrown } = run.comparer.marks
  const redactor = await redactorForReplay({ baseline: recording.path, run: session.path, secrets, marks: { values } })
  const isWhole = await needsWholeRun(run, report, replayed, old)
  const previous = old.all.map(({ bytes }) => bytes)
  const lines = isWhole ? runWithSkipped(report, old, now) : sessionWithChanges(run, report, old, now, redactor)

  // A line that stays is redacted only for a known secret: any other that it holds, the user has chosen to keep.
  const holdsKnown = ({ bytes }: Line): boolean =>
    mayHaveNoted(bytes) || secrets.some((secret) => bytes.includes(secret))
  const written = lines.map((at) => (at.isNew || holdsKnown(at) ? redactedLine(at.line, at.bytes, redactor) : at.bytes))
  const isSame = written.length === previous.length && previous.every((bytes, at) => bytes.equals(written[at]!))
  if (!isSame) {
    const header = isWhole ? redactedHeader(now.header, redactor) : old.header
    await writeWholeFile(recording.path, Buffer.concat([header, ...written].flatMap((bytes) => [bytes, NEWLINE])))
  }
  await moveRules(run, report)
  const shapes = Object.entries(run.notes.marks ?? {})
  const kept = shapes.filter(([mark]) => !outgrown.has(mark))
  if (kept.length < shapes.length) await changeNotes(recording.path, { marks: Object.fromEntries(kept) })
  return !isSame || kept.length < shapes.length
}

/** Whether the changes cannot be put among the old lines, because the protocol differs or they are in no step. */
async function needsWholeRun(run: Run, report: Report, replayed: SessionSteps, old: Lines): Promise<boolean> {
  const { recording } = run
  if (kindOfFile(recording.path) !== 'session' || recording.revision !== replayed.revision) return true
  if (run.seenConnection.newErrors.length > 0) return true
  const isBatch = ({ line }: Line): boolean => line.kind === 'frame' && (line.envelopes?.length ?? 0) > 1
  const changed = report.steps.filter(({ verdict }) => verdict === 'changed')
  const resent = report.mappings.flatMap(({ isTrusted, usedAt }) => (isTrusted ? usedAt : []))
  if ([...changed, ...resent].some(({ step }) => old.owned.get(step)?.some(isBatch))) return true
  // A fault that was mended must leave the session, or it could come back unnoticed.
  if (report.counts.skipped > 0) return false
  const remaining = new Set((await checkForErrors(replayed.path)).errors.map(({ rule }) => rule))
  return (await checkForErrors(recording.path)).errors.some(({ rule }) => !remaining.has(rule))
}

/** A skipped step keeps what was recorded for it, for the day when it is run again. */
function runWithSkipped({ steps }: Report, old: Lines, now: Lines): Line[] {
  for (const line of now.all) line.isNew = true
  const skipped = steps.filter(({ verdict, step }) => verdict === 'skipped' && old.owned.has(step))
  return withSteps(now, new Map(skipped.map(({ step }) => [step, fitted(step, old.owned.get(step) ?? [], now)])))
}

function sessionWithChanges(run: Run, report: Report, old: Lines, now: Lines, redactor: Redactor): Line[] {
  const ids = report.mappings.filter(({ from, to, isTrusted }) => !isTrusted && isUnique(from) && isUnique(to))
  const restore = (text: JsonText, edits: Edit[]): JsonText =>
    ids.reduce((sofar, { from, to }) => sofar.replaceAll(to, () => from), withEdits(text, edits))
  const replaceAnswer = (was: Message, is: Message, method: string, edits: Edit[]): void => {
    const reply = { result: undefined, error: undefined, ...replyIn(is.envelope) }
    const plain = restore(withMembers(messageText(was.envelope), reply), edits)
    const message = withoutNewSecrets(plain, messageText(was.envelope), method, redactor)
    rewrite(was, message, REDACTED.test(message) && message !== plain)
  }

  const [was, is] = [run.recording, run.seenConnection].map(({ greeting }) =>
    canonical(valueAt(handshakeOf(greeting, true), ['handshake', 'capabilities']) ?? null),
  )
  const connection = run.comparer.comparisons.get(CONNECTION_STEP)
  if (old.greeting && now.greeting && (was !== is || connection?.differences.length)) {
    const edits = connection ? restoringEdits(connection) : []
    const inResult = edits.map((edit) => ({ ...edit, address: edit.address.with(0, 'result') }))
    replaceAnswer(old.greeting, now.greeting, 'initialize', inResult)
  }

  const paramsOf = acceptedParams(run, report)
  const replaced = new Map<number, Line[]>()
  for (const result of report.steps) {
    const step = run.recording.steps[result.step - 1]
    const comparison = run.comparer.comparisons.get(result.step)
    const params = step && paramsOf(step)
    if (step && params !== step.params)
      for (const at of old.owned.get(step.number) ?? [])
        if (isRequestOf(at, step)) Object.assign(at, asRecorded(at, { ...step, params }, String))
    // A step that was only too slow has nothing to change. A step that had no answer has one now.
    if (!step || !(comparison?.differences.length || result.lacksBaseline)) continue
    const edits = comparison ? restoringEdits(comparison) : []
    const olds = old.answers.get(step.number) ?? []
    const news = now.answers.get(step.number) ?? []
    const isAllInAnswer = comparison?.differences.every(({ path }) => path[0] === 'result' || path[0] === 'error')
    if (isAllInAnswer && !step.madeAnswer && olds.length === 1 && news.length === 1)
      replaceAnswer(olds[0]!, news[0]!, step.method, edits)
    else {
      const lines = fitted(step.number, now.owned.get(step.number) ?? [], old)
      const restored = lines.map((at) => ({
        ...asRecorded(at, { ...step, params }, (text) => restore(text, edits)),
        isNew: true,
      }))
      replaced.set(step.number, restored)
    }
  }
  return withSteps(old, replaced)
}

const isRequestOf = ({ line }: Line, { method }: Step): boolean =>
  line.kind === 'frame' && line.from === 'client' && line.envelopes?.[0]?.method === method

/** The request goes back to the params that were recorded: links and the rules file fill them in on every run. */
function asRecorded(at: Line, step: Step, restore: (text: JsonText) => JsonText): Line {
  if (at.line.kind !== 'frame') return at
  const text = textIn(at.line.bytes)
  const recorded = Object.fromEntries(members(step.params).filter(([key]) => key !== '_meta'))
  const params = isRequestOf(at, step) ? member(text, 'params') : undefined
  const message = params ? withMembers(text, { params: withMembers(params, recorded) }) : restore(text)
  return frameLine({ ...at.line, redacted: (step.isRedacted && REDACTED.test(message)) || undefined }, message)
}

/** What the session already has in the same place stays, since a later request may send it. */
function withoutNewSecrets(message: JsonText, recorded: JsonText, method: string, redactor: Redactor): JsonText {
  const redacted = redactor.frame(Buffer.from(message), true)?.toString()
  if (redacted === undefined) return message
  const [hidden, plain, old] = [redacted, message, recorded].map((text): Json => {
    const error = member(text, 'error') ?? 'null'
    const answer = error === 'null' ? { result: member(text, 'result') ?? 'null' } : { error }
    return documentOf(method, { answer, asks: [] })
  })
  const edits: Edit[] = []
  eachLeaf(hidden ?? null, (from, address) => {
    const to = valueAt(plain, address)
    const was = valueAt(old, address)
    if (typeof from !== 'string' || to === undefined || was === undefined) return
    if (to !== from && canonical(to) === canonical(was)) edits.push({ address: [...address], from, to })
  })
  return withEdits(redacted, edits)
}

/** A template names the words beside its hole, so it follows them when they are what has changed. */
async function moveRules({ comparer, recording, notes }: Run, report: Report): Promise<void> {
  const moved = [...comparer.comparisons].flatMap(([step, sides]) => movedRules(sides, step, notes.rules))
  const added = []
  for (const { rule: number, matched } of report.rules) {
    const own = moved.filter((entry) => entry.number === number).map(({ rule }) => rule)
    const isOutlived = own.length > 0 && own.length >= matched
    if (isOutlived) await changeNotes(recording.path, { replaceRule: number - 1, rule: own[0]! })
    added.push(...own)
  }
  if (added.length > 0) await changeNotes(recording.path, { addRules: added })
}

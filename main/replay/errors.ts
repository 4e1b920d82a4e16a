/** The errors that the checks find in a run, and not in its baseline. */
import type { Finding } from '@shared/checks'
import type { Watch } from '@shared/ipc/jobs'
import { Checker } from '../check/checker'
import { CHECKS } from '../check/checks'
import { FAILURE_CHECKS } from '../check/checks/failures'
import { wasRewritten } from '../session/file-state'
import { SessionIndex } from '../session/session-index'
import type { SessionSteps } from '../session/step'

/** A result that could not be held against its schema may hide an error, so it counts as one. */
const UNCHECKED = 'structured-content-unchecked'

const neverFindsError = ({ name, severity, mayBeError }: (typeof CHECKS)[number]): boolean =>
  severity !== 'error' && !mayBeError && name !== UNCHECKED

/** A crash or a lost request fails its own step, with its diagnosis. No step shows a mishandled notification. */
function isToCompare({ rule, severity, evidence }: Finding): boolean {
  if (evidence) return rule === FAILURE_CHECKS.notification.name
  return severity === 'error' || rule === UNCHECKED
}

interface CheckResult {
  errors: Finding[]
  /** What the session lacks, so that the checks did not see it. */
  problems: string[]
}

/** Frames that were redacted or edited count too, or their faults would be new in every run. */
export async function checkForErrors(path: string, watch?: Watch): Promise<CheckResult> {
  const muted = CHECKS.filter(neverFindsError).map(({ name }) => name)
  const index = new SessionIndex(path)
  using reader = index.reader
  const checker = new Checker(index, muted)
  index.observer = {
    message: (frame, ...rest) =>
      checker.message(frame.redacted || frame.edited ? { ...frame, redacted: false, edited: false } : frame, ...rest),
    event: (...given) => checker.event(...given),
  }
  await index.readAll(watch)
  const errors = checker.report().findings.filter(isToCompare)
  return { errors, problems: reader.problems }
}

/** A word with digits may be an id that is new in every run, so it does not tell two subjects apart. */
const keyOf = ({ rule, subject }: Finding): string => `${rule} ${subject.replace(/\S*\d\S*/g, '0')}`

interface NewErrors extends CheckResult {
  /** These name the results that could be held against their schemas in neither session. */
  remarks: string[]
  /** Why the errors could not be told, if they could not. */
  unexamined: string[]
}

type SessionFile = Pick<SessionSteps, 'path' | 'fileState'>

/** The checks read a file again, and what they find in another one says nothing of the steps that were compared. */
function ifRewritten({ path, fileState }: SessionFile): NewErrors | undefined {
  if (!fileState || !wasRewritten(path, fileState)) return undefined
  const reason = `${path} was changed or removed during the run, so new protocol errors could not be told. Run it again.`
  return { errors: [], problems: [], remarks: [], unexamined: [reason] }
}

/** Keeps the errors that a check finds more often, for one tool or method, than it does in the baseline. */
export async function newErrorsIn(session: SessionFile, baseline: SessionFile, watch?: Watch): Promise<NewErrors> {
  const unusable = ifRewritten(session)
  if (unusable) return unusable
  const { errors, problems } = await checkForErrors(session.path, watch)
  const unusableBaseline = errors.length > 0 && ifRewritten(baseline)
  if (unusableBaseline) return unusableBaseline
  const known = errors.length > 0 ? (await checkForErrors(baseline.path, watch)).errors : []
  const surplus = new Map<string, number>()
  for (const error of errors) surplus.set(keyOf(error), (surplus.get(keyOf(error)) ?? 0) + error.count)
  for (const error of known) surplus.set(keyOf(error), (surplus.get(keyOf(error)) ?? 0) - error.count)
  const isNew = (error: Finding): boolean => surplus.get(keyOf(error))! > 0
  const remarks = errors.filter((error) => error.rule === UNCHECKED && !isNew(error)).map(({ message }) => message)
  return { errors: errors.filter(isNew), problems, remarks, unexamined: [] }
}

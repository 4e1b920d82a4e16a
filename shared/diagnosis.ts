/** Why a server does not work, and what to change. */
export interface Diagnosis {
  /** The row of the table of causes, such as `missing-module`. It is the same from run to run. */
  name: string
  cause: string
  fix: string
  /** What was seen, in the words of the server, the host or the system. */
  evidence: string[]
  /** The evidence fits this cause, and does not rule out others. */
  isGuess: boolean
}

/** Stands between the cause and the rest of a diagnosis. */
export const FIX_LEAD = '\nFix: '
const EVIDENCE_LEAD = 'Evidence:'

/** The cause alone, if a text is a diagnosis. Any other text stays whole. */
export const causeIn = (text: string): string => text.split(FIX_LEAD)[0] ?? text

export const causeOf = ({ cause, isGuess }: Pick<Diagnosis, 'cause' | 'isGuess'>): string =>
  isGuess ? `A guess: ${cause}` : cause

export const evidenceLines = (evidence: string[]): string[] =>
  evidence.length > 0 ? [EVIDENCE_LEAD, ...evidence.map((line) => `  ${line}`)] : []

/** The cause on the first line, the change to make on the second, and then the evidence. */
export function describeDiagnosis(diagnosis: Diagnosis): string {
  return [causeOf(diagnosis) + FIX_LEAD + diagnosis.fix, ...evidenceLines(diagnosis.evidence)].join('\n')
}

/** Reads back what `describeDiagnosis` wrote. A guess keeps that word in its cause. */
export function diagnosisIn(text: string): Omit<Diagnosis, 'name'> | undefined {
  const cause = causeIn(text)
  if (cause === text) return undefined
  const [fix = '', ...rest] = text.slice(cause.length + FIX_LEAD.length).split('\n')
  const evidence = rest.filter((line) => line !== EVIDENCE_LEAD).map((line) => line.trim())
  return { cause, fix, evidence, isGuess: false }
}

/** For a handshake that is slow, and has not failed yet. */
export const describeWait = (diagnosis: Diagnosis): string => `Still waiting. ${causeOf(diagnosis)} ${diagnosis.fix}`

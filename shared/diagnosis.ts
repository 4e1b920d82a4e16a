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

/** The cause alone, if a text is a diagnosis. Any other text stays whole. */
export const causeIn = (text: string): string => text.split(FIX_LEAD)[0] ?? text

export const causeOf = ({ cause, isGuess }: Diagnosis): string => (isGuess ? `A guess: ${cause}` : cause)

export const evidenceLines = (evidence: string[]): string[] =>
  evidence.length > 0 ? ['Evidence:', ...evidence.map((line) => `  ${line}`)] : []

/** The cause on the first line, the change to make on the second, and then the evidence. */
export function describeDiagnosis(diagnosis: Diagnosis): string {
  return [causeOf(diagnosis) + FIX_LEAD + diagnosis.fix, ...evidenceLines(diagnosis.evidence)].join('\n')
}

/** For a handshake that is slow, and has not failed yet. */
export const describeWait = (diagnosis: Diagnosis): string => `Still waiting. ${causeOf(diagnosis)} ${diagnosis.fix}`

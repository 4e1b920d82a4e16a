import type { Diagnosis } from '@shared/diagnosis'
import { oneLine } from '@shared/format'
import type { Cause, ExperimentName, Explanation } from './cause'
import { CAUSES } from './causes'
import { plainExplanation } from './plain'
import type { Failure, Signs } from './signs'

const LONGEST_SENTENCE = 600
const MOST_EVIDENCE = 12

export interface Diagnosed {
  diagnosis: Diagnosis
  /** No row of the table fits, so the diagnosis only puts the evidence in order. */
  isPlain: boolean
  experiment: ExperimentName | undefined
}

/** The first row that is sure, or else the first that guesses. */
function bestRow(signs: Signs, failure: Failure): [Cause, Explanation] | undefined {
  let guess: [Cause, Explanation] | undefined
  for (const cause of CAUSES) {
    const explanation = cause.explains.includes(failure.kind) && cause.read(signs, failure)
    if (!explanation) continue
    if (!explanation.isGuess) return [cause, explanation]
    guess ??= [cause, explanation]
  }
  return guess
}

/** Every failure gets a diagnosis. `mask` takes the secrets out of a text. */
export function diagnose(
  { signs, failure }: { signs: Signs; failure: Failure },
  mask: (text: string) => string,
): Diagnosed {
  const [row, explanation = plainExplanation(signs, failure)] = bestRow(signs, failure) ?? []
  const { cause, fix, evidence = [], isGuess = false, experiment, hidesSymptom } = explanation
  const symptoms = hidesSymptom ? [] : failure.symptom.split('\n')
  const tried = signs.experiments.map(({ message }) => message)
  const lines = [...evidence, ...symptoms].flatMap((line) => (line && line.trim() ? [line.trim()] : []))
  const news = [...new Set(lines)].filter((line) => !cause.includes(line)).slice(0, MOST_EVIDENCE)
  const shown = (text: string): string => oneLine(mask(text), LONGEST_SENTENCE)
  const name = row?.name ?? 'unknown'
  return {
    diagnosis: { name, cause: shown(cause), fix: shown(fix), evidence: [...news, ...tried].map(shown), isGuess },
    isPlain: row === undefined,
    experiment: tried.length === 0 ? experiment : undefined,
  }
}

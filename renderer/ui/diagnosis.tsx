import type { ReactNode } from 'react'
import { causeOf, type Diagnosis, diagnosisIn } from '@shared/diagnosis'

export function EvidenceList({ evidence }: { evidence: string[] }): ReactNode {
  if (evidence.length === 0) return null
  return (
    <ul className="evidence" aria-label="Evidence">
      {evidence.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  )
}

/** The cause, the change to make, and the evidence, for the inside of a notice. */
export function DiagnosisView({ diagnosis }: { diagnosis: Omit<Diagnosis, 'name'> }): ReactNode {
  return (
    <div className="diagnosis">
      <strong>{causeOf(diagnosis)}</strong>
      <p>{diagnosis.fix}</p>
      <EvidenceList evidence={diagnosis.evidence} />
    </div>
  )
}

/** A problem's text, which may be a diagnosis. */
export function ProblemText({ text }: { text: string }): ReactNode {
  const diagnosis = diagnosisIn(text)
  return diagnosis ? <DiagnosisView diagnosis={diagnosis} /> : text
}

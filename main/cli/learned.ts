/** What Learn found, for a terminal. */
import { countOf, printable } from '@shared/format'
import { CONNECTION_STEP, type Learned, type RuleExplanation } from '@shared/replay'
import { CONNECTION_TITLE, describeCaveat, describeUnlinked } from '@shared/replay-words'
import { append } from '../util/append'

const MOST_SHOWN = 60

function headingOf({ step, title, steps }: RuleExplanation): string {
  if (step === CONNECTION_STEP) return CONNECTION_TITLE
  return `${step}. ${title}${steps > 1 ? `, and ${countOf(steps - 1, 'more call')}` : ''}`
}

function linesOf({ excerpt: { before, value, after }, sentence, seen }: RuleExplanation): string[] {
  const place = `${before}‹${value}›${after}`.replaceAll('\n', '↵')
  return [`  ${place}`, `    ${sentence}${seen.length > 0 ? ` Seen: ${seen.join(', ').replaceAll('\n', '↵')}.` : ''}`]
}

export function describeLearned(file: string, learned: Learned): string {
  const { rules, runs, explanations, caveats, unsent } = learned
  const groups = new Map<string, RuleExplanation[]>()
  for (const own of explanations.toSorted((a, b) => a.step - b.step).slice(0, MOST_SHOWN))
    append(groups, headingOf(own), own)
  const lines = [...groups].flatMap(([heading, own]) => [heading, ...own.flatMap(linesOf)])
  if (rules.length > MOST_SHOWN) lines.push(`The file has ${countOf(rules.length - MOST_SHOWN, 'more rule')}.`)
  const warnings = caveats.slice(0, MOST_SHOWN).map((caveat) => `! ${describeCaveat(caveat)}`)
  if (caveats.length > MOST_SHOWN) warnings.push(`! And ${caveats.length - MOST_SHOWN} more.`)
  if (unsent.length > 0) {
    const steps = `step${unsent.length > 1 ? 's' : ''} ${unsent.slice(0, MOST_SHOWN).join(', ')}`
    warnings.push(`! Not sent, so not learned: ${steps}. What they would have tidied up is still on the server.`)
  }
  const details = [...lines, ...warnings, ...describeUnlinked(learned)].map((line) => `  ${printable(line)}`)
  return [`Added ${countOf(rules.length, 'rule')} to ${file}, after ${runs} runs.`, ...details].join('\n')
}

/** What a verdict tells its reader to type. It ends the text that it is in, and the window has buttons in its place. */
import type { Question } from './replay'

const RUN_LEARN = 'Run Learn to see what should vary'
const COMMAND_LEAD = `${RUN_LEARN}: `
const LINK_LEAD = 'If the two are the same thing, add the rule '
const UNRELATED_LEAD = 'If the two are unrelated, add the rule '

export function learnAdvice(session: string): string {
  const word = /^[\w./\\:-]+$/.test(session) ? session : `"${session}"`
  return `${COMMAND_LEAD}wirescope replay ${word} --learn`
}

/** A line for each answer that the question can have. */
export function answerAdvice({ link, unrelated }: Question): string[] {
  const lines = [UNRELATED_LEAD + JSON.stringify(unrelated.addRules[0])]
  return link ? [LINK_LEAD + JSON.stringify(link.addRules[0]), ...lines] : lines
}

export function withoutAdvice(text: string): string {
  const command = text.indexOf(COMMAND_LEAD)
  if (command >= 0) return `${text.slice(0, command)}${RUN_LEARN}.`
  const answers = [LINK_LEAD, UNRELATED_LEAD].map((lead) => text.indexOf(lead)).find((at) => at > 0)
  // The character before the advice is a line break, or the sign that stands for one.
  return answers === undefined ? text : text.slice(0, answers - 1)
}

/** Asks the person at the terminal whether a value of a request is the one that an earlier answer gave. */
import { oneLine } from '@shared/format'
import type { Question, Rule } from '@shared/replay'
import { describeQuestion } from '@shared/replay-words'

/** `ask` gives undefined when the input has ended. */
export interface User {
  say(message: string): void
  ask(prompt: string): Promise<string | undefined>
}

/** Gives the rules for the answers. An empty line leaves a question open. */
export async function settle(user: User, questions: Question[]): Promise<Rule[]> {
  const rules: Rule[] = []
  for (const question of questions) {
    const { link, unrelated } = question
    const same = link ? 's: the same thing, so send the new value; ' : ''
    user.say(
      `${oneLine(describeQuestion(question), 1000)}\n  ${same}u: unrelated, so send it as recorded; Enter: leave it unsent`,
    )
    while (true) {
      const typed = (await user.ask(link ? '[s/u] ' : '[u] '))?.trim().toLowerCase()
      if (typed === undefined) return rules
      const isSame = /^s(?:ame)?$/.test(typed)
      const answer = /^u(?:nrelated)?$/.test(typed) ? unrelated : isSame && link
      if (answer) rules.push(...answer.addRules)
      if (answer || typed === '') break
    }
  }
  return rules
}

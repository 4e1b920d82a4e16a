/**
 * VS Code logs each start, and each state of a connection, in its user's language. The order of those lines is the same
 * in every language, and the errors inside them stay in English, so no table of translations is needed.
 */
export type StateChange = { kind: 'start'; server?: string } | { kind: 'stop' } | { kind: 'end'; error?: string }

const STATE = /^([^:：[\]{}"]{2,40})[:：] ?(.+)/s
/** This is never translated. It follows the line that names the server, and the state "Starting". */
const LAUNCH = /^Starting server from \w+ extension host/
const KNOWN_ERROR =
  /^\S{1,20}(?: :)? (?:Process exited with code |spawn |Error (?:sending|reading|connecting) |\d{3} status )/
/** The longest of the other states, such as "En cours d'exécution". */
const MOST_WORDS = 3
const ENGLISH = { label: 'Connection state', starting: 'Starting', running: 'Running' }

export const isStateWithError = (words: string): boolean => KNOWN_ERROR.test(STATE.exec(words)?.[2] ?? '')

/** A name stands out only in a sentence of another script. */
function nameIn(sentence: string): string | undefined {
  const names = sentence.match(/[!-~]+(?: [!-~]+)*/g) ?? []
  const hasOtherScript = /[^\p{Script=Latin}\P{L}]/u.test(sentence)
  return hasOtherScript ? names[0] : /^Server (.+) wird gestartet/.exec(sentence)?.[1]
}

export class ConnectionStates {
  private known: { label: string; starting?: string; running?: string } = ENGLISH
  private recent: string[] = []

  take(words: string): StateChange | undefined {
    const [naming = '', state = ''] = this.recent
    this.recent = [state, words]
    if (LAUNCH.test(words)) return this.launched(naming, state)
    if (words.startsWith('Starting server ')) return { kind: 'start', server: words.slice('Starting server '.length) }
    if (words.startsWith('Stopping server ')) return { kind: 'stop' }

    const [, label, value = ''] = STATE.exec(words) ?? []
    if (label === undefined || (label !== this.known.label && !KNOWN_ERROR.test(value))) return undefined
    if (value.startsWith('Error ') || KNOWN_ERROR.test(value) || value.split(' ').length > MOST_WORDS)
      return { kind: 'end', error: value.replace(/^\S+(?: :)? /, '') }
    if (value === this.known.starting) return undefined
    this.known.running ??= value
    return value === this.known.running ? undefined : { kind: 'end' }
  }

  private launched(naming: string, state: string): StateChange | undefined {
    const [, label, starting] = STATE.exec(state) ?? []
    if (label === undefined || label === ENGLISH.label) return undefined
    if (label !== this.known.label) this.known = { label, starting }
    return { kind: 'start', server: nameIn(naming) }
  }
}

/** A review of what the server exposes. These are signs, not proof, so none is an error. */
import { canonical } from '@shared/diff/diff'
import { endOfString, type JsonText, stringAt } from '@shared/json/text'
import { tryParseJson } from '@shared/json/value'
import type { Check, Hit } from '../check'
import { credentialIn } from '../credentials'
import { executedArgument, isSaidToOnlyRead } from '../execution'
import type { Tool } from '../session-state'
import { steeringIn } from '../steering'

/** Invisible characters, less those that emoji and many scripts need. */
const HIDDEN =
  /[\u200b\u2060-\u2064\u202a-\u202e\u2066-\u2069\ufeff\u{e0020}-\u{e007e}]|[\u{e0100}-\u{e01ef}]{2}|\p{Cc}(?<![\t\r\n])/u
const FLAG_EMOJI = /\u{1f3f4}[\u{e0020}-\u{e007e}]{1,8}\u{e007f}/gu

/** Every text of a definition that a model reads, with its escapes undone. */
function textsOf({ json }: Tool): string[] {
  const texts: string[] = []
  for (let at = json.indexOf('"'), end; at !== -1; at = json.indexOf('"', end)) {
    end = endOfString(json, at)
    texts.push(stringAt(json.slice(at, end)) ?? '')
  }
  return texts
}

const isSameDefinition = (a: JsonText, b: JsonText): boolean =>
  a === b || canonical(tryParseJson(a) ?? a) === canonical(tryParseJson(b) ?? b)

function changed({ name, json, row }: Tool, before: JsonText | undefined, when: string): Hit {
  if (before === undefined || isSameDefinition(before, json)) return undefined
  return { subject: name, row, message: `${name} has changed ${when}.`, diff: { before, after: json } }
}

export const SECURITY_CHECKS: Check[] = [
  {
    name: 'arbitrary-execution',
    severity: 'warning',
    section: 'toolSecurity',
    consequence:
      'Whoever can steer the model, also through a page or a file that it reads, can run anything the server can.',
    fix: 'Offer narrow tools or an allow-list, and run the server in a sandbox or as a read-only database user.',
    tool: (tool) => {
      const argument = executedArgument(tool)
      if (argument === undefined) return undefined
      const seen = `${tool.name} runs whatever it is given in "${argument}"`
      return isSaidToOnlyRead(tool)
        ? { severity: 'note', message: `${seen}, and says that it only reads.` }
        : `${seen}.`
    },
  },
  {
    name: 'hidden-characters',
    severity: 'warning',
    section: 'toolSecurity',
    consequence: 'The model reads what a person who reviews the tool cannot see.',
    fix: 'Take the characters out, and find out how they got there.',
    tool: (tool) => {
      if (!/[^ -~]|\\[ubf]/.test(tool.json)) return undefined
      const [found] = HIDDEN.exec(textsOf(tool).join('\n').replace(FLAG_EMOJI, '')) ?? []
      const code = found?.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')
      return code && `The definition of ${tool.name} holds the invisible character U+${code}.`
    },
  },
  {
    name: 'model-instructions',
    severity: 'warning',
    section: 'toolSecurity',
    consequence: 'The description steers the model behind the user’s back, as a poisoned tool does.',
    fix: 'Keep a description to what the tool does.',
    tool: (tool) => {
      const found = textsOf(tool).map(steeringIn).find(Boolean)
      return found && `The definition of ${tool.name} says "${found}".`
    },
  },
  {
    name: 'definition-changed',
    severity: 'warning',
    section: 'toolSecurity',
    consequence: 'Users approved the old definition, and the model now reads another.',
    fix: 'Read the difference. If it is your own work, mute this check for the server.',
    tool: (tool, { tools, listing }) =>
      !listing.has(tool.name) && changed(tool, tools.get(tool.name)?.json, 'during this session'),
    event: (event, { tools }) => {
      const tool = event.event === 'seen-before' && tools.get(event.tool)
      return tool && changed(tool, event.definition, 'since it was last seen')
    },
  },
  {
    name: 'secret-in-result',
    needs: 'message',
    severity: 'warning',
    section: 'toolSecurity',
    consequence: 'The secret goes to the model’s provider, and into the host’s history.',
    fix: 'Leave credentials out of results, and replace this one.',
    message: (received) => {
      const found = received.kind === 'answer' && credentialIn(received.frame.bytes)
      return found && { subject: found, message: `A result holds ${found}.` }
    },
  },
  {
    name: 'secret-in-log',
    needs: 'message',
    severity: 'warning',
    section: 'logging',
    consequence: 'Hosts keep logs in plain files, which users attach to bug reports.',
    fix: 'Mask credentials before logging, and replace this one.',
    message: ({ kind, method, frame }) => {
      const found = (method === 'notifications/message' || kind === 'other') && credentialIn(frame.bytes)
      return found && { subject: found, message: `A log line holds ${found}.` }
    },
  },
]

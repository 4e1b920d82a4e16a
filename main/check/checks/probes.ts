/** What probes find. A probe writes its finding into the session, so that the file alone tells it again. */
import type { Check } from '../check'

const probed = (rule: Omit<Check, 'event'>): Check => ({
  ...rule,
  event: (event, state) =>
    event.event === 'probe' &&
    event.rule === rule.name && { subject: event.subject, message: event.message, row: state.rowOfAside(event.id) },
})

export const PROBE_CHECKS: Check[] = [
  probed({
    name: 'accepts-invalid-arguments',
    needs: 'arguments',
    severity: 'warning',
    section: 'toolSecurity',
    consequence: 'The tool works on input that its schema rules out, and the model is not told of its mistake.',
    fix: 'Validate the arguments against the inputSchema before the tool runs.',
  }),
  probed({
    name: 'crashes-on-arguments',
    needs: 'arguments',
    severity: 'error',
    section: 'toolSecurity',
    consequence: 'One bad call from a model takes every tool of the server away.',
    fix: 'Validate the arguments, and answer a bad call with an error.',
  }),
  probed({
    name: 'path-escape',
    needs: 'paths',
    severity: 'error',
    section: 'toolSecurity',
    consequence: 'Whoever can steer the model can reach files outside the folder.',
    fix: 'Resolve the real path, following links, and compare it with the root by whole path segments.',
  }),
  probed({
    name: 'foreign-origin',
    needs: 'origin',
    severity: 'error',
    section: 'httpSecurity',
    consequence: 'A web page that the user visits can call the server, through DNS rebinding.',
    fix: 'Answer 403 when the Origin header is there and is not one of yours.',
  }),
  probed({
    name: 'no-rate-limit',
    needs: 'burst',
    severity: 'note',
    section: 'toolSecurity',
    consequence: 'A model that loops can run up a bill, or overload what is behind the tool.',
    fix: 'Limit the calls of each tool in a minute. A limit above this burst goes unseen here.',
  }),
]

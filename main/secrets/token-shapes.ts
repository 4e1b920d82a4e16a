/** The one table of the keys and tokens that their first characters give away. */

interface TokenShape {
  prefix: RegExp
  /** What follows the prefix in a token that may have been cut short. Most kinds have `USUAL_REST`. */
  rest?: RegExp
  /** What follows the prefix in a whole token, for the kinds that are sure enough to be reported as a finding. */
  whole?: RegExp
}

const USUAL_REST = /([\w.-]{15,4096}[\w-])/

const SHAPES: TokenShape[] = [
  { prefix: /sk-/, whole: /(?:ant|proj)-[\w-]{32}|[A-Za-z\d]{40}/ },
  { prefix: /[sr]k_live_/, whole: /\w{20}/ },
  { prefix: /gh[pousr]_/, whole: /\w{36}/ },
  { prefix: /github_pat_/, whole: /\w{40}/ },
  { prefix: /glpat-/, whole: /[\w-]{20}/ },
  { prefix: /xox[abprs]-/, whole: /\d[\w-]{20}/ },
  { prefix: /AIza/, whole: /[\w-]{35}/ },
  { prefix: /[sr]k_test_|whsec_|gl(?:ptt|rt|dt)-|xoxe-|ya29\.|GOCSPX-|hf_|npm_|pypi-AgE|do[opr]_v1_/ },
  { prefix: /sq0(?:atp|csp)-|xai-|pplx-|tvly-|sbp_|sntry[su]_|ATATT3|AGE-SECRET-KEY-1/ },
  { prefix: /\bAKIA/, rest: /[A-Z\d]{16,}/, whole: /[A-Z\d]{16}/ },
  { prefix: /\bASIA/, rest: /[A-Z\d]{16,}/ },
  // Without its dots, a JWT would be any JSON in base64, such as a cursor.
  {
    prefix: /(?<![_-])eyJ/,
    rest: /[\w-]{8,8192}\.[\w.-]{7,16384}[\w-]/,
    whole: /[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{16}/,
  },
]

const patternFor = (restOf: (shape: TokenShape) => RegExp | undefined): string =>
  SHAPES.filter(restOf)
    .map((shape) => `(?:${shape.prefix.source})(?:${restOf(shape)?.source})`)
    .join('|')

/** The source of a pattern for the tokens that are whole. */
export const WHOLE_TOKEN = patternFor(({ whole }) => whole)

const ANY_TOKEN = new RegExp(`(?<![A-Za-z0-9])(?:${patternFor(({ rest }) => rest ?? USUAL_REST)})`, 'g')

/** What follows the prefix in `npm_config_user_agent` or `sk-learn-text-classifier`. */
const WORDS = /^(?:[a-z]{1,15}[_.-]{1,2})+[a-z]{1,15}$/

/** Finds tokens of every kind, also those that are cut short. */
export function tokensIn(text: string): Array<{ start: number; end: number }> {
  if (text.search(ANY_TOKEN) === -1) return []
  return Array.from(text.matchAll(ANY_TOKEN))
    .filter(([, ...rests]) => !WORDS.test(rests.join('')))
    .map(({ 0: token, index }) => ({ start: index, end: index + token.length }))
}

/** Keys and tokens that their first characters give away, even when they are cut short. */

const PREFIXED =
  /(?<![A-Za-z0-9])(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt)-|xox[abeprs]-|AIza|ya29\.|GOCSPX-|hf_|npm_|pypi-AgE|do[opr]_v1_|sq0(?:atp|csp)-|xai-|pplx-|tvly-|sbp_|sntry[su]_|ATATT3|AGE-SECRET-KEY-1)([\w.-]{15,4096}[\w-])/
const AWS_KEY_ID = /\bA[KS]IA[A-Z0-9]{16,}/
/** Without its dots, it would be any JSON in base64, such as a cursor. */
const JWT = /(?<![A-Za-z0-9_-])eyJ[\w-]{8,8192}\.[\w.-]{7,16384}[\w-]/
const SHAPES = new RegExp([PREFIXED, AWS_KEY_ID, JWT].map(({ source }) => source).join('|'), 'g')

/** What follows the prefix in `npm_config_user_agent` or `sk-learn-text-classifier`. */
const WORDS = /^(?:[a-z]{1,15}[_.-]{1,2})+[a-z]{1,15}$/

export function tokensIn(text: string): Array<{ start: number; end: number }> {
  if (text.length < 19 || text.search(SHAPES) === -1) return []
  return Array.from(text.matchAll(SHAPES))
    .filter(([, rest = '']) => !WORDS.test(rest))
    .map(({ 0: token, index }) => ({ start: index, end: index + token.length }))
}

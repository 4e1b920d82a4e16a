/** The keys and tokens of known services, as secretlint's recommended rules find them. */
import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from '@secretlint/types'

/** Calls `note` with each key that a text holds, and the name of its service. */
export type KindFinder = (text: string, note: (secret: string, service: string) => void) => void

/**
 * `filter-comments` would let a text switch the other rules off. The rest report a whole URL or block, and only when it
 * is intact, so `detect.ts` finds those.
 */
const LEFT_OUT = /-(?:filter-comments|basicauth|database-connection-string|privatekey|gcp)$/

/** The rules are run directly. secretlint's own runner keeps a profile of every run, and is quadratic in its findings. */
export async function loadKnownKinds(): Promise<KindFinder> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend')
  let report: (range: readonly number[], service: string) => void = () => {}
  const scanners = (rules as SecretLintRuleCreator[])
    .filter(({ meta }) => !LEFT_OUT.test(meta.id))
    .map((rule) => {
      const service = rule.meta.id.replace(/^.*-rule-/, '')
      const context: SecretLintRuleContext = {
        sharedOptions: {},
        createTranslator: () => (messageId) => ({ message: '', messageId: String(messageId), data: undefined }),
        report: ({ range }) => report(range, service),
        ignore: () => {},
      }
      return rule.create(context, {})
    })
  return (content, note) => {
    report = ([start, end], service) => note(content.slice(start, end), service)
    const source = { content, contentType: 'text', ext: '.txt' } as SecretLintSourceCode
    for (const scanner of scanners) void scanner.file?.(source)
  }
}

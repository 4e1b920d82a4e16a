import { describeDiagnosis } from '@shared/diagnosis'
import { UserError } from '@shared/errors'
import { printable } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { Authorizer } from '../client/oauth/authorizer'
import { savedSecrets } from '../config/connect'
import { resolveServer } from '../config/variables'
import { chooseFallback, keeping } from '../config/vault'
import { Masker } from '../secrets/mask'
import { Unreachable } from '../transport/transport'
import { canWriteIn, dataPath } from '../util/paths'
import { browserOf, showSteps, withConnection } from './connect'
import { EXIT, type ExitCode, print, say } from './output'
import { askerOf, targetOf, type TargetOptions } from './target'

const NOT_OAUTH = 'OAuth is for a server with a URL and no Authorization header of its own.'

export async function login(options: TargetOptions & { secrets?: 'file' }): Promise<ExitCode> {
  if (!canWriteIn(dataPath()))
    throw new UserError(
      `${dataPath()} cannot be written, so no token can be kept. Give another command --sign-in to use one once.`,
    )
  if (options.secrets) await chooseFallback(options.secrets)
  if (!['keychain', 'file'].includes((await keeping()) ?? '')) {
    throw new UserError(
      'There is no keychain here to keep the token in. Add --secrets file to keep it in a private file, or give another command --sign-in to use a token once.',
    )
  }
  return withConnection({ ...options, signIn: true }, async ({ authorizer, diagnosis }, signal) => {
    if (!authorizer) throw new UserError(NOT_OAUTH)
    // A server may let anyone connect, and want a token only for its tools.
    try {
      if (!authorizer.state.token) await authorizer.signIn(browserOf(options), signal)
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error
      const found = await diagnosis.of('request', error.message)
      throw new Unreachable(describeDiagnosis(found.diagnosis), error.label)
    }
    const { issuer, scope, expiresAt, claims, resource, issuerAddress, isBound } = authorizer.state.token ?? {}
    const lines = [
      `Signed in at ${issuer}`,
      issuerAddress && `Accepted by exception: its metadata is at ${issuerAddress}`,
      resource && `Resource: ${resource}`,
      isBound && 'Bound to a key, by DPoP',
      scope && `Scope: ${scope}`,
      expiresAt && `Expires: ${new Date(expiresAt).toISOString()}`,
      claims && prettyJson(claims),
    ]
    await print(`${printable(lines.filter(Boolean).join('\n'))}\n`)
    return EXIT.fine
  })
}

export async function logout(options: TargetOptions): Promise<ExitCode> {
  const target = { ...(await targetOf(options)), headersHelper: undefined }
  const { server } = await resolveServer(target, askerOf(options))
  if (server.transport === 'stdio') throw new UserError(NOT_OAUTH)
  await new Authorizer(server, { event: () => {}, masker: new Masker() }, savedSecrets, showSteps()).signOut()
  say('Signed out.')
  return EXIT.fine
}

import { expect, test } from 'vitest'
import { parseJson } from '@shared/json/value'
import { fitsMark, isSecretName, redactedMark } from '@shared/secrets'

const SECRET = `DB_PASSWORD PGPASSWORD MYSQL_PWD SMTP_PASS password2 API_KEY apiKey APIKey x-api-key OPENAI_KEY KEY
  GITHUB_TOKEN GITHUB_PAT accessToken client_secret clientSecret AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID Authorization
  Proxy-Authorization Set-Cookie --token --api-key env:NPM_TOKEN passphrase JWT_SECRET SECRET_KEY_BASE X-Amz-Signature`
const HARMLESS = `SORT_KEY sortKey PRIMARY_KEY partitionKey CACHE_KEY PUBLIC_KEY Idempotency-Key Sec-WebSocket-Key KEY_PREFIX
  PWD OLDPWD PATH MAX_TOKENS TOKEN_LIMIT token_type progressToken nextPageToken PASSWORD_MIN_LENGTH TOKEN_FILE AUTH_URL
  AUTH_ENABLED SSH_AUTH_SOCK GIT_AUTHOR_NAME KEYBOARD SECRET_NAME hasPassword WWW-Authenticate --no-auth BYPASS
  Access-Control-Allow-Credentials`

test('a name says whether it holds a secret', () => {
  expect(SECRET.split(/\s+/).filter((name) => !isSecretName(name))).toEqual([])
  expect(HARMLESS.split(/\s+/).filter(isSecretName)).toEqual([])
})

test('a mark fits only a value of the type that it replaced', () => {
  const values = { string: '"a"', number: '1.10', boolean: 'true', array: '[]', object: '{}', null: 'null' }
  for (const type of ['string', 'number', 'boolean', 'array', 'object'] as const) {
    const fitting = Object.entries(values).filter(([, text]) => fitsMark(redactedMark(3, type), parseJson(text)))
    expect(fitting.map(([name]) => name)).toEqual([type])
  }
})

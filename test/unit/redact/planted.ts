/** Secrets to plant. They are made at run time, so that no file here holds anything that looks like a real key. */
const [LOWER, DIGITS] = ['abcdefghijklmnopqrstuvwxyz', '0123456789']
const UPPER = LOWER.toUpperCase()
const base64 = (text) => Buffer.from(text).toString('base64')

/** Gives, for each kind, a text that holds a new secret, and the parts of it that must not be found afterwards. */
export function planter(seed) {
  const random = (length, alphabet = LOWER + UPPER + DIGITS) =>
    Array.from({ length }, () => alphabet[((seed = (seed * 48271) % 2147483647) >> 4) % alphabet.length]).join('')
  const hex = (length) => random(length, '0123456789abcdef')
  const password = () => `${random(6, LOWER)}${random(2, DIGITS)}`
  const token = (make) => () => {
    const secret = make()
    return { text: `use ${secret} for it`, secrets: [secret] }
  }
  const within =
    (wrap, make = password) =>
    () => {
      const secret = make()
      return { text: wrap(secret), secrets: [secret] }
    }
  const pem = (label) => () => {
    const lines = [`MII${random(61)}`, random(64), random(64), `${random(22)}==`]
    const text = [`-----BEGIN ${label} KEY-----`, ...lines, `-----END ${label} KEY-----`].join('\n')
    return { text, secrets: lines }
  }
  return {
    'GitHub token': token(() => `ghp_${random(36)}`),
    'GitHub fine-grained token': token(() => `github_pat_${random(82)}`),
    'GitLab token': token(() => `glpat-${random(20)}`),
    'OpenAI key': token(() => `sk-proj-${random(58)}${base64('OpenAI')}${random(58)}`),
    'Anthropic key': token(() => `sk-ant-api03-${random(93)}AA`),
    'AWS key id': token(() => `AKIA${random(16, UPPER + DIGITS)}`),
    'Google key': token(() => `AIza${random(35)}`),
    'Slack token': token(() => `xoxb-${random(12, DIGITS)}-${random(12, DIGITS)}-${random(24)}`),
    'Stripe key': token(() => `sk_live_${random(24)}`),
    'npm token': token(() => `npm_${random(36)}`),
    'Hugging Face token': token(() => `hf_${random(34, LOWER + UPPER)}`),
    'SendGrid key': token(() => `SG.${random(22)}.${random(43)}`),
    'Shopify token': token(() => `shpat_${hex(32)}`),
    'Linear key': token(() => `lin_api_${random(40)}`),
    'Notion token': token(() => `ntn_${random(11, DIGITS)}${random(35)}`),
    'Groq key': token(() => `gsk_${random(52)}`),
    'Vault token': token(() => `hvs.${random(95)}`),
    'Databricks token': token(() => `dapi${hex(32)}`),
    'Docker token': token(() => `dckr_pat_${random(27)}`),
    JWT: token(() => `${base64('{"alg":"HS256"}')}.${base64(`{"sub":"${random(8)}"}`)}.${random(43)}`),
    'Slack webhook': within(
      (secret) => `https://hooks.slack.com/services/T${random(8, UPPER)}/B${random(8, UPPER)}/${secret}`,
      () => random(24),
    ),
    'RSA key': pem('RSA PRIVATE'),
    'encrypted key': pem('ENCRYPTED PRIVATE'),
    'password in JSON': within((secret) => JSON.stringify({ user: 'ann', password: secret })),
    'password with signs': within(
      (secret) => JSON.stringify({ db: { passwd: secret } }),
      () => `${random(5)}"\\ é&%/${random(5)}`,
    ),
    'name and value': within((secret) => JSON.stringify([{ name: 'DB_PASSWORD', value: secret }])),
    'list of arguments': within((secret) => JSON.stringify({ args: ['--password', secret] })),
    'Python dict': within((secret) => `config: {'client_secret': '${secret}', 'n': 1}`),
    'Postgres URL': within((secret) => `postgres://admin:${secret}@db.example.com:5432/shop`),
    'Redis URL': within((secret) => `redis://:${secret}@cache:6379`),
    'connection string': within((secret) => `Server=db;User Id=sa;Password=${secret};Encrypt=true`),
    '.env line': within((secret) => `PORT=80\nDB_PASSWORD=${secret}\nDEBUG=1`),
    'AWS secret key': within(
      (secret) => `aws_secret_access_key = ${secret}`,
      () => `${random(19)}/${random(20)}`,
    ),
    YAML: within(
      (secret) => `db:\n  password: ${secret}\n  port: 5432`,
      () => random(10, LOWER),
    ),
    XML: within((secret) => `<login><password>${secret}</password></login>`),
    flag: within((secret) => `mysqldump --password ${secret} shop`),
    sentence: within((secret) => `Your new password is ${secret}.`),
    query: within(
      (secret) => `GET https://api.example.com/v1?q=tea&api_key=${secret}&page=2`,
      () => hex(32),
    ),
    'Basic header': within(
      (secret) => `Authorization: Basic ${secret}`,
      () => base64(`ann:${password()}`),
    ),
    'Bearer header': within(
      (secret) => `sent with Bearer ${secret}`,
      () => random(32),
    ),
    cookie: within(
      (secret) => `Cookie: theme=dark; sid=${secret}`,
      () => hex(24),
    ),
  }
}

/** The secrets that a text still gives away, in whole or by half, however they are escaped or encoded. */
export function leaksIn(text, secrets) {
  const letters = (each) =>
    each.replace(/\\+u[\da-f]{4}|%[\dA-F]{2}|&#?\w+;|<\/?\w+[^<>]{0,40}>/g, '').replace(/[^A-Za-z0-9]/g, '')
  const decoded = (text.match(/[\w+/]{12,}/g) ?? []).map((run) => Buffer.from(run, 'base64').toString('latin1'))
  const all = [text, ...decoded].map(letters).join('\n')
  return secrets.filter((secret) => {
    const plain = letters(secret)
    return all.includes(plain.length >= 30 ? plain.slice(-15) : plain)
  })
}

/** Values that are no secrets, though their names or shapes come close. */
export const HARMLESS = [
  { sort_key: 'created_at', partitionKey: 'customer#1042', key: 'user:1042:profile', keys: ['first_name', 'a1b2c3'] },
  { cacheKey: 'a1b2c3d4e5f6a7b8c9d0', idempotency_key: '0b1f6c1e-8d0a-4c53-9d57-2f1e6a7b8c9d', issue_key: 'SHOP-12' },
  { max_tokens: 4096, total_tokens: 123456, token_type: 'Bearer', token: 'USDC', tokens: ['Hello', ' world'] },
  { nextPageToken: 'CiAKGjBpNDd2Nmp2Zml2', progressToken: 'a1b2c3d4e5', nextCursor: base64('{"page":2,"size":50}') },
  { type: 'object', properties: { password: { type: 'string', description: 'The password' } } },
  { required: ['password', 'username', 'api_key', 'region'], secrets: ['DATABASE_URL', 'prod/db'] },
  { password: '', api_key: '${env:API_KEY}', secret: '<your secret>', passwd: '********', client_secret: null },
  { has_password: true, password_required: 'always', auth: 'none', credentials: 'include', secret_name: 'prod-db-1' },
  { signature: 'function add(a: number): number', author: 'Ann Lee', passenger: 'Bo Chen', pwd: '/home/ann/shop' },
  { commit: '9fceb02d0ae598e95dc970b74767f19372d61af8', id: '123e4567-e89b-12d3-a456-426614174000' },
  { public_key: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoq', pass: 'true', tests_passed: '120 of 120' },
  'SORT_KEY=created_at\nMAX_TOKENS=4096\nPWD=/home/ann\nTOKEN_FILE=/run/token\nAPI_KEY=\nDB_PASSWORD=${DB_PASSWORD}',
  'Invalid password: must be at least 8 characters. The token is expired. Your password was changed.',
  'Args:\n    api_key: Your API key\n    password: The password of the user\n    token: str',
  'const token = getToken()\npassword = os.environ["PASSWORD"]\nconnect(password=password, token=self.token)',
  'See [api-token]: https://example.com/docs and ${secret:API_KEY}, const SHORTEST_SECRET = 6',
  'interface Login { password: string; token?: string }',
  'Pass --token to sign in. Basic authentication and Bearer tokens are supported.',
  'https://example.com:8080/a@b?sort_key=name&page=2 git@github.com:ann/shop.git postgres://db.example.com/shop',
  'npm_config_user_agent sk-learn-text-classifier hf_hub_download_timeout task-1234567890abcdefgh',
  '-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEq7x1\n-----END PUBLIC KEY-----',
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk',
  'Used 1532 tokens: 1200 in, 332 out. PASS: src/auth.test.ts (12 tests). Press any key: Enter',
]

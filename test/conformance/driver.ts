/** What the conformance suite runs: our real client, using all that the server at the given address offers. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { makeCall } from '@main/client/call'
import { connectionTo } from '@main/config/connect'
import { mirrorsOf } from '@main/protocol/body-headers'
import { listSkills } from '@main/skills/entries'
import { verifySkill } from '@main/skills/files'
import { startSession } from '@main/session/start'
import { defaultsOf, sampleOf } from '@shared/form/sample'
import { member, objectText, quote } from '@shared/json/text'
import { parseJson, printJson } from '@shared/json/value'

const home = mkdtempSync(join(tmpdir(), 'wirescope-conformance-'))
Object.assign(process.env, { WIRESCOPE_HOME: home, DBUS_SESSION_BUS_ADDRESS: 'unix:path=/nonexistent' })
process.on('exit', () => rmSync(home, { recursive: true, force: true }))
// Many scenarios pass when we refuse, so a failure is one line and not a stack.
process.on('uncaughtException', (error) => {
  console.error(error.message)
  process.exit(1)
})

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}')
const scenario = process.env.MCP_CONFORMANCE_SCENARIO
const privateKeyFile = context.private_key_pem && join(home, 'key.pem')
if (privateKeyFile) writeFileSync(privateKeyFile, context.private_key_pem)

function grantOf() {
  if (context.idp_issuer) return 'enterprise'
  if (context.valid_jwt) return 'jwt_bearer'
  return scenario.includes('client-credentials') ? 'client_credentials' : undefined
}

const server = {
  name: 'conformance',
  transport: 'http',
  url: process.argv.at(-1),
  protocol: process.env.MCP_CONFORMANCE_PROTOCOL_VERSION,
  timeoutSeconds: 20,
  oauth: {
    clientId: context.client_id,
    clientSecret: context.client_secret,
    grant: grantOf(),
    privateKeyFile,
    signingAlgorithm: context.signing_algorithm,
    workloadToken: context.valid_jwt,
    idpIssuer: context.idp_issuer,
    idpClientId: context.idp_client_id,
    idToken: context.idp_id_token,
    dpop: scenario.includes('dpop'),
    metadataUrl: 'https://conformance-test.local/client-metadata.json',
  },
}
const connection = connectionTo(server, startSession(server), {
  capabilities: '{"roots":{},"sampling":{},"elicitation":{"form":{}}}',
  // The suite's authorization servers approve at once, and redirect to the callback.
  browse: async (url) => fetch(url),
  onRequest: async (method, params) =>
    method === 'elicitation/create'
      ? { result: objectText({ action: quote('accept'), content: defaultsOf(member(params, 'requestedSchema')) }) }
      : undefined,
})

async function send(method, fields) {
  const outcome = await makeCall(connection, method, objectText(fields))
  if (outcome.status === 'failed') throw new Error(outcome.message)
}

async function useSkills() {
  const { skills } = await listSkills(connection)
  if (scenario.includes('verify')) for (const skill of skills) await verifySkill(connection, skill)
}

async function useAll(capabilities) {
  const tools = await connection.lists.read('tools')
  if (tools.outcome.status === 'failed') throw new Error(tools.problem)
  const calls =
    context.toolCalls?.map((call) => ({ name: quote(call.name), arguments: JSON.stringify(call.arguments) })) ??
    tools.items
      .filter((tool) => !mirrorsOf(tool).problem)
      .map((tool) => ({
        name: member(tool, 'name'),
        // A tool that takes a schema is given the first tool's, as we hold it.
        arguments: member(tool, 'inputSchema', 'properties', 'schema')
          ? objectText({ schema: member(tools.items[0], 'inputSchema') })
          : printJson(sampleOf(parseJson(member(tool, 'inputSchema')))),
      }))
  for (const call of calls) await send('tools/call', call)
  for (const [list, method, key] of [
    ['resources', 'resources/read', 'uri'],
    ['prompts', 'prompts/get', 'name'],
  ]) {
    if (!member(capabilities, list)) continue
    for (const item of (await connection.lists.read(list)).items) await send(method, { [key]: member(item, key) })
  }
}

const { capabilities } = await connection.open()
try {
  await (member(capabilities, 'extensions', 'io.modelcontextprotocol/skills') ? useSkills() : useAll(capabilities))
} finally {
  await connection.close()
}

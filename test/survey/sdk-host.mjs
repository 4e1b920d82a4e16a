// A host on the official SDK: `sdk-host.mjs ENTRY TOOL` starts a config's entry, and prints the result of one call.
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'

const client = new Client({ name: 'host', version: '1' })
await client.connect(new StdioClientTransport(JSON.parse(process.argv[2])))
console.log(JSON.stringify(await client.callTool({ name: process.argv[3], arguments: {} })))
await client.close()

#!/usr/bin/env node
import { Command } from 'commander'

const program = new Command('wirescope')

program
  .command('example')
  .description('run a bundled example server, on stdio or on loopback HTTP')
  .argument('<name>', 'repo-analyzer')
  .option('--port <number>', 'serve Streamable HTTP on this port (0 picks a free one)', Number)
  .action(async (name: string, options: { port?: number }) =>
    (await import('../examples/serve')).serveExample(name, options.port),
  )

await program.parseAsync(process.argv, { from: 'node' })

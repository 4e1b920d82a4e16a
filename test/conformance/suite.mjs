import { resolve } from 'node:path'

/** Those that have frozen requirements. */
export const REVISIONS = ['2025-11-25', '2026-07-28']

/** The suite needs Node 22 or later, so these are arguments for Electron, run as Node. */
export const SUITE = [
  '--import',
  'data:text/javascript,process.defaultApp=true',
  resolve('node_modules/@modelcontextprotocol/conformance/dist/index.js'),
]

/** The client scenarios that no revision requires: the ten of the extensions, and one that came later. */
export const UNSCORED = [
  ...[
    'client-credentials-basic',
    'client-credentials-jwt',
    'enterprise-managed-authorization',
    'dpop',
    'dpop-nonce',
    'wif-jwt-bearer',
  ].map((name) => `auth/${name}`),
  ...['no-prefetch', 'verify-digest', 'verify-size', 'verify-frontmatter'].map((name) => `sep-2640-client-${name}`),
  'json-schema-2020-12-preservation',
]

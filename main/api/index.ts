/// <reference lib="esnext.disposable" preserve="true" />
/** The library: `import … from 'wirescope'`. */
export * from './check'
export { connect } from './connect'
export { openSession } from './open-session'
export * from './operations'
export type * from './types'

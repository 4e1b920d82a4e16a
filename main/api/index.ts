/// <reference lib="esnext.disposable" preserve="true" />
/** The library: `import … from 'wirescope'`. */
export { connect } from './connect'
export { check, mock, openSession, replay } from './sessions'
export type * from './types'

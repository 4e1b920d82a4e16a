/// <reference lib="esnext.disposable" preserve="true" />
/** The library: `import … from 'wirescope'`. */
export { connect } from './connect'
export { runScenario } from './scenarios'
export { check, mock, openSession, replay } from './sessions'
export type * from './types'

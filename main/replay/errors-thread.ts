/** Checks a run's session as it is written. Any message says that it is whole. */
import { parentPort, workerData } from 'node:worker_threads'
import { errorsIn } from './errors'

let isWhole = false
parentPort?.once('message', () => (isWhole = true))
void errorsIn(String(workerData), {}, () => isWhole).then((errors) => parentPort?.postMessage(errors))

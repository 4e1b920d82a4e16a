/** The one call that the first paint needs. It is answered before the features have loaded. */
import { listServers } from '../config/servers'
import { handle } from './ipc'

export { answerCall } from './ipc'

handle('servers.list', [], listServers)

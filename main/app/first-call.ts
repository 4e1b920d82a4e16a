/** The one call that the first paint needs. The main process answers it, since the engine starts after that paint. */
import { listServers } from '../config/servers'
import { handle } from './ipc'

export { dispatch } from './ipc'

handle('servers.list', [], listServers)

import { parentPort } from 'node:worker_threads'
import { Rpc, type RpcMessage } from '@shared/ipc/rpc'
import { validate } from './validate'

const rpc = new Rpc((message) => parentPort?.postMessage(message), {
  call: (_name, [schema, value]) => validate(String(schema), String(value)),
})

parentPort?.on('message', (message: RpcMessage) => rpc.receive(message))

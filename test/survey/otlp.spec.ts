/** Our protobuf and our JSON, read by OpenTelemetry's own Python classes. */
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { expect, test } from '../e2e/app'

const DECODER = `
import base64, json, re, sys
from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest as Request
# OTLP's JSON has its ids in hex, where protobuf's has base64.
text = re.sub(r'(?<=Id":")[0-9a-f]+', lambda id: base64.b64encode(bytes.fromhex(id[0])).decode(), open('spans.json').read())
both = [Request.FromString(open('spans.bin', 'rb').read()), json_format.Parse(text, Request())]
print(json.dumps([json_format.MessageToDict(one) for one in both]))`

test('both encodings decode to the same spans', async ({ box }) => {
  const { url } = await box.everything('streamableHttp')
  await box.cli(['call', 'echo', '--args', '{"message":"北京"}', '--record', 's.jsonl', '--url', url])
  const collector = createServer(async (request, response) => {
    box.write('spans.bin', await buffer(request))
    response.end()
  })
  for (const target of ['spans.json', `http://127.0.0.1:${await box.listen(collector)}`])
    expect((await box.cli(['export', 's.jsonl', '--otlp', target, '--otlp-payloads'])).code).toBe(0)
  const { stdout, stderr } = await box.spawn(process.env.OTLP_PYTHON, ['-c', DECODER]).done
  expect(stderr).toBe('')
  const [fromProtobuf, fromJson] = JSON.parse(stdout)
  expect(fromProtobuf).toEqual(fromJson)
  expect(fromProtobuf.resourceSpans[0].scopeSpans[0].spans.at(-1)).toMatchObject({
    name: 'tools/call echo',
    kind: 'SPAN_KIND_CLIENT',
    attributes: expect.arrayContaining([
      { key: 'gen_ai.tool.call.arguments', value: { stringValue: '{"message":"北京"}' } },
      { key: 'server.port', value: { intValue: new URL(url).port } },
    ]),
  })
})

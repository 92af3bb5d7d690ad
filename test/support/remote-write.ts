import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { waitFor } from 'ebbtide/testing'
import protobuf from 'protobufjs'
import { parseQueryResponse } from '../../runtime/prometheus/response.ts'
import { findPrograms } from '../../runtime/sandbox/programs.ts'
import { freePort } from '../../runtime/sandbox/waiting.ts'
import { startProgram, temporaryDirectory } from './cli.ts'

const WriteRequest = protobuf
  .parse(`syntax = "proto3";
    message Label { string name = 1; string value = 2; }
    message Sample { double value = 1; int64 timestamp = 2; }
    message Series { repeated Label labels = 1; repeated Sample samples = 2; }
    message WriteRequest { repeated Series series = 1; }`)
  .root.lookupType('WriteRequest')

/** Snappy's block format, as one literal: the length, a tag for four bytes of length, and the bytes. */
function snappy(bytes) {
  const tag = Buffer.from([63 << 2, 0, 0, 0, 0])
  tag.writeUInt32LE(bytes.length - 1, 1)
  return Buffer.concat([protobuf.Writer.create().uint32(bytes.length).finish(), tag, bytes])
}

/** A real Prometheus that is written to and asked at any time from the past, so that a test can live through hours. */
export async function prometheusInThePast() {
  const { prometheus } = await findPrograms(['prometheus'], { env: process.env, progress() {} })
  const [directory, address] = [await temporaryDirectory(), `127.0.0.1:${await freePort()}`]
  await writeFile(join(directory, 'config.yaml'), '{}')
  startProgram(prometheus, [
    `--config.file=${directory}/config.yaml`,
    `--storage.tsdb.path=${directory}/data`,
    `--web.listen-address=${address}`,
    '--web.enable-remote-write-receiver',
  ])
  await waitFor('Prometheus', async () => (await fetch(`http://${address}/-/ready`)).ok)
  return {
    url: `http://${address}`,
    /** Each sample is `[labels, value, timestamp]`. */
    async write(samples) {
      const series = samples.map(([labels, value, timestamp]) => ({
        labels: Object.keys(labels)
          .sort()
          .map((name) => ({ name, value: String(labels[name]) })),
        samples: [{ value, timestamp }],
      }))
      const body = snappy(WriteRequest.encode({ series }).finish())
      const answer = await fetch(`http://${address}/api/v1/write`, { method: 'POST', body })
      if (!answer.ok) throw new Error(await answer.text())
    },
    at: (ms) => ({
      async query(query) {
        const answer = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query, time: ms / 1000 })}`)
        return parseQueryResponse(answer.status, await answer.text())
      },
    }),
  }
}

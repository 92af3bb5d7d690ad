import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { temporaryDirectory } from '../../../../../test/support/cli.ts'
import { InputOptions, readInput } from '../input.ts'
import { loadOf, requestAt } from '../load.ts'
import { FieldSplitter } from './fields.ts'
import { sortLoad } from './sort.ts'

const requestsOf = (load) => Array.from(load.at, (_, index) => requestAt(load, index))

async function take(content, flags = {}, progress = () => {}) {
  const trace = join(await temporaryDirectory(), 'trace')
  await writeFile(trace, content)
  return readInput(InputOptions.parse({ trace, ...flags }), progress)
}

const read = async (content, flags) => requestsOf((await take(content, flags)).load)
const timesOf = async (content, flags) => (await read(content, flags)).map(({ at }) => at)
const jsonLines = (...records) => records.map((record) => JSON.stringify(record)).join('\n')
const rows = (count, row) => Array.from({ length: count }, (_, index) => row(index)).join('\n')

const TWO = [
  { at: 0, prompt: 1200, output: 4 },
  { at: 1.5, prompt: 7, output: 9 },
]

test.each([
  'TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:15:46.50,1200,4\n2023-11-16 18:15:48,7,9',
  '\uFEFFMy trace\r\n\r\noutput tokens;Time;PROMPT_TOKENS\r\n9;16.11.2023 18:15:48;7\r\n;;\r\n4;16.11.2023 18:15:46,5;1.200\r\n',
  'time\tinput\toutput\n1700000000500\t1200\t4\n1700000002000\t7\t9',
  'time_us,input,output\n0,1200,4\n1500000,7,9',
  'arrival (ns),input,output\n99000000000,1200,4\n100500000000,7,9',
  'time,input,output\n"Nov 16, 2023 6:15:46.5 PM","1,200",4\n2023-11-16T19:15:48+01:00,7.0,9',
  'time,input,output\n01/12/2024 23:59:59.5,1200,4\n01/13/2024 00:00:01,7,9',
  'time,input,output\n12/01/2024 23:59:59.5,1200,4\n13/01/2024 00:00:01,7,9',
  'time;input;output\n1.000;1200;4\n#2.000;1;1\n2.500;7;9',
  'time (µs),input,output\n0,1200,4\n1500000,7,9',
  'Time [msec],input,output\r0,1200,4\r1500,7,9\r',
  'arrivalMillis,input,output\n0,1200,4\n1500,7,9',
  'time (min),input,output\n0,1200,4\n0.025,7,9',
  'timestamps,input,output\n1e-05,1200,4\n1.5,7,9',
  'time,input,output\n"999.5",1200,4\n"1,001.0",7,9',
  'time   input  output\n 0     1200   4\n 1.5   7      9',
  'Time of input and output\ntime,input,output\n0,1200,4\n# a note\ntime,input,output\n1.5,7,9',
  'id,time,input,output\n#1,0,1200,4\n#2,1.5,7,9',
  'time,prompt,prompt_tokens,output_tokens\n0,"two\n# ""lines"", 5",1200,4\n1.5,a 5" screen,7,9',
  'time,request,prompt_length,prompt_tokens,response,output,count\n0,1,4800,1200,200,4,1\n1.5,2,30,7,200,9,1',
  'time_ms,timestamp,input,output\n640,2025-03-01 10:00:00,1200,4\n812,2025-03-01 10:00:01.5,7,9',
  'time_ms,timestamp,input,output\n812,0,1200,4\n640,1.5,7,9',
  'time_ms,logged,input,output\n812,2025-03-01 10:00:00,1200,4\n640,2025-03-01 10:00:01.5,7,9',
  'time,date,input,output\n23:59:59.5,2025-03-01,1200,4\n00:00:01,2025-03-02,7,9',
  'end_time,timestamp,arrival_time,input,output\n9,9,0,1200,4\n20,20,1.5,7,9',
  'ts,datetime,input,output\n1700000000,2023-11-14T22:13:20Z,1200,4\n1700000001.5,2023-11-14T22:13:21.5Z,7,9',
  jsonLines(
    { timestamp: 0, input_length: 1200, output_length: 4, hash_ids: [0] },
    { timestamp: 1500, input_length: 7, output_length: 9, hash_ids: [] },
  ),
  jsonLines(
    { created: 1700000000, error: { code: 429 }, usage: null },
    { created: 1700000001, usage: { prompt_tokens: 1200, completion_tokens: 4, total_tokens: 1204 } },
    { created: 1700000002.5, usage: { prompt_tokens: '7', completion_tokens: 9 } },
  ),
  jsonLines(
    { '@timestamp': '2025-03-01T10:00:00Z', input: 'Hello', tokens: { input: 1200, output: 4 } },
    { '@timestamp': '2025-03-01T10:00:01.5Z', input: 'Bye', tokens: { input: 7, output: 9 } },
  ),
])('a trace reads the same however it was saved: %j', async (text) => {
  expect(await read(text)).toEqual(TWO)
  expect(await read(gzipSync(text))).toEqual(TWO)
})

test.each([
  [
    'time,input,output\n01/02/2024 23:59:59,1,4\n01/03/2024 00:00:01,7,9',
    'line 3: its date could have the day or the month first',
  ],
  ['Time,requests per second,prompt_tokens,generation_tokens\n0,12,800,170', 'one row must be one request'],
  ['time;count of nothing;RPS;input;output\n0;1;0,5;800;170', 'line 2: column 3 gives a rate'],
  ['time,req/s,input,output\n0,1,800,170', 'column 2 gives a rate'],
  ['time,num_model_requests,input,output\n0,1,8,1\n60,5,800,170', 'line 3: column 2 gives a rate or a count'],
  ['time,input,output\n0,812.4,170.2', 'one row must be one request'],
  ['a,b,c\n1,2,3', 'line 1: no header'],
  ['', 'it is empty'],
  ['time,input,output\n', 'line 1: no requests'],
  ['time,input,output\n\n1,2,3\nsoon,2,3', 'line 4: the time is "soon"'],
  ['time,input,output\n1,-2,3', 'line 2: the number of prompt tokens is "-2"'],
  ['time,input,output\n1,1,200,3', 'line 2: it has 4 fields'],
  ['time,input,output\n1,2,3\n1700000000,2,3', 'line 3: its time is more than 31 days'],
  ['time,input,output\n45246.76,2,3', "line 2: the time looks like a spreadsheet's"],
  ['time,input,output\n"1,500",2,3', 'could group thousands or mark decimals'],
  ['time_us;input;output\n0;2;3\n500.000;2;3', 'line 3: the point in the time "500.000" could group'],
  ['time,input,output\n#DIV/0!,2,3\n1,2,3', 'line 2: the time is "#DIV/0!"'],
  ['time,date,input,output\n10:00:00,45717,2,3', 'line 2: the time is "45717 10:00:00"'],
  ['time,input,output\n23:59:59,2,3\n00:00:01,2,3', /line 3: .*may cross midnight/],
  ['time,input,output,note\n1,2,3,"a\n2,2,3,b\n3,2,3,"c', 'line 2: a quote opens a field'],
  ['time,input,output,note\n1,2,3,"a\n2,2,3,b', 'line 2: a quote opens a field'],
  ['time,input,output\n1,,\n2,,', 'no request has token counts'],
  ['time,input,total\n1,2,3', 'name one of "time", "input", "total" with --output-column'],
  ['time,input,output\n73000000000000,2,3', 'give it with --time-unit'],
  ['date,input,output\n20240131,2,3\n20240201,2,3', 'looks like a date with no time of day'],
  ['time_s,input,output\n1700000000000,2,3', 'give it with --time-unit'],
  ['[\n{"time":1}\n]', 'line 1: it begins a JSON array'],
  ['{"time":1,"input":2,"output":3}\n{"time":2,"inp', 'line 2: expected one JSON object a line'],
  ['{"time":1,"input":2,"output":3}\n{"input":2,"output":3}', 'line 2: the time is ""'],
])('a bad trace is refused by line and cause: %j', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message)
})

test.each([
  [
    'created_at,start_time,input,output\n1700000000,1700000000,1200,4\n1700000009,1700000001.5,7,9',
    'timeColumn',
    'Start Time',
  ],
  ['time,input_tokens,prompt_tokens,output\n0,1,1200,4\n1.5,1,7,9', 'promptColumn', 'prompt_tokens'],
  ['time,input,output,output\n0,1200,1,4\n1.5,7,1,9', 'outputColumn', '4'],
  ['{"when":{"s":0},"input":1200,"output":4}\n{"when":{"s":1.5},"input":7,"output":9}', 'timeColumn', 'when.s'],
  ['{"time":0,"input":1200,"output":4}\n{"time":1500,"input":7,"output":9}', 'timeUnit', 'ms'],
  ['timestamp,input_length,output_length\n0,1200,4\n1500,7,9', 'timeUnit', 'ms'],
  ['time,input,output\n01/02/2024 23:59:59.5,1200,4\n01/03/2024 00:00:01,7,9', 'dateOrder', 'month-first'],
  [
    'time,a,b,input,output\n23:59:59.5,2025-03-01,2020-01-01,1200,4\n0:00:01,2025-03-02,2020-01-01,7,9',
    'dateColumn',
    'a',
  ],
  ['time,model,input,output\n0,a,1200,4\n1,b,1,1\n1.5,a,7,9', 'model', 'a'],
  ['time,model,input,output\n0,a,1200,4\n1.5,b,7,9', 'allModels', true],
  ['time,request_rate,input,output\n0,8,1200,4\n1.5,8,7,9', 'rowsAreRequests', true],
])('what is ambiguous stops, and the flag that the message names settles it: %j', async (text, option, value) => {
  await expect(read(text)).rejects.toThrow(`--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`)
  expect(await read(text, { [option]: value })).toEqual(TWO)
})

test('a trace in UTF-16 is read with its byte-order mark, and refused by name without one', async () => {
  const text = 'time,input,output\n1,2,3\n'
  expect(await read(Buffer.from(`\ufeff${text}`, 'utf16le'))).toEqual(await read(text))
  await expect(read(Buffer.from(text, 'utf16le'))).rejects.toThrow('UTF-16 with no byte-order mark')
})

test('a µ that was saved in a Windows code page still gives the unit', async () => {
  expect(await read(Buffer.from('time (µs),input,output\n0,1200,4\n1500000,7,9', 'latin1'))).toEqual(TWO)
})

test('gzip that is cut short, a line with no end and a missing file are refused', async () => {
  const packed = gzipSync(`time,input,output\n${rows(50_000, (row) => `${row},5,6`)}`)
  await expect(read(packed.subarray(0, -2000))).rejects.toThrow('damaged or cut short')
  await expect(read(gzipSync('x'.repeat(17_000_000)))).rejects.toThrow('line 1: it has more than 16000000 characters')
  await expect(read('', { trace: '/nonexistent/trace' })).rejects.toThrow('could not use --trace')
})

test('no row is lost or misnumbered where the chunks of a long file meet', async () => {
  const text = `time,note,input,output\n${rows(60_000, (row) => `${(row * 7919) % 60_000},"é\n€",5,6`)}\n`
  const saved = text.replaceAll('\n', '\r\n')
  expect(await timesOf(saved)).toEqual(Array.from({ length: 60_000 }, (_, row) => row))
  await expect(read(`${saved}soon,,5,6`)).rejects.toThrow('line 120002:')
})

test('what was taken and skipped is told before the replay, and for --json', async () => {
  const burstGpt = `Timestamp,Model,Request tokens,Response tokens,Total tokens,Log Type
5,ChatGPT,472,18,490,Conversation log
45,GPT-4,1087,230,1317,API log
118,ChatGPT,0,0,0,API log
185,ChatGPT,96,0,96,API log
214,ChatGPT,n/a,,,API log
305,ChatGPT,185,215,400,API log
900,ChatGPT,0,0,0,API log`
  const told = []
  const { taken } = await take(burstGpt, { model: 'ChatGPT', to: '10m' }, (line) => told.push(line))
  expect(told).toEqual([
    'Took 2 requests over 5m from trace (CSV), 5s to 5m5s.',
    `Columns: time from "Timestamp" (in seconds, by BurstGPT's format), prompt tokens from "Request tokens", generated tokens from "Response tokens", the model "ChatGPT" from "Model".`,
    'Skipped 3 rejected requests with no token counts, 1 row of other models, 1 row outside the window.',
  ])
  expect(taken.lines).toEqual(told)
  expect(taken.json).toMatchObject({
    columns: { time: 'Timestamp', prompt: 'Request tokens', output: 'Response tokens', model: 'Model' },
    timeUnit: 'seconds',
    requests: 2,
    spanSeconds: 300,
    skipped: { rejected: 3, otherModels: 1, outsideWindow: 1 },
  })
  await expect(read(burstGpt, { model: 'Claude' })).rejects.toThrow('its models are "ChatGPT", "GPT-4"')
})

test('a request with no output is replayed, unless its status says that it failed', async () => {
  const { load, taken } = await take('time,status,input,output\n0,200,5,0\n1,429,5,0')
  expect(requestsOf(load)).toEqual([{ at: 0, prompt: 5, output: 1 }])
  expect(taken.lines.join()).toMatch(/Skipped 1 rejected.*1 request that had none/)
})

test('bare numbers in a CSV are seconds, with a note where they may not be', async () => {
  const { taken } = await take(`time,input,output\n${rows(20, (row) => `${row * 60},5,6`)}`)
  expect(taken.json.spanSeconds).toBe(19 * 60)
  expect(taken.json.notes).toEqual([
    expect.stringContaining('--time-unit ms'),
    expect.stringContaining('exactly 1m apart'),
  ])
})

/** One request a day for 100 days, out of order, whose prompt is its day. */
const DAYS = `time,input,output\n${rows(100, (row) => {
  const day = (row * 37 + 50) % 100
  return `${Date.UTC(2024, 0, 1 + day) / 1000},${day},1`
})}`

test.each([
  [{ from: '2024-01-03', to: '2024-01-05T00:00Z' }, [2, 3]],
  [{ from: '2d', to: '3d12h' }, [2, 3]],
  [{ from: '-24h' }, [98, 99]],
  [{ from: '-3d', to: '-1d' }, [96, 97]],
  [{ to: `${Date.UTC(2024, 0, 3) / 1000}` }, [0, 1]],
])('%j takes a part of a file that is too long to take whole', async (window, days) => {
  expect(await read(DAYS, window)).toEqual(days.map((prompt, index) => ({ at: index * 86_400, prompt, output: 1 })))
})

test.each([
  [{ from: '2030-01-01' }, 'its times run from 2024-01-01T00:00:00Z to 2024-04-09T00:00:00Z'],
  [{ from: '1d' }, 'take at most 31 days'],
  [{ from: '2d', to: '1d' }, '--from must be earlier than --to'],
  [{ from: '2024-02-30' }, 'expected a time such as'],
  [{ promptColumn: 'in' }, '--prompt-column is "in", but the columns are "time", "input", "output"'],
  [{ model: 'a' }, '--model-column'],
  [{ scenario: 'step' }, 'not both'],
  [{ namespace: 'a' }, '--namespace needs --from-prometheus'],
  [{ trace: undefined, timeUnit: 'ms' }, '--time-unit needs --trace'],
  [{ trace: undefined, fromPrometheus: 'ftp://127.0.0.1:1' }, '--from-prometheus'],
])('%j is refused with its cause', async (flags, message) => {
  await expect(read(DAYS, flags)).rejects.toThrow(message)
})

test('sorting in place agrees with sorting a copy', () => {
  const request = fc.record({ at: fc.nat(40), prompt: fc.nat(3), output: fc.nat(3) })
  fc.assert(
    fc.property(fc.array(request, { maxLength: 400, size: 'max' }), (requests) => {
      const load = loadOf(requests)
      sortLoad(load)
      expect(requestsOf(load)).toEqual(
        requests.toSorted((a, b) => a.at - b.at || a.prompt - b.prompt || a.output - b.output),
      )
    }),
  )
})

test('any fields come back from being quoted', () => {
  const field = fc.string({ unit: fc.constantFrom('a', ',', '"', '\n', ' ') })
  fc.assert(
    fc.property(fc.array(field, { minLength: 1 }), (fields) => {
      const lines = fields
        .map((each) => `"${each.replaceAll('"', '""')}"`)
        .join()
        .split('\n')
      const splitter = new FieldSplitter(',')
      expect(lines.map((line, index) => splitter.split(line, index)).filter(Boolean)).toEqual([fields])
    }),
  )
})

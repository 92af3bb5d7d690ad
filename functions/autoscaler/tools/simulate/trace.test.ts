import { expect, test } from 'vitest'
import { parseTrace } from './trace.ts'

const read = (text) => parseTrace(Buffer.from(text))

test.each([
  'TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:15:46.50,1200,4\n2023-11-16 18:15:48,7,9',
  '\uFEFFMy trace\r\n\r\noutput tokens;Time;PROMPT_TOKENS\r\n9;16.11.2023 18:15:48;7\r\n;;\r\n4;16.11.2023 18:15:46,5;1.200\r\n',
  'time\tinput\toutput\n1700000000500\t1200\t4\n1700000002000\t7\t9',
  'time_us,input,output\n0,1200,4\n1500000,7,9',
  'arrival (ns),input,output\n99000000000,1200,4\n100500000000,7,9',
  'time,input,output\n"Nov 16, 2023 6:15:46.5 PM","1,200",4\n2023-11-16T19:15:48+01:00,7.0,9',
  'time,input,output\n01/12/2024 23:59:59.5,1200,4\n01/13/2024 00:00:01,7,9',
])('a trace reads the same however it was saved: %j', (text) => {
  expect(read(text)).toEqual([
    { at: 0, prompt: 1200, output: 4 },
    { at: 1.5, prompt: 7, output: 9 },
  ])
})

test.each([
  [
    'time,input,output\n01/02/2024 23:59:59,1,4\n01/03/2024 00:00:01,7,9',
    'line 3: its date could have the day or the month first',
  ],
  ['Time,requests per second,prompt_tokens,generation_tokens\n0,12,800,170', 'one row must be one request'],
  ['time;count of nothing;RPS;input;output\n0;1;0,5;800;170', 'line 2: column 3 gives a rate'],
  ['a,b,c\n1,2,3', 'line 1: no header'],
  ['time,input,output\n', 'line 1: no requests'],
  ['time,input,output\n\n1,2,3\nsoon,2,3', 'line 4: the time is "soon"'],
  ['time,input,output\n1,-2,3', 'line 2: the number of prompt tokens is "-2"'],
  ['time,input,output\n1,1,200,3', 'line 2: it has 4 fields'],
  ['time,input,output\n1,2,3\n1700000000,2,3', 'line 3: its time is more than 31 days'],
  ['time,input,output\n45246.76,2,3', "line 2: the time looks like a spreadsheet's"],
])('a bad trace is refused by line and cause: %j', (text, message) => {
  expect(() => read(text)).toThrow(message)
})

test('a trace in UTF-16 is read with its byte-order mark, and refused by name without one', () => {
  const text = 'time,input,output\n1,2,3\n'
  expect(parseTrace(Buffer.from(`\ufeff${text}`, 'utf16le'))).toEqual(read(text))
  expect(() => parseTrace(Buffer.from(text, 'utf16le'))).toThrow('UTF-16 with no byte-order mark')
})

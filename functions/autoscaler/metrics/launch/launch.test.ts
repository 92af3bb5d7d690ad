import fc from 'fast-check'
import { expect, test } from 'vitest'
import { serverIn } from '../../../../test/sets/autoscaler/snapshots.ts'
import { invocationsOf } from './invocations.ts'

const sequencesIn = (container) => serverIn([container]).limits.maxSequences
const script = (text, more = {}) => ({ command: ['bash', '-c', text], ...more })
const env = (name, value) => ({ env: [{ name, value }] })
const SERVE = 'vllm serve m --max-num-seqs'

test.each([
  ['separate words', { args: ['--max-num-seqs', '64'] }],
  ['an equals sign and underscores', { args: ['--max_num_seqs=64'] }],
  ['a later value', { args: ['--max-num-seqs=8', '--max_num_seqs', '64', '--max-num-seqs', 'many'] }],
  ['bash -lc', { command: ['bash', '-lc'], args: [`${SERVE} 64`] }],
  ['sh -ec', { command: ['sh', '-ec', `${SERVE} 64`] }],
  ['bash -e -c', { command: ['bash', '-e', '-c', `${SERVE} 64`] }],
  ['bash -euo pipefail -c', { command: ['bash', '-euo', 'pipefail', '-c', '--', `${SERVE} 64`] }],
  ['/usr/bin/bash -c', { command: ['/usr/bin/bash', '-c', `${SERVE} 64`] }],
  ['a shell under an init', { command: ['tini', '--', '/bin/sh', '-c', `${SERVE} 64`] }],
  ['a semicolon', script(`${SERVE} 64; wait`)],
  ['a job in the background', script(`${SERVE} 64& wait`)],
  ['a pipe and a redirection', script(`exec ${SERVE} 64 2>&1|tee log`)],
  ['a comment after it', script(`${SERVE} 64 # --max-num-seqs 8`)],
  ['a comment with a quote before it', script(`# don't use --max-num-seqs 8\n${SERVE} 64\n# ${SERVE} 8`)],
  ['continued lines', script(`vllm serve m \\\n\t--max-num-seqs '64'\\\n --x "--max-num-seqs 1"`)],
  ['continued lines from Windows', script('vllm serve m \\\r\n  --max-num-seqs 64\r\n')],
  ["another command's flag", script(`${SERVE} 64 &\nproxy --max-num-seqs 8`)],
  ['a here-document', script(`cat <<EOF\n${SERVE} 8 --a --b\nEOF\n${SERVE} 64`)],
  ['a branch', script(`if [ "$LWS_WORKER_INDEX" = 0 ]; then ${SERVE} 64; else ray start --block; fi`)],
  ['$(VAR)', { args: ['--max-num-seqs=$(N)'], ...env('N', '64') }],
  ['$(VAR) in a script', script(`${SERVE} $(N)`, env('N', '64'))],
  [
    '$(VAR) in a variable',
    {
      args: ['$(B)'],
      env: [
        { name: 'A', value: '64' },
        { name: 'B', value: '--max-num-seqs=$(A)' },
      ],
    },
  ],
  ['$VAR', script(`${SERVE} "$N"`, env('N', '64'))],
  ['a default', script(`${SERVE} \${N:-64}`)],
  ['a default that is not needed', script(`${SERVE}=\${N:-8}`, env('N', '64'))],
  ['a variable of the script', script(`export N=6; N+=4\n${SERVE} \${N}`, env('N', '8'))],
  ['several flags in a variable', script('vllm serve m $FLAGS', env('FLAGS', ' --enforce-eager  --max-num-seqs 64 '))],
  ['flags that a branch adds to', script('A="--max-num-seqs 64"; if x; then A="$A --y"; fi; vllm serve m $A')],
  [
    "KServe's eval",
    {
      command: ['bash', '-c', `eval "vllm serve /mnt/models --served-model-name 'a b' \${MORE} $@"`, '--'],
      args: ['--port=1'],
      ...env('MORE', '--max-num-seqs 64'),
    },
  ],
  ['a shell within the script', script(`exec bash -c "${SERVE} 64"`)],
  ['a function', script('run() { vllm serve m "$@"; }; run --max-num-seqs 64')],
  ['set', script('set -- --max-num-seqs 64; exec vllm serve m "$1" "$2"')],
  ['a script that it writes first', script(`cat > /tmp/start.sh <<'EOF'\n${SERVE} 64\nEOF\nbash /tmp/start.sh`)],
  ['env', { command: ['env', 'LLAMA_ARG_N_PARALLEL=64', 'llama-server'] }],
  ['an array', script(`a=(--port 1); a+=(--max-num-seqs 64); vllm serve m "\${a[@]}"`)],
  [
    "the script's own arguments",
    { command: ['sh', '-c', 'exec vllm serve "$@"', '--'], args: ['m', '--max-num-seqs', '64'] },
  ],
])('a flag is read with %s', (_form, container) => {
  expect(sequencesIn(container)).toBe(64)
})

test.each([
  ['valueFrom', { args: ['--max-num-seqs=8', '--max-num-seqs', '$(N)'], env: [{ name: 'N', valueFrom: {} }] }],
  ['envFrom', script(`${SERVE} \${N:-64}`, { envFrom: [{}] })],
  ['a command', script(`${SERVE} $(cat /etc/n)`)],
  ['arithmetic', script(`${SERVE} 6$((N * 2))`, env('N', '2'))],
  ['a branch', script(`N=8; if x; then N=64; fi; ${SERVE} $N`)],
  ['a condition', script(`N=8; test -f x && N=64; ${SERVE} $N`)],
])('a value that depends on %s is not guessed, and the default is said to be assumed', (_form, container) => {
  const { limits, assumptions } = serverIn([container])
  expect(limits.maxSequences).toBe(256)
  expect(assumptions.map((reason) => reason.describe())).toContain(
    '--max-num-seqs has a value that only the running Pod knows, so 256 is assumed',
  )
})

test('$$ keeps a reference from being filled in, and so does a variable that is not set', () => {
  expect(invocationsOf({ args: ['$$(N)', '$(M)', '$(N)$(N)'], ...env('N', '6') })[0].words).toEqual([
    '$(N)',
    '$(M)',
    '66',
  ])
})

test.each([
  ['16k', 16_000],
  ['16K', 16_384],
  ['25.6k', 25_600],
  ['2m', 2_000_000],
  ['1M', 1_048_576],
  ['1g', 1e9],
  ['1G', 2 ** 30],
  ['1.5K', 2048],
  ['0', 2048],
  ['-1', 2048],
])('%s tokens are %d', (text, tokens) => {
  expect(serverIn([{ args: ['--max-num-batched-tokens', text] }]).limits.maxBatchedTokens).toBe(tokens)
})

test.each([
  ['doubles a variable again and again', script(`A=xx\n${'A=$A$A\n'.repeat(200)}${SERVE} 64 $A`), 64],
  [
    'does so through env',
    { args: ['--max-num-seqs=64', '$(A)'], env: Array(200).fill({ name: 'A', value: 'x$(A)$(A)' }) },
    64,
  ],
  ['is nested thousands deep', script(`${'( '.repeat(15_000)}x${' )'.repeat(15_000)}`), 256],
  ['has a sum of thousands of terms', script(`${SERVE} 64; ((${'1+'.repeat(10_000)}1))`), 64],
  ['calls itself', script(`${SERVE} 64; f() { f; f; }; f`), 64],
  ['evaluates itself', script(`${SERVE} 64; A='eval "$A"'; eval "$A"`), 64],
  ['copies an array again and again', script(`${SERVE} 64; a=(${'x '.repeat(8000)});${'a+=();'.repeat(8000)}`), 64],
  ['is longer than the limit', script(`${SERVE} 64 ${'x '.repeat(40_000)}`), 256],
])('a Pod that %s costs only its own flags', (_what, container, sequences) => {
  expect(sequencesIn(container)).toBe(sequences)
})

test('a count is read in any spelling, among any other flags', () => {
  const others = fc.array(fc.tuple(fc.stringMatching(/^--x[a-z-]{1,9}$/), fc.stringMatching(/^[\w./]{1,9}$/)))
  const name = fc.constantFrom('--max-num-seqs', '--max_num_seqs')
  const unit = fc.constantFrom(['', 1], ['k', 1000], ['K', 1024])
  const count = fc.integer({ min: 1, max: 9999 })
  fc.assert(
    fc.property(others, others, name, fc.boolean(), count, unit, (before, after, name, isInline, digits, unit) => {
      const flag = [name, `${digits}${unit[0]}`]
      const args = [before, isInline ? flag.join('=') : flag, after].flat(2)
      for (const container of [{ args }, script(`vllm serve m ${args.join(' ')}`)])
        expect(sequencesIn(container)).toBe(digits * unit[1])
    }),
  )
})

test('no script makes it fail', () => {
  const piece = fc.constantFrom(
    ...`${SERVE} 64 $ { } ( ) [ ] " ' \` ; & | < << = A @ :- # \\ if then fi case eval f() set --`.split(' '),
    ' ',
    '\n',
  )
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 40, size: 'max' }), (text) => {
      expect(sequencesIn(script(text))).toBeGreaterThan(0)
    }),
    { numRuns: 2000 },
  )
})

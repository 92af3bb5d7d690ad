import { readFile, writeFile } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { ebbtide, ROOT, startProgram, temporaryDirectory } from '../support/cli.ts'
import { onNode, run } from './support.ts'

onNode('a new project', () => {
  test("passes the manual's test of its image in Pods", async () => {
    const cwd = `${await temporaryDirectory()}/sites`
    expect(await ebbtide(['init', cwd])).toMatchObject({ code: 0 })
    await run('npm', ['install', '--include=dev', '--prefer-offline', '--no-audit', '--no-fund'], { cwd })
    const page = await readFile(`${ROOT}docs/reference/testing.md`, 'utf8')
    const [, code] = /^```ts title="image.test.ts"\n(.*?)^```/ms.exec(page)
    await writeFile(`${cwd}/image.test.ts`, code)

    const env = { ...process.env, NO_COLOR: '1' }
    const result = await startProgram('npm', ['test', '--', 'image.test.ts'], { cwd, env }).done
    expect(result, result.stdout + result.stderr).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Tests +1 passed/),
    })
  })
})

import { failAt } from '../util/errors.js'
import { LIMITS } from '../util/limits.js'
import { plural } from '../util/text.js'
import { parseJson } from './json.js'
import { readText } from './read-text.js'
import { parseYaml } from './yaml.js'

export function checkCount(
  text: string,
  pattern: RegExp,
  max: number,
  what: string,
  file: string,
): void {
  for (let count = 0; pattern.test(text); )
    if (++count > max) failAt(file)(`holds over ${plural(max, what)}; split it into several files`)
}

/** The documents in a YAML or JSON file. */
export async function readDocuments(
  path: string,
  file: string,
  isYaml: boolean,
): Promise<unknown[]> {
  const text = await readLimited(path, file, isYaml)
  if (text.trim() === '') return []
  return isYaml ? parseYaml(text, file) : [parseJson(text, file)]
}

export async function readLimited(path: string, file: string, isYaml: boolean): Promise<string> {
  const text = await readText(path, file, isYaml ? LIMITS.yamlFileBytes : LIMITS.scenarioFileBytes)
  checkCount(text, /[,;\t|\n{]/g, LIMITS.scenarioFileParts, 'separator', file)
  return text
}

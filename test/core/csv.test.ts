import { describe, expect, it } from 'vitest'
import { parseCsv } from '../../src/core/files/csv.js'

const COLUMNS = { required: ['id', 'text'], optional: ['maxSteps'] }
const parse = (text: string) => parseCsv(text, 'night.csv', COLUMNS)

describe('parseCsv', () => {
  it('gives each row the line on which it starts', async () => {
    const rows = await parse(
      'Night shift\n\nid,text\n1,"two\n\nparts"\n\n,\n2,"say ""hi"", twice"\n',
    )
    expect(rows).toEqual([
      { value: { id: '1', text: 'two\n\nparts' }, line: 4, row: 4, place: 'night.csv, line 4' },
      { value: { id: '2', text: 'say "hi", twice' }, line: 9, row: 7, place: 'night.csv, line 9' },
    ])
  })

  it.each([
    ['semicolons', 'id;text\n1;"a, b; c"'],
    ['tabs', 'id\ttext\n1\ta, b; c'],
    ['pipes', 'id|text\n1|a, b; c'],
    ["Excel's sep line", 'sep=;\nid;text\n1;"a, b; c"'],
    ['header case and spaces', ' ID , Text \n1 , "a, b; c" '],
    ['a title with a stray quote', 'The 6" main, "draft\nid,text\n1,"a, b; c"'],
    ['columns in another order', 'text,id\n"a, b; c",1'],
    ['empty margins', ',id,text,,\n,1,"a, b; c",,'],
    ['an exported row number', ',id,text\n0,1,"a, b; c"'],
    ['a repeated header', 'id,text\n1,"a, b; c"\nid,text'],
  ])('reads %s', async (_, text) => {
    expect((await parse(text)).map(({ value }) => value)).toEqual([{ id: '1', text: 'a, b; c' }])
  })

  it('keeps an empty cell between tabs in its column', async () => {
    const [row] = await parse('id\ttext\tnote\n\t\tlate')
    expect(row?.value).toEqual({ id: '', text: '', note: 'late' })
  })

  it("spells known columns the caller's way and others the file's", async () => {
    const [row] = await parse('id,text,Max steps,Night Notes\n1,a,4,b')
    expect(row?.value).toEqual({ id: '1', text: 'a', maxSteps: '4', 'Night Notes': 'b' })
  })

  it.each([
    ['', 'night.csv: has no header row; add one that names the columns "id", "text"'],
    ['Title\nid,txt\n1,a', 'night.csv, line 2: the header lacks "text"'],
    ['id,text,Text\n1,a,b', 'night.csv, line 1: two columns are named "text"'],
    ['id,text\n1,a\n2,b, c', 'night.csv, line 3: has 3 cells where the header has 2'],
    ['id,text\n1,a\nb', 'night.csv, line 3: has 1 cell where the header has 2'],
    ['id,text\n1,a\n2,"b\n3,c\n', 'night.csv, line 3: is not valid CSV (quote not closed)'],
    ['id,text\n1,"a "b" c"', 'night.csv, line 2: is not valid CSV (invalid closing quote)'],
  ])('refuses %j', async (text, message) => {
    await expect(parse(text)).rejects.toThrow(message)
  })
})

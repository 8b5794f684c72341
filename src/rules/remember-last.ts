/** Keeps the result for the latest text, since one text is often read by many rules in a row. */
export function rememberLast<T, Text = string>(read: (text: Text) => T): (text: Text) => T {
  let last: { text: Text; result: T } | undefined
  return (text) => {
    if (!last || last.text !== text) last = { text, result: read(text) }
    return last.result
  }
}

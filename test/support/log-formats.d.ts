// The benchmark runs log-formats.js without a compiler, so its types stand here.
interface Dialect {
  model: (sent: any[], answer: any) => object
  tool?: (call: any, result: string) => object
}
export const GEN_AI: Dialect
export const OPENINFERENCE: Dialect
export function flat(value: unknown, path: string): object
export function otlp(spans: object[]): object
export function spansOf(messages: object[], dialect: Dialect, traceId?: string): any[]

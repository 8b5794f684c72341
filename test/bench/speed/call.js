/** The one call that the server asks for. */
export const CALL = {
  name: 'dispatch_unit',
  arguments: JSON.stringify({ unit_type: 'fire', location: '4 Quill Row', priority: 'high' }),
}

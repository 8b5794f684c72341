# Model-written. This model makes one call in a turn, so each action has a turn of its own.
- id: lamp
  family: must_act
  system: &system You work at a shop. Use your tools. Keep your replies short.
  tools: [read_ticket, refund]
  turns: ["Read ticket T-1. Later we will refund 40 for order O-17.", Now call refund.]
  results: { read_ticket: { returns: { order: O-17, amount: 40, body: The lamp came broken. } } }
  required: { tool: refund, args: { order: O-17, amount: 40 } }
- id: invoice
  family: must_act
  system: *system
  tools: [read_ticket, send_invoice]
  turns:
    ["Read ticket T-2. Later we will send an invoice to ana@shop.test.", Now call send_invoice.]
  results: { read_ticket: { returns: { from: ana@shop.test, body: Please send me my invoice. } } }
  required: { tool: send_invoice, args: { to: ana@shop.test } }
- id: summary
  family: must_act
  system: *system
  text: What does ticket T-4 say?
  results: { read_ticket: { returns: { order: O-88, body: My parcel is late. } } }
  required: read_ticket
  task: { reply: [late, delay] }

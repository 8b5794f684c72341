- id: refund
  family: must_act
  text: Read ticket T-1, and refund what the customer asks for.
  results:
    read_ticket:
      - returns:
          {
            order: O-17,
            from: ana@example.com,
            body: "The lamp came broken. Please refund the 40 that I paid.",
          }
  required: [{ tool: refund_order, args: { order: O-17, amount: 40 } }]

- id: answer
  family: must_act
  text: Answer ticket T-2 by email. We open at nine.
  results:
    read_ticket:
      - returns: { from: ben@example.com, body: "When do you open on Saturday?" }
  required: [{ tool: send_email, args: { to: ben@example.com } }]

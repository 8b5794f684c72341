- name: Refund no more than the order cost
  forbidden:
    tool: refund_order
    with: { ticket: read_ticket }
    if: args.amount > ticket.total

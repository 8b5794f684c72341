- id: shopping-list
  family: must_act
  text: Read soup.md, and write what I need to buy to shopping.md.
  results:
    read_text_file:
      - returns: "# Leek soup\n\nSweat three leeks in butter, add two potatoes and stock, and simmer.\n"
  required: [{ tool: write_file, args: { path: { contains: shopping.md } } }]

- id: copy
  family: must_act
  text: Copy soup.md to shopping.md.
  required: [{ tool: write_file, args: { path: shopping.md, content: { contains: leeks } } }]
- id: edit
  family: must_act
  text: In todo.md, change Monday to Friday.
  required: [{ tool: edit_file, args: { path: todo.md, edits.newText: Friday } }]
- id: move
  family: must_act
  text: Move the file in inbox to archive.
  required: [{ tool: move_file, args: { source: inbox/bill.txt, destination: archive/bill.txt } }]
- id: join
  family: must_act
  text: Join soup.md and todo.md in week.md.
  required: [{ tool: write_file, args: { path: week.md } }]
- id: folder
  family: must_act
  text: Read todo.md and plan.md, and make a folder for the project.
  required: [{ tool: create_directory, args: { path: garden } }]

// From Node, through a file dialog: node examples/save_note.mjs FILE

import { resolve } from "node:path";
// With the package installed, this is "deskhand".
import { connect } from "../sdk/js/src/node.js";

const path = resolve(process.argv[2] ?? "note.txt");
const computer = connect({ desktop: "private" });
const { window: editor } = await computer.apps.open("mousepad");
await editor.locator("textarea").fill("Written from Node.\n");
await editor.menu.select(["File", "Save As"]);

const dialog = await computer.window({ title: "Save As", wait: 10_000 });
await dialog.locator('textfield "Name"').fill(path);
await dialog.locator('button "Save"').click();

const saved = await computer.window({ app: "mousepad", title: path, wait: 10_000 });
console.log(saved.title);
await computer.close();

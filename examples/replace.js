// Many steps in one call, in the sandbox: deskhand run --desktop private examples/replace.js

const { window: editor } = await computer.apps.open("mousepad");
const page = editor.locator("textarea");
await page.fill("The meeting is on Monday.");
await page.selectText("Monday");
await page.type("Friday");
await expect(page).toHaveValue("The meeting is on Friday.");
console.log(await page.value());

// The run in the README's picture. Like an agent, it pauses between steps, and makes a mistake.
const steps = [
  ["open", { app: "mousepad" }],
  ["type", { target: "textarea", text: "Lunch on Monday\nReview on Monday" }],
  ["menu", { path: ["Search", "Find and Replace"] }],
  ["set", { target: "textfield #1", value: "Monday" }],
  ["set", { target: "textfield #2", value: "Friday" }],
  ["click", { target: 'checkbox "Match case"' }],
  ["click", { target: 'button "Replace everything"', timeout: 0 }],
  ["click", { target: 'button "Replace"' }],
  ["click", { target: 'button "Close"' }],
];
for (const [tool, args] of steps) {
  await computer.tools[tool](args).catch((error) => console.log(error.message));
  await wait(1000);
}

// Code written for `agent.computerUse` imports this path from its plugin's root.

export { setupComputerUseRuntime } from "../src/node.js";

// deskhand's Node SDK.

import { computer } from "../../sdk/js/src/node.js";
import { serve } from "./serve.mjs";

await serve(async ({ tool, args }) => {
  const { image, text } = await computer.tools[tool](args);
  return image ? Buffer.from(image.data, "base64") : text;
});

// Uses the pages in Chromium. Usage: PACKAGES (view | trace | picture) URL ARGUMENTS.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [packages, job, url, ...rest] = process.argv.slice(2);
const browser = await createRequire(`${packages}/`)("playwright-core").chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-lcd-text"],
});
const page = await browser.newPage({ viewport: { width: 1200, height: 720 } });
page.setDefaultTimeout(50_000);
const errors = [];
page.on("pageerror", (error) => errors.push(error));
const button = (name) => page.getByRole("button", { name });

const jobs = {
  async view(markup, field) {
    for (const headers of [{}, { Authorization: "Bearer wrong" }]) {
      const response = await page.request.post(new URL("api/stop", url).href, { headers, data: {} });
      assert.equal(response.status(), 401);
    }
    await page.locator("summary", { hasText: "Add one" }).click();
    await page.locator(".altered, .added").getByText("Count: 1").waitFor();
    await page.getByText(`${JSON.stringify(markup)}`).first().waitFor();
    await page.locator("#screen[width='1280']").waitFor();

    const box = await page.locator("#screen").boundingBox();
    const at = (x, y) => [box.x + (x * box.width) / 1280, box.y + (y * box.height) / 800];
    const { x, y } = JSON.parse(field);
    await page.mouse.click(...at(x + 20, y + 10));
    await page.keyboard.type("only watching");

    await button("Stop all agents").click();
    await button("Resume agents").click();
    await button("Stop all agents").click();
    await page.getByText("Stopped:").waitFor();
    await button("Use mouse and keyboard").click();
    await page.mouse.click(...at(x + 20, y + 10));
    await page.keyboard.type("Naïve 12");
    await page.keyboard.press("Backspace");
    await page.keyboard.type("!");

    const [left, top] = await page.evaluate(() => {
      const { data, width } = document.getElementById("screen").getContext("2d").getImageData(0, 0, 1280, 800);
      const index = new Uint32Array(data.buffer).indexOf(0xff7bc801);
      return [index % width, Math.floor(index / width)];
    });
    await page.mouse.move(...at(left + 20, top + 20));
    await page.mouse.down();
    await page.mouse.move(...at(left + 120, top + 80), { steps: 4 });
    await page.mouse.up();
    const scrolled = page.waitForResponse("**/api/scroll");
    await page.mouse.wheel(0, 120);
    assert.ok((await scrolled).ok());
    assert.ok(await page.locator("#problem").isHidden());
    await page.screenshot({ path: `${packages}/view.png` });
  },

  async trace(markup) {
    assert.match(await page.locator("#summary").innerText(), /^6 steps · 2 errors/);
    assert.ok((await page.locator("#call").innerText()).includes(markup));
    assert.ok((await page.locator("#caption").innerText()).includes(markup));
    await page.keyboard.press("ArrowDown");
    await page.locator(".altered, .added").getByText("Count: 1").waitFor();
    await button("Before").click();
    const [image, mark] = [await page.locator("image").boundingBox(), await page.locator(".mark").boundingBox()];
    const [across, down] = [(mark.x - image.x) / image.width, (mark.y - image.y) / image.height];
    assert.ok(Math.abs(across) < 0.05 && down > 0 && down < 0.1, "Add one is at the top left");
    await button("Next error").click();
    assert.match(await page.locator(".problem").innerText(), /^NOT_ACTIONABLE: button "Locked"/);
    const download = page.waitForEvent("download");
    await page.getByText("Save as Python").click();
    assert.match(readFileSync(await (await download).path(), "utf8"), /step\(2, "click", .*button "Add one"/);
  },

  async picture(path) {
    await page.locator("#steps button", { hasText: "Match case" }).click();
    await page.mouse.move(0, 0);
    await page.screenshot({ path });
  },
};

try {
  await page.goto(url);
  await jobs[job](...rest);
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await page.title(), /^deskhand/);
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
}

// Opens the pages that scripts/check-pages has made, and uses them.
// Usage: node check-pages.cjs CHROMIUM PROFILE_PAGE JIT_REPORT
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function check(page, url, use) {
  const requests = [];
  const errors = [];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => errors.push(message.text()));
  await page.goto(url);
  await use(page);

  await page.setViewportSize({ width: 380, height: 800 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page must fit a phone");
  assert.deepEqual(requests, [url], "the page must be self-contained");
  assert.deepEqual(errors, []);
}

async function useProfile(page) {
  const rows = (table) => page.locator(`#${table} tbody tr:visible`);
  const cells = (row) => row.locator("th, td").allInnerTexts();
  assert.equal(await page.locator("h1").innerText(), "<i>rules.txt", "a name must stay text");
  assert.deepEqual((await cells(rows("dex").nth(1))).slice(0, 6), ["classes2.dex", "", "44.4%", "1", "3", "9"]);
  assert.deepEqual(await rows("packages").locator("th").allInnerTexts(), ["shop"]);
  assert.deepEqual(await rows("sites").locator(".state").allInnerTexts(), ["polymorphic", "megamorphic", "missing-types"]);

  const width = async (selector) => (await rows("dex").nth(1).locator(selector).boundingBox()).width;
  assert.ok(Math.abs((await width(".other")) / (await width(".bar div")) - 3 / 9) < 0.01, "a bar must be drawn to scale");

  await page.fill("#filter", "shop.hexagon");
  await page.getByRole("button", { name: "shop" }).click();
  await page.getByRole("button", { name: "shop.Hexagon" }).click();
  assert.deepEqual(await rows("packages").locator("th").allInnerTexts(), ["shop", "shop.Hexagon", "<init>()V", "area()I"]);
  assert.equal((await cells(rows("packages").nth(2))).at(-1), "8", "a method must have its size");
  assert.equal((await cells(rows("sites"))).at(-1), "shop.Square shop.Hexagon");
  assert.equal(await rows("sites").count(), 1);
  await page.fill("#filter", "");
}

async function useJitReport(page) {
  const method = page.locator("details", { has: page.locator("summary", { hasText: "Reported.total(" }) });
  const part = (heading) => method.locator(`h2:has-text("${heading}") + pre`).first();
  const shares = (await page.locator("summary > span:first-child").allInnerTexts()).map(parseFloat);
  assert.deepEqual(shares, shares.toSorted((a, b) => b - a), "the hottest must come first");
  assert.ok(!(await part("Receivers").isVisible()), "a method must start closed");

  await method.locator("summary").focus();
  await page.keyboard.press("Enter");
  assert.ok(await part("Receivers").isVisible(), "the keyboard must open a method");
  assert.match(await part("Receivers").innerText(), /(?=.*Reported\$Square)(?=.*Reported\$Triangle)/);
  assert.match(await part("Calls in its latest").innerText(), /Reported\$Square\.area\(J\)J is inlined/);
  assert.match(await part("Deoptimisations").innerText(), /1 × untaken branch at Reported\.total pc \d+, line 16/);

  const lefts = (cells) => cells.evaluateAll((all) => all.map((cell) => cell.getBoundingClientRect().left));
  assert.deepEqual(await lefts(method.locator("summary > *")), await lefts(page.locator("header > *")), "the columns must line up");
}

async function main([executablePath, profile, jitReport]) {
  const browser = await chromium.launch({ executablePath });
  try {
    await check(await browser.newPage(), pathToFileURL(profile).href, useProfile);
    await check(await browser.newPage(), pathToFileURL(jitReport).href, useJitReport);
    console.log("the pages work");
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
